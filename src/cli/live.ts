// Shows a plan at work, from the store alone: its ledger as plain lines and, on a terminal, its goals below them.

import { isShownIn } from "../core/events.ts";
import { clip } from "../core/words.ts";
import type { LedgerEntry } from "../store/ledger.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { Wakeup, watchPlan } from "../store/watch.ts";
import { stripControl } from "../system/text.ts";
import { clockTime, describeEntry } from "./describe.ts";
import { describePanel } from "./live-panel.ts";
import { type Colors, colorsFor, isTerminal, writeWrapped } from "./output.ts";
import { createPanel, type Panel } from "./panel.ts";

export class LiveView {
  readonly #store: Store;
  readonly #stream: NodeJS.WriteStream;
  readonly #colors: Colors;
  readonly #panel: Panel | null;
  readonly #wakeup = new Wakeup();
  #state: "showing" | "suspended" | "closing" = "showing";
  #watching: Promise<void> = Promise.resolve();
  #prompts: Promise<unknown> = Promise.resolve();
  /** Lines that came while a prompt had the terminal. */
  readonly #held: string[] = [];
  #id: string | null = null;
  #shown = 0;

  constructor(store: Store, stream: NodeJS.WriteStream) {
    this.#store = store;
    this.#stream = stream;
    this.#colors = colorsFor(stream);
    this.#panel = isTerminal(stream) ? createPanel(stream) : null;
  }

  readonly notice = (text: string): void => this.#line(stripControl(text));

  /** Shows all that happens after that revision, until `close`. */
  follow(id: string, revision: number): void {
    this.#id = id;
    this.#shown = revision;
    this.#watching = this.#watch(id).catch(() => {}); // a store that fails is the worker's to report
  }

  /** Leaves the terminal to `work`, such as a prompt, once all that has happened is shown. Callers take turns. */
  suspend<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#prompts.then(async () => {
      await this.#showLedger();
      this.#state = "suspended";
      this.#panel?.clear();
      try {
        return await work();
      } finally {
        this.#state = "showing";
        for (const text of this.#held.splice(0)) this.#line(text);
      }
    });
    this.#prompts = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    this.#state = "closing";
    this.#wakeup.wake();
    await this.#watching;
    this.#panel?.clear();
  }

  async #watch(id: string): Promise<void> {
    let last = false;
    for await (const reading of watchPlan(this.#store.plans, id, this.#wakeup)) {
      if (this.#state === "suspended") continue;
      await this.#showThrough(id, reading.revision);
      if (last) return;
      // One more reading, since this one may be from before the last commit.
      last = this.#state === "closing";
      if (last) this.#wakeup.wake();
      else await this.#draw(reading);
    }
  }

  async #showLedger(): Promise<void> {
    if (this.#id !== null) await this.#showThrough(this.#id, (await this.#store.plans.read(this.#id)).revision);
  }

  async #showThrough(id: string, revision: number): Promise<void> {
    const from = this.#shown;
    this.#shown = Math.max(from, revision);
    for await (const entry of this.#store.ledger.entries(id, from, revision)) this.#entry(entry);
  }

  async #draw(reading: PlanReading): Promise<void> {
    if (!this.#panel) return;
    const text = await describePanel(this.#store, this.#stream, reading.plan, await this.#store.runs.running(reading));
    // A prompt may have taken the terminal meanwhile.
    if (this.#state === "showing") this.#panel.draw(text);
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
    if (this.#state === "suspended") {
      this.#held.push(text);
      return;
    }
    this.#panel?.clear();
    writeWrapped(this.#stream, `${text}\n`);
  }
}
