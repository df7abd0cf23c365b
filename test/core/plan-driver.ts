// Plays the user and the worker "w" for one plan, and keeps what the last command wrote to the ledger.

import { produce } from "immer";
import type { PlanEvent } from "../../src/core/events.ts";
import { roleAt } from "../../src/core/goal/steps.ts";
import type { Call, CallOf } from "../../src/core/goal/tool-schemas.ts";
import { agentsFor } from "../../src/core/goal/turns.ts";
import type { Command, Fence, GoalResult, PlanResult, TakeLeaseCommand } from "../../src/core/plan/commands.ts";
import { createPlan } from "../../src/core/plan/create.ts";
import { decide } from "../../src/core/plan/decide.ts";
import { goalOrPlanning } from "../../src/core/plan/find-goals.ts";
import type { Goal, Message, Plan, Wait } from "../../src/core/plan/state.ts";
import { allChecks, checksOf } from "../../src/core/proof/evidence.ts";
import type { Comparison, Proof } from "../../src/core/proof/state.ts";
import { type FailureReason, type TurnOutcome, UNKNOWN_USAGE, type Usage } from "../../src/core/turn-outcome.ts";
import { apart, evidenceOf, type Given, goal, newPlan } from "./plans.ts";

export const ENDED: TurnOutcome = { kind: "ended" };
export const INTERRUPTED: TurnOutcome = { kind: "interrupted" };
export const failed = (reason: FailureReason = "error"): TurnOutcome => ({ kind: "failed", reason, message: "Boom." });
export const report = (status: CallOf<"report">["status"]): Call => ({ tool: "report", status, summary: "So far." });
export const rule = (ruling: CallOf<"rule">["ruling"]): Call => ({ tool: "rule", ruling, reason: "Because." });
export const guarded = (...paths: string[]) => paths.map((path) => ({ path, why: "a test", from: "base" }));
export const LATER: Wait = { kind: "time", until: 5, text: "Later." };
export const SIGN_IN: Wait = { kind: "user", agents: ["a"], text: "Sign in." };
/** A goal with a criterion that has a check, and one that has none. */
export const JUDGED = [
  goal("One", {
    criteria: [
      { text: "It runs.", check: "one" },
      { text: "It reads well.", check: null },
    ],
  }),
];
export const REVISE = review("revise", { findings: [{ text: "Fix it." }] });

export function review(verdict: CallOf<"review">["verdict"], more: Partial<CallOf<"review">> = {}): Call {
  return { tool: "review", verdict, summary: "Seen.", ...more };
}

export function proofOf(commit: string, commands: string[], failing: string[] = [], more: Partial<Proof> = {}): Proof {
  const evidence = commands.map((each) => evidenceOf(each, commit, { exitCode: failing.includes(each) ? 1 : 0 }));
  const comparisons = commands.filter((each) => !failing.includes(each)).map((each) => compared(each, "failed"));
  return {
    commit,
    failedSetup: null,
    evidence,
    comparisons,
    lost: [],
    guarded: [],
    passesWithOriginals: false,
    ...more,
  };
}

export function compared(command: string, before: Comparison["before"], ...tests: string[]): Comparison {
  return { command, before, evidence: "without", tests, count: tests.length };
}

export class Drive {
  plan: Plan;
  entries: PlanEvent[];
  now = 1000;
  /** The goal that the worker's commands are about. */
  id = "G1";
  private commits = 0;

  constructor(given: Given = {}) {
    ({ plan: this.plan, entries: this.entries } = createPlan(newPlan(given), 0));
    if (this.plan.planning) this.id = "PLAN";
  }

  get goal(): Goal {
    return goalOrPlanning(this.plan, this.id);
  }

  get step(): string {
    return this.goal.step.kind;
  }

  get question(): string | null {
    return this.goal.step.kind === "needs_you" ? this.goal.step.question.text : null;
  }

  get log(): string[] {
    return this.entries.map(({ kind, goal, text }) => `${kind}${goal === null ? "" : ` ${goal}`}: ${text}`);
  }

  get kinds(): string[] {
    return this.entries.map(({ kind }) => kind);
  }

  get fence(): Fence {
    return { goal: this.id, epoch: this.goal.lease?.epoch ?? -1 };
  }

  get planFence(): Fence {
    return { goal: null, epoch: this.plan.lease?.epoch ?? -1 };
  }

  data(kind: string): unknown {
    return this.entries.find((entry) => entry.kind === kind)?.data;
  }

  on(id: string): this {
    this.id = id;
    return this;
  }

  at(now: number): this {
    this.now = now;
    return this;
  }

  /** Sets up a state that would take many commands, or another part of the core, to reach. */
  given(edit: (goal: Goal, plan: Plan) => unknown): this {
    this.plan = produce(this.plan, (plan) => void edit(goalOrPlanning(plan, this.id), plan));
    return this;
  }

  send(command: Command): this {
    const { plan, entries, refusal } = decide(this.plan, command, this.now);
    this.plan = plan;
    this.entries = entries;
    if (refusal) throw refusal;
    return this;
  }

  takeLease(more: Partial<TakeLeaseCommand> = {}): this {
    return this.send({ type: "takeLease", goal: this.id, holder: "w", live: [], ...more });
  }

  tell(result: PlanResult): this {
    if (!this.plan.lease) this.takeLease({ goal: null });
    return this.send({ ...result, fence: this.planFence });
  }

  result(result: GoalResult): this {
    if (!this.goal.lease) this.takeLease();
    return this.send({ ...result, fence: this.fence, attempt: this.goal.attempt });
  }

  baseline(...failing: string[]): this {
    return this.tell({ type: "baselined", run: proofOf("base", this.plan.settings.checks, failing) });
  }

  begin(agent?: string): this {
    if (!this.goal.lease) this.takeLease();
    const [first = "nobody"] = agentsFor(this.plan, this.goal, roleAt(this.goal.step) ?? "owner");
    return this.result({ type: "turnStarted", session: "s", agent: agent ?? first });
  }

  open(agent = "olly", resumed = false, mode: string | null = null): this {
    return this.result({ type: "sessionOpened", session: { agent, id: "own", cwd: "/own" }, resumed, mode });
  }

  call(call: Call): this {
    return this.send({ type: "call", fence: this.fence, session: "s", call });
  }

  end(outcome = ENDED, usage: Usage = UNKNOWN_USAGE): this {
    return this.result({ type: "turnEnded", outcome, usage });
  }

  turn(call: Call, usage?: Usage): this {
    return this.begin().call(call).end(ENDED, usage);
  }

  /** Commits are named c1, c2 and so on. */
  save(changed = true): this {
    const commit = `c${changed ? ++this.commits : this.commits}`;
    return this.result({ type: "saved", snapshot: { commit, tree: "tree" }, changed });
  }

  work(usage?: Usage): this {
    return this.turn(report("done"), usage).save();
  }

  check(failing: string[] = [], more: Partial<Proof> = {}): this {
    const commands = checksOf(this.plan, this.goal).map(({ command }) => command);
    return this.result({ type: "checked", proof: proofOf(this.goal.snapshot?.commit ?? "", commands, failing, more) });
  }

  /** From the owner's turn to the reviewer's approval. */
  finish(): this {
    return this.work().check().turn(review("approve"));
  }

  publish(): this {
    return this.tell({ type: "published", commit: this.plan.tip });
  }

  final(failing: string[] = [], more: Partial<Proof> = {}): this {
    return this.tell({ type: "finished", run: proofOf(this.plan.tip, allChecks(this.plan), failing, more) });
  }

  answer(text: string, goal: string | null = null, accept = false): this {
    return this.send({ type: "answer", goal, text, accept });
  }

  say(delivery: Message["delivery"], text = "Hello."): this {
    return this.send({ type: "say", goal: this.id, text, delivery });
  }

  attach(): this {
    const action = { kind: "claim" as const, told: {}, checkout: "/mine", start: "start", force: false, live: [] };
    return this.send({ type: "attached", goal: this.id, session: "mine", action });
  }
}

/** A plan whose baseline has passed, and whose branch exists. */
export const ready = (given: Given = {}): Drive => new Drive(given).baseline().publish();

/** G1 needs the user: its owner is blocked, and there is no arbiter. */
export function stuck(given: Given = {}): Drive {
  return ready({ ...given, roles: { arbiter: [], ...given.roles } })
    .turn(report("blocked"))
    .save();
}

/** Of three goals that started together, G3 has landed, and G2 and then G1 wait to. */
export function twoInLine(): Drive {
  const started = ready({ goals: apart("A", "B", "C") })
    .takeLease()
    .on("G2")
    .takeLease();
  return started.on("G3").finish().publish().on("G2").finish().on("G1").finish();
}

export const wait = (drive: Drive, waits: Record<string, Wait | null>) => drive.tell({ type: "waiting", waits });
