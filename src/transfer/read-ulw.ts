// Turns one ulw-loop session into a plan in our words. Its plan is taken as state, and its ledger only as history.

import { basename, join } from "node:path";
import type { EventKind } from "../core/events.ts";
import { goalIdAt } from "../core/plan/outline.ts";
import type { CriterionStatus, GoalSource } from "../core/plan/state.ts";
import { bullets, clip, paragraphs, quote } from "../core/words.ts";
import type { PastEntry } from "../store/imports.ts";
import { decode, digestOf, readBytes, time } from "./input.ts";
import { byRevision, type Source, type SourceGoal } from "./source.ts";
import { readUlwState, type UlwCriterion, type UlwEntry, type UlwGoal, type UlwState } from "./ulw-state.ts";

const STUCK = ["failed", "blocked", "review_blocked", "needs_user_decision"];
const CRITERION_STATES: CriterionStatus[] = ["pending", "pass", "fail", "blocked"];
const PLACEHOLDER = "Replace via revise_criterion";
const LONGEST_TITLE = 200;
const LONGEST_ENTRY = 2000;

/** Our id for one of the source's. */
type Rename = (id: unknown) => string | null;

/** Null if the folder holds no plan. */
export async function readUlw(folder: string): Promise<Source | null> {
  const state = await readUlwState(folder);
  if (!state) return null;
  const { plan, entries, notes } = state;
  const brief = plan.brief ?? decode((await readBytes(join(folder, "brief.md"))) ?? Buffer.of());
  const ids = new Map<unknown, string>(plan.goals.flatMap(({ id }, index) => (id ? [[id, goalIdAt(index)]] : [])));
  const rename: Rename = (id) => ids.get(id) ?? null;
  const goals = inOrder(plan.goals.map((goal, index) => goalOf(goal, goalIdAt(index), rename, notes)));
  const title = titleOf(/^#+[ \t]+(\S.*)/m.exec(brief)?.[1] ?? goals[0]?.title ?? "");
  return {
    origin: {
      format: "ulw-loop",
      path: folder,
      key: `ulw-loop/${plan.createdAt ? `${basename(folder)}@${plan.createdAt}` : folder}`,
      digest: digestOf(goals, brief, entries.length),
      done: goals.every(({ state }) => state.kind === "done" || state.kind === "superseded"),
      missing: null,
      held: [],
    },
    name: title,
    title,
    text: brief,
    context: brief.trim(),
    assumptions: [],
    phase: "paused",
    settings: {},
    goals,
    commits: null,
    history: historyOf(state, rename),
    evidence: [],
    notes,
  };
}

function titleOf(words: string): string {
  return words.slice(0, LONGEST_TITLE).replace(/\s+/g, " ").trim();
}

function goalOf(goal: UlwGoal, id: string, rename: Rename, notes: string[]): Omit<SourceGoal, "after"> {
  const criteria = goal.successCriteria ?? [];
  const status = goal.status ?? "pending";
  const wanted = criteria.flatMap(({ expectedEvidence, essential }, index) => {
    const expected = expectedEvidence?.startsWith(PLACEHOLDER) ? undefined : expectedEvidence;
    const parts = [essential === false && "is not essential", expected && `is shown by: ${expected}`].filter(Boolean);
    return parts.length > 0 ? `C${index + 1} ${parts.join(", and ")}` : [];
  });
  const known = ["pending", "in_progress", "complete", ...STUCK].includes(status);
  if (!known) notes.push(`${id} has the unknown status "${titleOf(status)}", and is taken as pending.`);
  return {
    id,
    title: titleOf(goal.title ?? goal.objective ?? goal.id ?? id),
    objective: goal.objective ?? "",
    follows: true,
    guidance: wanted.length > 0 ? [{ from: "user", text: `About the criteria:\n${bullets(wanted)}` }] : [],
    summary: (status === "complete" && goal.evidence) || "",
    origin: { id: goal.id ?? id, status, criteria: criteria.map(criterionOf) },
    state: stateOf(goal, id, status, rename),
    work: null,
  };
}

function stateOf(goal: UlwGoal, id: string, status: string, rename: Rename): SourceGoal["state"] {
  if (goal.steeringStatus === "superseded") {
    return { kind: "superseded", by: (goal.supersededBy ?? []).flatMap((other) => rename(other) ?? []) };
  }
  if (status === "complete") return { kind: "done" };
  if (!STUCK.includes(status) && goal.steeringStatus !== "blocked") {
    return { kind: status === "in_progress" ? "working" : "pending" };
  }
  const why = goal.failureReason ?? goal.blockedReason ?? goal.evidence;
  const question = paragraphs(
    `ulw-loop left ${id} as ${STUCK.includes(status) ? status : "blocked"}${why ? ":" : "."}`,
    why && quote(clip(why, LONGEST_ENTRY)),
    "What should its owner do?",
  );
  return { kind: "stuck", question };
}

function criterionOf(criterion: UlwCriterion, index: number): GoalSource["criteria"][number] {
  const id = `C${index + 1}`;
  const status = CRITERION_STATES.find((known) => known === criterion.status) ?? "pending";
  const said = criterion.capturedEvidence ?? "";
  return {
    id,
    sourceId: criterion.id ?? id,
    text: criterion.scenario ?? criterion.expectedEvidence ?? criterion.id ?? id,
    check: null,
    status,
    evidence:
      said || status !== "pending" ? { outcome: "claimed", command: null, commit: null, exitCode: null, said } : null,
  };
}

/** Each goal waits for the nearest one above it that is still to be done or, with none, that was. */
function inOrder(goals: Omit<SourceGoal, "after">[]): SourceGoal[] {
  return goals.map((goal, index) => {
    const above = goals.slice(0, index).filter(({ state }) => state.kind !== "superseded");
    const last = above.findLast(({ state }) => state.kind !== "done") ?? above.at(-1);
    return { ...goal, after: last ? [last.id] : [], follows: last === above.at(-1) };
  });
}

function historyOf({ plan, entries }: UlwState, rename: Rename): PastEntry[][] {
  const reset = plan.ledgerResetRevision ?? 0;
  let at = time.safeParse(plan.createdAt).data ?? 0;
  const convert = (part: UlwEntry[], goalId: Rename): PastEntry[][] =>
    byRevision(
      part.map(({ revision, fields }) => {
        at = time.safeParse(fields.at).data ?? at;
        return { ...entryOf(fields), revision, at, goal: goalId(fields.goalId) };
      }),
    );
  // The goals of a plan that was replaced are not this one's, whatever their ids.
  const beforeReset = entries.filter(({ rank }) => rank < reset);
  const replaced = convert(beforeReset, () => null);
  const current = convert(entries.slice(beforeReset.length), rename);
  if (replaced.length === 0) return current;
  const [first = [], ...rest] = current;
  const mark = {
    kind: "plan.replaced" satisfies EventKind,
    at: first[0]?.at ?? at,
    goal: null,
    text: "Started over.",
    data: { imported: true },
  };
  return [...replaced, [mark, ...first], ...rest];
}

function entryOf(fields: Record<string, unknown>): Pick<PastEntry, "kind" | "text" | "data"> {
  const words = (name: string): string => (typeof fields[name] === "string" ? fields[name].replaceAll("\0", "") : "");
  const kind = titleOf(words("kind")) || "unknown";
  const details = [words("criterionId"), words("message"), words("evidence")].filter(Boolean).join("; ");
  return {
    // Kinds with a dot are ours, and some of them mean something to the store.
    kind: kind.includes(".") ? `ulw.${kind}` : kind,
    text: clip(`${kind.replaceAll("_", " ")}${details && `: ${details}`}`, LONGEST_ENTRY),
    data: fields,
  };
}
