// The status object that every door shows. Its shape is public: fields may be added, never changed or removed.

import { isAbout, waitsForUser } from "../capacity/waits.ts";
import { fingerprint } from "../fingerprint.ts";
import { spentBy, type Totals } from "../plan/budget.ts";
import { pausedFor } from "../plan/control.ts";
import { goalsAndPlanning, isFinished, isOver, liveGoals, PLANNING, publicId } from "../plan/find-goals.ts";
import { claimedEvidenceFor, isAsImported, isOnlyClaimedDone } from "../plan/imported.ts";
import { mergeableOf } from "../plan/mergeable.ts";
import { hasWork, next } from "../plan/next.ts";
import type { CriterionOutline } from "../plan/outline.ts";
import { draftIdOf } from "../plan/planning.ts";
import type { Budget } from "../plan/settings.ts";
import type {
  Assignment,
  Attachment,
  ClaimedEvidence,
  Counters,
  Criterion,
  CriterionStatus,
  Goal,
  ImportSource,
  Message,
  Notice,
  Plan,
  Question,
  Spent,
  Step,
  Wait,
} from "../plan/state.ts";
import { describeShortfall } from "../proof/describe-proof.ts";
import { currentProof, evidenceFor, isApproved, passed } from "../proof/evidence.ts";
import type { Artifact, Comparison, Evidence, Probing } from "../proof/state.ts";
import {
  comparisonsOf,
  type Showing,
  type Strength,
  showingOf,
  strengthOf,
  strengthOfCriterion,
} from "../proof/strength.ts";
import type { TestCounts } from "../proof/test-results.ts";
import { type GoalSteer, isSteerable, type PlanSteer, steersOfGoal, steersOfPlan } from "../steering/offers.ts";
import { openSuggestions } from "../steering/suggestions.ts";
import type { ItemView } from "./item.ts";
import { noticesOf } from "./notices.ts";

export type PlanStatus = "draft" | "running" | "waiting" | "needs_you" | "paused" | "stopped" | "done" | "cancelled";
export type GoalStatus = Exclude<Step["kind"], "saving"> | "waiting";

export const ACTIONS = ["accept", "answer", "resume", "pause", "cancel", "merge"] as const;
export type Action = (typeof ACTIONS)[number];

export interface EvidenceView extends Omit<Evidence, "tests"> {
  /** How the check did without the change. */
  before: Comparison["before"];
  /** `shown` names the first few that fail without the change. Null if the runner does not tell. */
  tests: (TestCounts & { shown: string[] }) | null;
}

export interface CriterionView extends Criterion {
  status: CriterionStatus;
  strength: Strength | null;
  evidence: EvidenceView | ClaimedEvidence | null;
  /** What the source of an imported plan called it. */
  sourceId: string | null;
  /** Who judged a criterion that has no check. */
  judgedBy: string | null;
  /** Its check passed before any work, so it proves nothing new. */
  passedOnBase: boolean;
}

export interface WaitView {
  reason: string;
  /** When a turn will be tried. Null if only the user can end the wait. */
  until: string | null;
}

export interface GoalView {
  id: string;
  title: string;
  objective: string;
  status: GoalStatus;
  strength: Strength | null;
  shown: Showing | null;
  /** It changes no behaviour, so its checks need only hold. */
  unchanged: boolean;
  /** The owner's reason, where nothing is shown. */
  unshownBecause: string | null;
  /** Why it is not proven, though its checks pass. */
  shortfall: string | null;
  probing: Probing | null;
  steers: GoalSteer[];
  takesMessages: boolean;
  after: string[];
  supersededBy: string[];
  /** What the source of an imported plan called it, and the state that it had there. */
  source: { id: string; status: string } | null;
  /** It is done only by its source's word. */
  claimed: boolean;
  waiting: WaitView | null;
  /** The session in the user's own harness that holds it or did, with its delegates. */
  claim: Omit<Attachment, "start"> | null;
  messages: Omit<Message, "to">[];
  /** Its last snapshot or, once it is done, the commit that landed. Null while it has changed nothing. */
  commit: string | null;
  criteria: CriterionView[];
  /** Files that its owner attached, as a claim. Absent if there are none. */
  attachments?: Artifact[];
  counters: Counters;
  spent: Spent[];
}

export interface QuestionView {
  /** An answer that gives it is refused once this very question is no longer open. */
  id: string;
  goal: string | null;
  /** "accept": a yes settles it. "agents": it takes no answer, only `resume` once an agent is ready again. */
  kind: Question["kind"] | "agents";
  text: string;
  /** The command that answers it. */
  command: string;
}

export interface OpenQuestion extends QuestionView {
  /** Tells it from the plan's other questions, whatever their words. */
  about: readonly (string | number)[];
  /** The goal to name in its answer. */
  answerTo: string | null;
}

export interface UndeliveredView {
  /** Its name in the config. */
  target: string;
  kind: string;
  at: string;
  /** "held": by quiet hours. */
  state: "waiting" | "held" | "failing" | "given_up";
  tries: number;
  error: string | null;
  nextTry: string | null;
}

/** A setup or a check that is running. */
export interface RunningView {
  /** Null for the baseline, the planner and the final run. */
  goal: string | null;
  kind: "setup" | "check";
  command: string;
  startedAt: string;
  lastLine: string;
}

export interface PlanView {
  id: string;
  title: string;
  revision: number;
  branch: string;
  status: PlanStatus;
  /** Only a draft has it. It changes whenever the draft does. */
  draftId?: string;
  /** Goals that were dropped or split do not count. Those that a cancelled plan never finished do. */
  progress: { done: number; total: number };
  /** What the user can do now, by command name. Each would be accepted. */
  actions: Action[];
  steers: PlanSteer[];
  mergeable: ReturnType<typeof mergeableOf>;
  /** Why steadyhand paused the plan by itself: in words, and for a program. */
  reason: string | null;
  pausedFor: "budget" | "fault" | null;
  /** What its agents and checks run under. Null before any work. */
  confinement: NonNullable<Plan["confinement"]> | null;
  /** Where an imported plan came from. */
  source: Pick<ImportSource, "format" | "path" | "missing"> | null;
  /** It was imported, and nothing of it has run here. */
  claimed: boolean;
  /** Its goals are worked in the user's own harness, and workers leave them alone. */
  attended: boolean;
  repo: string;
  /** Names our bare copy of the repository, which keeps every snapshot. */
  repoId: string;
  base: string;
  /** The checkout had uncommitted changes when the plan was made, and the plan lacks them. */
  startedDirty?: true;
  tip: string;
  createdAt: string;
  /** Where setup and checks run, from the repository's root. Absent at the root. */
  folder?: string;
  setup: string | null;
  checks: string[];
  /** The planner's work, where there was any. */
  planning: Pick<GoalView, "status" | "waiting" | "spent"> | null;
  assumptions: string[];
  questions: QuestionView[];
  notices: Notice[];
  suggestions: { id: string; from: string; title: string; objective: string; criteria: CriterionOutline[] }[];
  budget: Omit<Budget, "deadline"> & { until: string | null };
  spent: Totals;
  goals: GoalView[];
  /** Its issue and its pull request, where it has either. */
  item?: ItemView;
  /** Notifications that have not arrived. Only `status` has it, and only while there are some. */
  undelivered?: UndeliveredView[];
  /** Only `status` has it, and only while there are some. */
  running?: RunningView[];
}

/** `driven` says that a holder of the plan's lease, or of a goal's, is alive. */
export function viewPlan({ plan, revision, driven }: { plan: Plan; revision: number; driven: boolean }): PlanView {
  const { deadline, ...budget } = plan.budget;
  const [status, questions] = [statusOf(plan, driven), questionsOf(plan)];
  return {
    id: plan.id,
    title: plan.title,
    revision,
    branch: plan.branch.name,
    status,
    ...(status === "draft" && { draftId: draftIdOf(plan) }),
    progress: progressOf(plan),
    actions: actionsOf(plan, status, questions),
    steers: steersOfPlan(plan),
    mergeable: mergeableOf(plan),
    reason: (plan.phase.kind === "paused" && plan.phase.cause?.message) || null,
    pausedFor: pausedFor(plan),
    confinement: plan.confinement ?? null,
    source: plan.origin ? { format: plan.origin.format, path: plan.origin.path, missing: plan.origin.missing } : null,
    claimed: Boolean(plan.origin) && plan.epoch === 0,
    attended: plan.attended === true,
    repo: plan.repo.path,
    repoId: plan.repo.id,
    base: plan.base,
    ...(plan.startedDirty && { startedDirty: true }),
    tip: plan.tip,
    createdAt: new Date(plan.createdAt).toISOString(),
    ...(plan.settings.folder && { folder: plan.settings.folder }),
    setup: plan.settings.setup,
    checks: plan.settings.checks,
    planning: plan.planning && {
      status: goalStatus(plan, plan.planning),
      waiting: viewWait(waitOf(plan, plan.planning)),
      spent: plan.planning.spent,
    },
    assumptions: plan.assumptions,
    questions,
    notices: noticesOf(plan),
    suggestions: openSuggestions(plan).map(({ id, from, goal: { after: _, ...goal } }) => ({ id, from, ...goal })),
    budget: { ...budget, until: deadline && new Date(deadline.at).toISOString() },
    spent: spentBy(plan),
    goals: plan.goals.map((goal) => viewGoal(plan, goal)),
  };
}

function progressOf(plan: Plan): PlanView["progress"] {
  const goals = liveGoals(plan);
  return { done: goals.filter(isOver).length, total: goals.length };
}

/** It leaves out what would be accepted and change nothing, such as pausing a plan that is paused. */
function actionsOf(plan: Plan, status: PlanStatus, questions: QuestionView[]): Action[] {
  const { kind: phase } = plan.phase;
  const held = status === "stopped" || plan.attended === true || questions.some(({ kind }) => kind === "agents");
  const possible: Record<Action, boolean> = {
    accept: phase === "draft",
    answer: questions.some(({ kind }) => kind !== "agents"),
    resume: phase === "paused" || (phase === "active" && held),
    pause: phase === "active",
    cancel: !isFinished(plan),
    merge: phase === "done" || mergeableOf(plan).through.length > 0,
  };
  return ACTIONS.filter((action) => possible[action]);
}

export function withUndelivered(view: PlanView, undelivered: UndeliveredView[]): PlanView {
  return undelivered.length > 0 ? { ...view, undelivered } : view;
}

export function withRunning(view: PlanView, running: RunningView[]): PlanView {
  return running.length > 0 ? { ...view, running } : view;
}

export function statusOf(plan: Plan, driven: boolean): PlanStatus {
  if (isOnlyClaimedDone(plan)) return "done";
  if (plan.phase.kind !== "active") return plan.phase.kind;
  if (!hasWork(plan)) {
    if (!plan.attended || questionsOf(plan).length > 0) return "needs_you";
    return plan.goals.some(({ attachment }) => attachment?.holder) ? "waiting" : "stopped";
  }
  if (!driven) return "stopped";
  const waiting = new Set(goalsAndPlanning(plan).flatMap(({ id, wait }) => (wait ? id : [])));
  return next(plan).every(({ goal, kind }) => kind === "watch" || (goal !== null && waiting.has(goal)))
    ? "waiting"
    : "running";
}

export function questionsOf(plan: Plan): QuestionView[] {
  return openQuestions(plan).map(({ about: _about, answerTo: _answerTo, ...question }) => question);
}

export function openQuestions(plan: Plan): OpenQuestion[] {
  if (plan.phase.kind === "cancelled") return [];
  const command = `steadyhand answer --plan ${plan.id}`;
  const ofPlan = { goal: null, kind: "stuck", command: `${command} "…"`, about: ["plan", plan.goals.length] } as const;
  const own = plan.question === null ? [] : [{ ...ofPlan, answerTo: null, text: plan.question }];
  const ofGoals = goalsAndPlanning(plan).flatMap(({ id, step, attempt }) => {
    if (step.kind !== "needs_you") return [];
    const example = step.question.kind === "accept" ? "yes" : '"…"';
    const which = id === PLANNING ? "" : ` --goal ${id}`;
    return {
      goal: publicId(id),
      kind: step.question.kind,
      text: step.question.text,
      command: `${command}${which} ${example}`,
      about: [id, attempt],
      answerTo: id,
    };
  });
  const resume = { goal: null, kind: "agents", command: `steadyhand resume ${plan.id}` } as const;
  const ofAgents = waitsForUser(plan).map(({ text, agents }) => {
    const answerTo = goalsAndPlanning(plan).find(({ wait }) => isAbout(agents, wait))?.id ?? null;
    return { ...resume, text, about: ["agents", ...agents], answerTo };
  });
  return [...own, ...ofAgents, ...ofGoals].map((question) => ({
    id: fingerprint([plan.edition, question.about, question.text]),
    ...question,
  }));
}

export function goalStatus(plan: Plan, goal: Assignment): GoalStatus {
  if (plan.phase.kind === "cancelled" && !isOver(goal)) return "cancelled";
  if (waitOf(plan, goal)) return "waiting";
  return goal.step.kind === "saving" ? "working" : goal.step.kind;
}

function waitOf(plan: Plan, goal: Assignment): Wait | null {
  return plan.phase.kind === "active" ? goal.wait : null;
}

function viewClaim({ start: _, ...claim }: Attachment): GoalView["claim"] {
  return claim;
}

export function viewWait(wait: Wait | null): WaitView | null {
  return wait && { reason: wait.text, until: wait.kind === "time" ? new Date(wait.until).toISOString() : null };
}

export function viewGoal(plan: Plan, goal: Goal): GoalView {
  const criteria = goal.criteria.map((criterion) => ({
    ...viewCriterion(plan, goal, criterion),
    strength: strengthOfCriterion(plan, goal, criterion),
    sourceId: goal.origin?.criteria.find(({ id }) => id === criterion.id)?.sourceId ?? null,
    passedOnBase: criterion.check !== null && plan.passingOnBase.includes(criterion.check),
  }));
  const strength = strengthOf(plan, goal);
  const checkedSince = plan.phase.kind === "done" && criteria.every(({ evidence }) => evidence?.outcome === "exited");
  return {
    id: goal.id,
    title: goal.title,
    objective: goal.objective,
    status: goalStatus(plan, goal),
    strength,
    shown: showingOf(plan, goal),
    unchanged: goal.unchanged === true,
    unshownBecause: (strength !== "shown" && goal.unshownBecause) || null,
    shortfall: (!isOver(goal) && currentProof(goal) && describeShortfall(plan, goal)) || null,
    probing: currentProof(goal)?.probing ?? null,
    steers: steersOfGoal(plan, goal),
    takesMessages: isSteerable(plan) && !isOver(goal),
    after: goal.after,
    supersededBy: goal.step.kind === "superseded" ? goal.step.by : [],
    source: goal.origin ? { id: goal.origin.id, status: goal.origin.status } : null,
    claimed: isAsImported(goal) && goal.step.kind === "done" && !checkedSince,
    waiting: viewWait(waitOf(plan, goal)),
    claim: goal.attachment ? viewClaim(goal.attachment) : null,
    messages: goal.messages.map(({ to: _, ...message }) => message),
    commit: goal.snapshot && goal.snapshot.commit !== goal.base ? goal.snapshot.commit : null,
    criteria,
    ...(goal.attachedFiles?.length && { attachments: goal.attachedFiles }),
    counters: goal.counters,
    spent: goal.spent,
  };
}

function viewCriterion(
  plan: Plan,
  goal: Goal,
  criterion: Criterion,
): Omit<CriterionView, "passedOnBase" | "sourceId" | "strength"> {
  // A goal that was done when it was imported has no proof of its own. The final run is the first to check it.
  const proof = isAsImported(goal) && goal.step.kind === "done" ? plan.final : currentProof(goal);
  const evidence = (proof && criterion.check !== null && evidenceFor(proof, criterion.check)) || null;
  const claim = evidence ? null : claimedEvidenceFor(goal, criterion);
  if (claim) return { ...criterion, ...claim, judgedBy: null };
  if (criterion.check === null) {
    const judgedBy = (isApproved(goal) && goal.approval?.by) || null;
    return { ...criterion, status: judgedBy ? "pass" : "pending", evidence: null, judgedBy };
  }
  const unchecked = proof?.failedSetup ? "blocked" : "pending";
  if (!evidence) return { ...criterion, status: unchecked, evidence, judgedBy: null };
  const losesTests = currentProof(goal)?.lost.some(({ command }) => command === criterion.check);
  const status = passed(evidence) && !losesTests ? "pass" : "fail";
  return { ...criterion, status, evidence: viewEvidence(plan, goal, evidence), judgedBy: null };
}

export function viewEvidence(plan: Plan, goal: Goal, evidence: Evidence): EvidenceView {
  const comparison = comparisonsOf(plan, goal).find(({ command }) => command === evidence.command);
  return withComparison(evidence, comparison);
}

export function withComparison(evidence: Evidence, comparison: Comparison | undefined): EvidenceView {
  const tests = evidence.tests ? { ...evidence.tests, shown: comparison?.tests ?? [] } : null;
  return { ...evidence, before: comparison?.before ?? "unknown", tests };
}
