// How a plan from elsewhere becomes one of ours. What its source says is kept to be shown, and never counts as proof.

import { count, shortCommit } from "../words.ts";
import type { Decision } from "./change.ts";
import { createGoal, createPlan, type NewPlan } from "./create.ts";
import { isOver } from "./find-goals.ts";
import type {
  ClaimedEvidence,
  Criterion,
  CriterionStatus,
  Goal,
  GoalSource,
  ImportSource,
  Plan,
  Step,
} from "./state.ts";

type Carried = Partial<
  Pick<
    Goal,
    | "summary"
    | "guidance"
    | "otherChecks"
    | "conflicts"
    | "spent"
    | "unchanged"
    | "isRepair"
    | "isByHand"
    | "sync"
    | "submitted"
    | "takenIn"
    | "commitMessage"
    | "unshownBecause"
    | "landedChanges"
    | "attachedFiles"
    | "tips"
  >
>;

export interface ImportedGoal extends Carried, Pick<Goal, "id" | "title" | "objective" | "after" | "follows"> {
  origin: GoalSource;
  state:
    | { kind: "pending" | "working" | "checking" | "done" | "cancelled" }
    | { kind: "superseded"; by: string[] }
    | { kind: "stuck"; question: string };
  /** Its saved work, where that is in our copy of the repository. */
  work: Pick<Goal, "base" | "snapshot"> | null;
}

export interface ImportedPlan
  extends Omit<NewPlan, "outline" | "draft">,
    Pick<Plan, "title" | "assumptions" | "tip" | "landed" | "unaccepted"> {
  origin: ImportSource;
  context: string;
  phase: "draft" | "paused" | "cancelled";
  /** The branch exists, at the tip. */
  published: boolean;
  /** Its history has that of a plan which it replaced. */
  replaced: boolean;
  /** With none, the planner has yet to propose them. */
  goals: ImportedGoal[];
}

/** The result is owed no work until the user resumes or accepts it, and then begins with a baseline of its own. */
export function importPlan(imported: ImportedPlan, now: number): Decision {
  const { origin, title, context, phase, published, replaced, goals, assumptions, tip, landed, unaccepted, ...given } =
    imported;
  const outlines = goals.map(({ title, objective, after }) => ({ title, objective, after, criteria: [] }));
  const made = createPlan({ ...given, draft: true, outline: { title, context, checks: [], goals: outlines } }, now);
  const phases = {
    draft: { kind: "draft" },
    paused: { kind: "paused", cause: null },
    cancelled: { kind: "cancelled", at: now },
  } as const;
  const plan: Plan = {
    ...made.plan,
    origin,
    edition: replaced ? 2 : 1,
    phase: phases[phase],
    goals: goals.map((goal) => importGoal(goal, imported, now)),
    assumptions,
    tip,
    landed,
    unaccepted,
    branch: { name: given.branch, at: published ? tip : null },
  };
  const text = `Imported ${count(goals.length, "goal")} from ${origin.path}, on ${shortCommit(tip)}. No check has run here.`;
  return { plan, entries: [{ kind: "plan.imported", goal: null, text, data: { ...origin } }] };
}

function importGoal({ state, work, ...given }: ImportedGoal, plan: ImportedPlan, now: number): Goal {
  const criteria = given.origin.criteria.map(({ id, text, check }) => ({ id, text, check }));
  const fresh = createGoal(given.id, { ...given, criteria }, plan.settings.checks, now);
  const lacksWork = given.submitted || (given.sync && !work);
  // Whatever is missing from its work is merged in when it starts, or is checked.
  const isTurnOwed = state.kind === "working" || state.kind === "checking";
  const step = stepOf(lacksWork && isTurnOwed ? { kind: "checking" } : state, work !== null);
  const started = work !== null || step.kind === "working";
  return {
    ...fresh,
    ...given,
    ...(started && { base: plan.tip, startedAt: now, ...work }),
    criteria: criteria.length > 0 || given.sync || given.isByHand ? criteria : fresh.criteria,
    step,
  };
}

function stepOf(state: ImportedGoal["state"], hasWork: boolean): Step {
  if (state.kind === "checking" && !hasWork) return { kind: "pending" };
  if (state.kind === "superseded") return state;
  if (state.kind !== "stuck") return { kind: state.kind };
  const resume: Step = { kind: hasWork ? "working" : "pending" };
  return { kind: "needs_you", question: { kind: "stuck", text: state.question, resume } };
}

/** Tells one plan from another across homes, whatever id each gave it. */
export function keyOf({ origin, id, createdAt }: Plan): string {
  return origin?.key ?? `${id}@${createdAt}`;
}

/** It has taken no step since it was imported. */
export function isAsImported(goal: Goal): boolean {
  return Boolean(goal.origin) && goal.attempt === 0;
}

/** Such a plan is shown as done, but is kept paused: only a final run here can make it done for the rules. */
export function isOnlyClaimedDone({ origin, phase, epoch, goals }: Plan): boolean {
  return origin?.done === true && phase.kind === "paused" && epoch === 0 && goals.every(isOver);
}

/** What the source said of a criterion, until the goal moves on or the criterion is changed. */
export function claimedEvidenceFor(
  goal: Goal,
  criterion: Criterion,
): { status: CriterionStatus; evidence: ClaimedEvidence } | null {
  const then = isAsImported(goal) ? goal.origin?.criteria.find(({ id }) => id === criterion.id) : undefined;
  if (!then?.evidence || then.text !== criterion.text || then.check !== criterion.check) return null;
  return { status: then.status, evidence: then.evidence };
}
