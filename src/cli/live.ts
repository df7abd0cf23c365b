// Shows a plan at work, from the store alone: its ledger as plain lines and, on a terminal, its goals below them.

import { createLogUpdate } from "log-update";
import { isShownIn } from "../core/events.ts";
import type { Plan } from "../core/plan/state.ts";
import { clip } from "../core/words.ts";
import type { LedgerEntry } from "../store/ledger.ts";
import type { Store } from "../store/store.ts";
import { Wakeup, watchPlan } from "../store/watch.ts";
import { stripControl } from "../system/text.ts";
import { clockTime, describeEntry } from "./describe.ts";
import { describePanel } from "./live-panel.ts";
import { type Colors, colorsFor, isTerminal } from "./output.ts";

export class LiveView {
  readonly #store: Store;
  readonly #stream: NodeJS.WriteStream;
  readonly #colors: Colors;
  readonly #panel: ReturnType<typeof createLogUpdate> | null;
  readonly #wakeup = new Wakeup();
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
    this.#wakeup.wake();
    await this.#watching;
    this.#panel?.clear();
  }

  async #watch(id: string, from: number): Promise<void> {
    let shown = from;
    let last = false;
    for await (const { plan, revision } of watchPlan(this.#store.plans, id, this.#wakeup)) {
      if (this.#state === "suspended") continue;
      for await (const entry of this.#store.ledger.entries(id, shown, revision)) this.#entry(entry);
      shown = revision;
      if (last) return;
      // One more reading, since this one may be from before the last commit.
      last = this.#state === "closing";
      if (last) this.#wakeup.wake();
      else await this.#draw(plan);
    }
  }

  async #draw(plan: Plan): Promise<void> {
    if (!this.#panel) return;
    const text = await describePanel(this.#store, this.#stream, plan);
    // A prompt may have taken the terminal meanwhile.
    if (this.#state === "showing") this.#panel(text);
  }

  #entry(entry: LedgerEntry): void {
    if (!isShownIn("terminal", entry)) return;
    const headline = entry.kind === "question.asked" || entry.kind === "goal.disputed";
    const text = headline
      ? (entry.text.split("\n")[0] ?? "").replace(/( The last time)?:$/, (_, dropped) => (dropped ? "" : "."))
      : clip(entry.text, 1500);
    this.#line(describeEntry({ ...entry, text }, clockTime(entry.at), this.#colors));
  }

  #line(text: string): void {
    this.#panel?.clear();
    this.#stream.write(`${text}\n`);
  }
}
