// What the API's answers look like, for its OpenAPI description. Any object may gain fields, and any list values.

import * as z from "zod";
import type { WorkerView } from "../core/capacity/workers.ts";
import { CONFINEMENTS, NOTICE_KINDS } from "../core/plan/state.ts";
import { WHY_NOT_KEPT } from "../core/proof/artifacts.ts";
import { STRENGTHS } from "../core/proof/strength.ts";
import { GOAL_STEERS } from "../core/steering/offers.ts";
import { ACTIONS } from "../core/views/status.ts";

const open = z.looseObject;
const text = z.string();
const maybe = text.nullable();
const time = z.iso.datetime();
const amount = z.number().nullable();
const oneOf = (...values: string[]): z.ZodString => text.describe(`One of: ${values.join(", ")}.`);

export const list = (item: z.ZodType): z.ZodType =>
  open({ items: z.array(item), next: maybe.describe("The next page's cursor.") });

export const ERROR = open({ error: open({ code: text, message: text, activeTurnId: maybe.optional() }) });

const totals = {
  turns: z.int(),
  durationMs: z.number(),
  tokens: amount,
  cost: amount,
  atLeast: z.array(oneOf("tokens", "cost")).optional().describe("The sums that lack the figure of some turns."),
};
const wait = open({ reason: text, until: time.nullable() }).nullable();
const question = open({ id: text, goal: maybe, kind: oneOf("stuck", "accept", "agents"), text, command: text });
const planStatus = oneOf("draft", "running", "waiting", "needs_you", "paused", "stopped", "done", "cancelled");
const message = { id: z.int(), text, state: oneOf("waiting", "arrived", "unread") };

const strength = oneOf(...STRENGTHS).nullable();
const before = oneOf("failed", "did_not_load", "passed", "unknown").describe("How the check did without the change.");

const artifact = open({
  id: text,
  name: text,
  bytes: z.int(),
  type: text.describe("A picture's media type, text/plain or application/octet-stream."),
});

const evidence = open({
  artifacts: open({
    files: z.array(artifact),
    leftOut: z.array(open({ name: text, why: oneOf(...Object.keys(WHY_NOT_KEPT)) })).describe("The first few."),
    leftOutCount: z.int(),
  })
    .optional()
    .describe("What the check wrote to STEADYHAND_ARTIFACTS."),
  outcome: oneOf("exited", "timeout", "error", "claimed"),
  commit: maybe,
  exitCode: z.int().nullable(),
  before: before.optional(),
  tests: open({ passed: z.int(), failed: z.int(), skipped: z.int(), shown: z.array(text) })
    .nullable()
    .optional(),
});

const goal = open({
  id: text,
  title: text,
  objective: text,
  status: text,
  strength,
  shown: open({ tests: z.array(text), count: z.int(), checks: z.array(text), weakly: z.boolean() })
    .nullable()
    .describe("What fails without its change."),
  unchanged: z.boolean(),
  unshownBecause: maybe,
  shortfall: maybe.describe("Why it is not proven, though its checks pass."),
  probing: open({
    hints: z.array(open({ path: text, line: z.int(), text })),
    run: z.int(),
    unreached: z.array(open({ path: text, count: z.int() })),
  }).nullable(),
  steers: z.array(oneOf(...GOAL_STEERS)).describe("The kinds of steer that it takes now."),
  takesMessages: z.boolean().describe("`say` would be accepted, unless its queue is full."),
  after: z.array(text),
  waiting: wait,
  commit: maybe,
  criteria: z.array(
    open({
      id: text,
      text,
      check: maybe,
      status: oneOf("pending", "pass", "fail", "blocked"),
      strength,
      evidence: evidence.nullable(),
    }),
  ),
  attachments: z.array(artifact).optional().describe("Files that its owner attached, as a claim."),
  messages: z.array(open({ ...message, delivery: oneOf("steer", "queue", "inbox"), readBy: text.optional() })),
  spent: z.array(open({ role: text, agent: text, ...totals })),
});

export const ITEM = open({
  id: text,
  plan: maybe,
  status: oneOf("open", "stopped", "refused", "merged", "closed", "cancelled"),
  reason: maybe,
  followed: z.boolean(),
  issue: open({ number: z.int(), url: text, title: text }).nullable(),
  pullRequest: open({ number: z.int(), url: text }).nullable(),
  ci: oneOf("green", "red", "pending").nullable(),
  notices: z.array(text),
}).describe("An issue or a plan on its way to a merged pull request.");

export const UNDELIVERED = open({
  target: text,
  kind: text,
  at: time,
  state: oneOf("waiting", "held", "failing", "given_up"),
  tries: z.int(),
  error: maybe,
  nextTry: time.nullable(),
});

export const MERGED_INTO = maybe
  .optional()
  .describe("The branch that has all of a finished plan's work, or null while it is ready to merge.");

export const PLAN = open({
  id: text,
  title: text,
  revision: z.int(),
  branch: text,
  status: planStatus,
  draftId: text.optional().describe("Only a draft has it. It changes whenever the draft does."),
  progress: open({ done: z.int(), total: z.int() }).describe("Goals that were dropped or split do not count."),
  startedDirty: z.boolean().optional().describe("The checkout had uncommitted changes, which the plan lacks."),
  actions: z.array(oneOf(...ACTIONS)).describe("What the user can do now, by command name. Each would be accepted."),
  steers: z.array(oneOf("add", "check")).describe("The kinds of steer that the plan as a whole takes now."),
  mergeable: open({ whole: z.boolean(), through: z.array(text) }).describe("What `merge` would take now."),
  reason: maybe,
  pausedFor: oneOf("budget", "fault").nullable(),
  confinement: oneOf(...CONFINEMENTS)
    .nullable()
    .describe("What agents and checks run under. Null before any work."),
  repo: text,
  folder: text.optional().describe("Where setup and checks run, if not at the repository's root."),
  createdAt: time,
  checks: z.array(text),
  assumptions: z.array(text),
  questions: z.array(question),
  notices: z.array(open({ kind: oneOf(...NOTICE_KINDS), goal: maybe, paths: z.array(text), text })),
  suggestions: z.array(open({ id: text, from: text, title: text })),
  spent: open(totals),
  goals: z.array(goal),
  item: ITEM.optional(),
  undelivered: z.array(UNDELIVERED).optional().describe("Notifications that have not arrived, while there are some."),
}).describe("What `steadyhand status --json` prints.");

export const PLAN_SUMMARY = open({
  id: text,
  title: text,
  status: planStatus,
  repo: text,
  createdAt: time,
  done: z.int(),
  total: z.int(),
  questions: z.array(question),
  suggestions: z.int(),
  mergedInto: MERGED_INTO,
  item: ITEM.optional(),
  reason: maybe,
  spent: open(totals),
});

export const GOAL = goal.extend({
  summary: text,
  turn: open({ role: text, agent: text, session: text, startedAt: time }).nullable(),
  attempt: z.int().describe("Grows with each step that it takes."),
  checks: z.array(
    evidence.extend({
      waived: z.boolean().describe("It failed, and is not held against the goal."),
      beforeId: maybe.describe("The evidence of its run without the change."),
    }),
  ),
  reviews: z.array(
    open({ agent: text, commit: text, verdict: text, summary: text, findings: z.array(open({ text })) }),
  ),
  rulings: z.array(open({ agent: text, ruling: text, reason: text })),
  guarded: z.array(open({ path: text, why: text, tests: z.array(text), accepted: z.boolean() })),
  question: question.nullable(),
});

export const TIP = open({
  id: text,
  text,
  source: open({ plan: text, goal: text }).nullable().describe("Whose owner reported it. Null if the user added it."),
  at: time,
  given: z.boolean().describe("Planners and owners get it. False if a prompt has no room for it."),
});

export const LEDGER_ITEM = open({ revision: z.int(), kind: text, at: time, goal: maybe, text, data: open({}) });

export const SPAN = open({
  goal: maybe,
  kind: oneOf("turn", "checks", "waiting"),
  role: maybe,
  agent: maybe,
  startedAt: time,
  endedAt: time.nullable(),
  tokens: amount,
  cost: amount,
});

export const TRANSCRIPT = open({
  items: z.array(
    open({
      position: z.int(),
      session: text,
      role: text,
      turn: maybe,
      at: time,
      kind: oneOf("prompt", "text", "thought", "tool", "output", "failed", "message", "permission", "answer", "error"),
      text,
      ref: text.optional().describe("The same for a tool call and its output, and for a permission and its answer."),
    }),
  ),
  more: z.boolean().describe("There are more in the direction of reading."),
});

export const SESSION_SUMMARY = open({
  id: text,
  mode: oneOf("managed", "attached"),
  activeTurnId: maybe,
  revision: z.int(),
  title: text,
  agent: text,
  repo: text,
  createdAt: time,
  permission: open({ id: text, title: text, options: z.array(open({ id: text, name: text, kind: text })) }).nullable(),
});

export const SESSION = SESSION_SUMMARY.extend({
  plan: text.optional().describe("Only for the session of a goal's running turn."),
  goal: maybe.optional(),
  plans: z.array(open({ id: text, key: maybe })).describe("The last few plans that were made of it."),
  turns: z.array(
    open({
      id: text,
      key: maybe,
      text,
      images: z.array(text),
      state: oneOf("queued", "running", "ended", "failed", "interrupted"),
      error: maybe,
      waiting: wait,
      adjustments: z.array(open({ ...message, key: text.optional() })),
      createdAt: time,
      endedAt: time.nullable(),
    }),
  ),
});

export const AGENT = open({
  name: text,
  preset: maybe,
  found: maybe,
  roles: z.array(text),
  state: oneOf("ready", "limited", "signed_out", "unavailable"),
  blocked: wait,
  windows: z.array(open({ name: text, used: amount, resetsAt: time.nullable(), at: time })),
});

export const WORKER: z.ZodType<WorkerView> = z.object({
  id: z.string(),
  place: z.string().describe("Its machine and its home there."),
  pid: z.int(),
  version: z.string(),
  status: z.enum(["idle", "working", "draining", "lost"]),
  agents: z.array(z.string()),
  parallel: z.int(),
  goals: z.array(z.object({ plan: z.string(), goal: z.string() })),
  lastSeen: z.string(),
  cannotTake: z.array(z.object({ plan: z.string(), reason: z.string() })),
});
