// The format of an export: its files, what goals.json holds, and what of each file an import accepts.

import * as z from "zod";
import { asTip } from "../core/goal/tips.ts";
import { LONGEST_TIP } from "../core/goal/tool-schemas.ts";
import { keyOf } from "../core/plan/imported.ts";
import { findCycle, goalIdAt, MAX_GOALS } from "../core/plan/outline.ts";
import { ROLES } from "../core/plan/settings.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { MOST } from "../core/proof/artifact-bounds.ts";
import { WHY_NOT_KEPT } from "../core/proof/artifacts.ts";
import type { WhyNotKept } from "../core/proof/state.ts";
import type { PlanView } from "../core/views/status.ts";
import { FULL_ID } from "../git/git.ts";
import { text, time } from "./input.ts";

export const FILES = {
  brief: "brief.md",
  ledger: "ledger.jsonl",
  evidence: "evidence.jsonl",
  bundle: "commits.bundle",
  goals: "goals.json",
} as const;

const FORMAT = "steadyhand";
export const VERSION = 1;

/** The status object, and what else it takes to carry the plan on. */
export function documentOf(plan: Plan, view: PlanView): Record<string, unknown> {
  const { guard, results, parallelChecks } = plan.settings;
  const { red, landed, unaccepted } = plan;
  return {
    format: FORMAT,
    version: VERSION,
    key: keyOf(plan),
    ...view,
    context: plan.brief.context,
    guard,
    results,
    parallelChecks,
    held: [
      ...new Set([...(plan.origin?.held ?? []), ...plan.settings.checks.filter((one) => red?.includes(one) === false)]),
    ],
    startBranch: plan.startBranch,
    landed,
    unaccepted,
    goals: plan.goals.map((goal, index) => ({ ...view.goals[index], ...extras(goal) })),
  };
}

function extras(goal: Goal): Record<string, unknown> {
  const { follows, base, step, summary, guidance, otherChecks, conflicts, isRepair, landedChanges, tips } = goal;
  const stuck = step.kind === "needs_you" && step.question.kind === "stuck" ? step.question.text : null;
  const { sync, submitted, takenIn, isByHand } = goal;
  const outside = { sync, submitted, takenIn, isByHand };
  return { follows, base, stuck, summary, guidance, otherChecks, conflicts, isRepair, landedChanges, tips, ...outside };
}

/** Enough to tell an export from any other goals.json. */
export const markSchema = z.object({ format: z.literal(FORMAT), version: z.unknown(), id: z.unknown() });

const commit = z.string().regex(FULL_ID, "expected a full commit hash");
const goalId = z.string().regex(/^G[1-9]\d{0,5}$/, "expected an id such as G1");
const command = z.string().refine((value) => !value.includes("\0"), "a command cannot hold a NUL");
const isPlainPath = (path: string): boolean => path.split("/").every((name) => !/^\.{0,2}$|\0/.test(name));
const amount = z.number().min(0).max(Number.MAX_SAFE_INTEGER);

const guardedChange = z.object({
  path: text,
  why: text,
  from: commit,
  tests: z.array(text).optional(),
  mustBeAccepted: z.literal(true).optional(),
});

const artifact = z.object({
  id: z.string().regex(/^[0-9a-f]{64}$/, "expected a SHA-256"),
  name: text,
  bytes: amount,
  type: z.enum(["image/png", "image/jpeg", "image/gif", "image/webp", "text/plain", "application/octet-stream"]),
});

const artifacts = z.object({
  files: z.array(artifact).max(MOST.files),
  leftOut: z.array(z.object({ name: text, why: z.enum(Object.keys(WHY_NOT_KEPT) as WhyNotKept[]) })),
  leftOutCount: amount,
});

const criterion = z.object({
  id: z.string().regex(/^C[1-9]\d{0,5}$/, "expected an id such as C1"),
  text,
  check: command.nullable(),
  status: z.enum(["pending", "pass", "fail", "blocked"]),
  judgedBy: text.nullable(),
  evidence: z
    .object({
      commit: commit.nullable(),
      exitCode: z.int().nullable(),
      said: text.default(""),
      artifacts: artifacts.optional(),
    })
    .nullable(),
});

const goal = z.object({
  id: goalId,
  title: text,
  objective: text,
  status: text,
  after: z.array(goalId),
  follows: z.boolean(),
  supersededBy: z.array(goalId),
  base: commit.nullable(),
  commit: commit.nullable(),
  stuck: text.nullable(),
  summary: text,
  criteria: z.array(criterion).refine((all) => new Set(all.map(({ id }) => id)).size === all.length, "ids repeat"),
  guidance: z.array(z.object({ from: z.enum(["user", "arbiter"]), text, question: text.optional() })),
  messages: z.array(z.object({ text, state: z.string() })),
  otherChecks: z.array(command),
  conflicts: z.array(text),
  unchanged: z.boolean().default(false),
  isRepair: z.literal(true).optional(),
  isByHand: z.literal(true).optional(),
  sync: z
    .object({
      branch: text,
      commit,
      isOwn: z.boolean(),
      merge: z
        .object({ commit, tree: commit, parents: z.array(commit).min(1).max(2), isClean: z.boolean() })
        .nullable(),
    })
    .optional(),
  submitted: z
    .array(z.object({ commit, from: commit }))
    .min(1)
    .optional(),
  takenIn: z
    .array(z.object({ commit, from: commit }))
    .min(1)
    .optional(),
  commitMessage: text.optional(),
  unshownBecause: text.nullable().default(null),
  attachments: z.array(artifact).max(MOST.files).optional(),
  tips: z
    .object({ added: z.array(text.transform(asTip).pipe(z.string().min(1).max(LONGEST_TIP))), wrong: z.array(text) })
    .optional(),
  landedChanges: z
    .array(guardedChange.extend({ acceptedBy: z.enum(["reviewer", "arbiter", "user"]).nullable() }))
    .default([]),
  spent: z.array(
    z.object({
      role: z.enum(ROLES),
      agent: z.string().regex(/^\P{Cc}*$/u),
      turns: amount,
      durationMs: amount,
      tokens: amount.nullable(),
      cost: amount.nullable(),
      atLeast: z.array(z.enum(["tokens", "cost"])).optional(),
    }),
  ),
});

export type ExportedGoal = z.infer<typeof goal>;

function orderProblem(goals: readonly ExportedGoal[]): string | null {
  const ids = new Set(goals.map(({ id }) => id));
  // A goal that is added later takes the next number.
  if (goals.some((_, index) => !ids.has(goalIdAt(index)))) return `the ids must be G1 to G${goals.length}, each once`;
  const unknown = goals.flatMap(({ after, supersededBy }) => [...after, ...supersededBy]).find((id) => !ids.has(id));
  if (unknown) return `there is no goal ${unknown}`;
  const cycle = findCycle(goals.filter(({ status }) => status === "pending"));
  return cycle && `these goals wait for each other: ${cycle.join(" after ")}`;
}

export const documentSchema = z.object({
  key: text,
  id: text,
  title: text,
  revision: z.int().positive(),
  status: text,
  source: z.object({ missing: commit.nullable() }).nullable(),
  planning: z.object({ status: text }).nullable(),
  context: text,
  assumptions: z.array(text),
  folder: z.string().refine(isPlainPath, "expected a folder of the repository").optional(),
  setup: command.nullable(),
  checks: z.array(command),
  held: z.array(command),
  guard: z.array(z.string().min(1).max(4096)),
  results: z.array(text).optional(),
  parallelChecks: z.boolean(),
  startBranch: text.optional(),
  base: commit,
  tip: commit,
  landed: z.array(z.object({ goal: goalId, commit })),
  unaccepted: z.array(guardedChange),
  goals: z
    .array(goal)
    .max(MAX_GOALS + 100) // repair goals are added past the limit
    .superRefine((goals, context) => {
      const message = orderProblem(goals);
      if (message) context.addIssue({ code: "custom", message });
    }),
});

export const entrySchema = z.object({
  revision: z.int().positive(),
  kind: text,
  at: time,
  goal: goalId.nullable(),
  text,
  data: z.record(z.string(), z.unknown()),
});

export const evidenceSchema = z.looseObject({
  at: time,
  command,
  outcome: text,
  output: text,
  artifacts: artifacts.optional(),
});
