// Shows a plan at work, from the store alone: its ledger as plain lines and, on a terminal, its goals below them.

import { createLogUpdate } from "log-update";
import type { Goal, Plan } from "../core/plan.ts";
import { goalStatus } from "../core/status.ts";
import { clip, duration } from "../core/words.ts";
import type { LedgerEntry } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { Bell, watchPlan } from "../store/watch.ts";
import { stripControl } from "../system/text.ts";
import { clockTime, describeEntry, oneLine, paintStatus } from "./describe.ts";
import { type Colors, colorsFor, isTerminal } from "./output.ts";

/** Bookkeeping that `log` has, and that would only be noise here. */
const QUIET = new Set(["lease.taken", "lease.released", "turn.called", "turn.ended", "branch.moved", "plan.halted"]);
const MOST_GOALS = 12;

export class LiveView {
  readonly #store: Store;
  readonly #stream: NodeJS.WriteStream;
  readonly #colors: Colors;
  readonly #panel: ReturnType<typeof createLogUpdate> | null;
  readonly #bell = new Bell();
  #state: "showing" | "suspended" | "closing" = "showing";
  #watching: Promise<void> = Promise.resolve();

  constructor(store: Store, stream: NodeJS.WriteStream) {
    this.#store = store;
    this.#stream = stream;
    this.#colors = colorsFor(stream);
    // The cursor stays visible, since a killed process could not bring it back.
    this.#panel = isTerminal(stream) ? createLogUpdate(stream, { showCursor: true }) : null;
  }

  readonly notice = (text: string): void => this.#line(stripControl(text));

  /** Shows all that happens after that revision, until `close`. */
  follow(id: string, revision: number): void {
    this.#watching = this.#watch(id, revision).catch(() => {}); // a store that fails is the worker's to report
  }

  /** Leaves the terminal to `work`, such as a prompt. */
  async suspend<T>(work: () => Promise<T>): Promise<T> {
    this.#state = "suspended";
    this.#panel?.clear();
    try {
      return await work();
    } finally {
      this.#state = "showing";
    }
  }

  async close(): Promise<void> {
    this.#state = "closing";
    this.#bell.ring();
    await this.#watching;
    this.#panel?.clear();
  }

  async #watch(id: string, from: number): Promise<void> {
    let shown = from;
    let last = false;
    for await (const { plan, revision } of watchPlan(this.#store.plans, id, this.#bell)) {
      if (this.#state === "suspended") continue;
      for await (const entry of this.#store.ledger.entries(id, shown, revision)) this.#entry(entry);
      shown = revision;
      if (last) return;
      // One more reading, since this one may be from before the last commit.
      last = this.#state === "closing";
      if (last) this.#bell.ring();
      else if (this.#panel) this.#panel(await this.#goals(plan));
    }
  }

  #entry(entry: LedgerEntry): void {
    if (QUIET.has(entry.kind)) return;
    const headline = entry.kind === "question.asked" || entry.kind === "goal.disputed";
    const text = headline ? (entry.text.split("\n")[0] ?? "") : clip(entry.text, 1500);
    this.#line(describeEntry({ ...entry, text }, clockTime(entry.at), this.#colors));
  }

  #line(text: string): void {
    this.#panel?.clear();
    this.#stream.write(`${text}\n`);
  }

  async #goals(plan: Plan): Promise<string> {
    const room = Math.max(1, Math.min(MOST_GOALS, (this.#stream.rows || 24) - 4));
    const rank = ({ step }: Goal): number => (step.kind === "done" ? 2 : step.kind === "pending" ? 1 : 0);
    const chosen = new Set(plan.goals.toSorted((a, b) => rank(a) - rank(b)).slice(0, room));
    const rows = await Promise.all(plan.goals.filter((goal) => chosen.has(goal)).map((goal) => this.#goal(plan, goal)));
    const done = plan.goals.filter(({ step }) => step.kind === "done").length;
    const doing =
      plan.red === null ? "setting up and checking the base" : done === plan.goals.length ? "the final run" : "";
    const footer = [`${done} of ${plan.goals.length} done`, doing].filter(Boolean).join(" · ");
    return ["", ...rows, this.#colors.dim(footer)].join("\n");
  }

  async #goal(plan: Plan, goal: Goal): Promise<string> {
    const status = goalStatus(plan, goal);
    const until = goal.lease ? Date.now() : goal.stepSince;
    const elapsed = goal.startedAt === null ? "" : duration(Math.max(1000, until - goal.startedAt));
    const lead = `${goal.id.padEnd(4)}${status.replace("_", " ").padEnd(12)}`;
    const rest = `${elapsed.padStart(8)}  ${oneLine(goal.title).slice(0, 40)}`;
    const room = Math.max(0, (this.#stream.columns || 80) - lead.length - rest.length - 3);
    const activity = (await this.#activity(plan, goal)).slice(0, room);
    return `${paintStatus(this.#colors, status, lead)}${rest}  ${this.#colors.dim(activity)}`;
  }

  /** The agent's last tool call, or the last line that it said. */
  async #activity(plan: Plan, { id, turn }: Goal): Promise<string> {
    if (!turn) return "";
    const recent = await this.#store.transcripts.tail(plan.id, id, 20);
    const said = recent.filter(
      ({ session, at, kind }) =>
        session === turn.session && at >= turn.startedAt && (kind === "tool" || kind === "text"),
    );
    const sinceTool = said.slice(said.findLastIndex(({ kind }) => kind === "tool") + 1);
    const text =
      sinceTool
        .map((chunk) => chunk.text)
        .join("")
        .trim() ||
      (said.findLast(({ kind }) => kind === "tool")?.text ?? "");
    return `${turn.agent}: ${oneLine(text.slice(text.lastIndexOf("\n") + 1)) || "…"}`;
  }
}
