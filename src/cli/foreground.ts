// Sees a plan through in this terminal: the live view, the signals, and the exit code.

import { type DriveRole, runPlan } from "../app/plans/run-plan.ts";
import { askedBy, type Context } from "../app/process/context.ts";
import { hostFor } from "../app/process/host.ts";
import { Failure } from "../core/errors.ts";
import { code } from "../core/words.ts";
import { deliverMeanwhile } from "../notify/deliver-from-command.ts";
import type { KeepWaiting } from "../store/database.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { stripControl } from "../system/text.ts";
import type { Host } from "../worker/host.ts";
import { describeNotYetNotified } from "./describe.ts";
import { EXIT_INTERRUPTED } from "./interruptible.ts";
import { LiveView } from "./live.ts";
import { isTerminal, type Printing, progressStream } from "./output.ts";
import { driveAndAsk } from "./questions.ts";

export interface ForegroundOptions extends Printing {
  /** Ask nothing at the start. */
  yes?: boolean;
  /** Only prepare the plan, for a background worker to take. */
  detach?: boolean;
}

/** One for each process. Make it before the store is opened, and give the store its `keepWaiting`. */
export class Foreground {
  readonly #options: ForegroundOptions;
  readonly #asksQuestions: boolean;
  readonly #stop = new AbortController();
  #live: LiveView | null = null;
  #role: DriveRole | null = null;
  #interrupted = false;
  #toldBusy = false;

  constructor(options: ForegroundOptions, { asksQuestions = true } = {}) {
    this.#options = options;
    this.#asksQuestions = asksQuestions;
  }

  /** A worker waits out a frozen writer rather than drop a turn's result. A command that has not begun gives up. */
  readonly keepWaiting: KeepWaiting = (busy) => {
    if (this.#role !== "driving" || this.#interrupted) return false;
    if (!this.#toldBusy) this.#live?.notice(`Waiting for the store. ${busy.message} [${busy.code}]`);
    this.#toldBusy = true;
    return true;
  };

  get interrupted(): boolean {
    return this.#interrupted;
  }

  /** Whether there is someone to ask. */
  get interactive(): boolean {
    return !this.#options.yes && this.#onTerminal;
  }

  get #onTerminal(): boolean {
    return process.stdin.isTTY === true && isTerminal(progressStream(this.#options));
  }

  /** Shows what happens after `revision`, and returns where the plan stands in the end. */
  async drive(context: Context, store: Store, id: string, revision: number): Promise<PlanReading> {
    const live = new LiveView(store, progressStream(this.#options));
    const host = { ...hostFor(context, store, live.notice), confirmRedBase: this.#redBasePrompt(live) };
    this.#live = live;
    const onInterrupt = (): void => this.#interrupt(store, id);
    const onEnd = (): void => this.#end();
    process.on("SIGINT", onInterrupt).on("SIGTERM", onEnd).on("SIGHUP", onEnd);
    live.follow(id, revision);
    const delivery = { context, store, stop: this.#stop.signal, notice: live.notice };
    const finishDelivering = await deliverMeanwhile(delivery, ({ notification }) => (notification.plan ?? id) === id);
    const { detach, json } = this.#options;
    const stop = this.#stop.signal;
    const drive = (): Promise<void> =>
      runPlan(host, id, { stop, onlyPrepare: detach }, (role) => {
        this.#role = role;
        if (role === "following")
          live.notice("Another worker is driving this plan, so this one follows it. Ctrl-C leaves it running.");
      });
    const asking = { host, id, by: askedBy(context, id), live, output: progressStream(this.#options), stop };
    try {
      // A program that asked for JSON learns of a question by the exit code.
      await (this.#asksQuestions && this.#onTerminal && !detach && !json ? driveAndAsk(asking, drive) : drive());
    } finally {
      this.#role = null;
      await live.close();
      const left = await finishDelivering();
      if (left.targets.length > 0) live.notice(describeNotYetNotified(left));
      process.off("SIGINT", onInterrupt).off("SIGTERM", onEnd).off("SIGHUP", onEnd);
    }
    const reading = await store.plans.read(id);
    const cause = reading.plan.phase.kind === "paused" ? reading.plan.phase.cause : null;
    if (cause?.code) throw new Failure(cause.code, cause.message);
    return reading;
  }

  #interrupt(store: Store, id: string): void {
    // Whatever a second Ctrl-C cuts short is recovered like any crash.
    if (this.#interrupted) process.exit(EXIT_INTERRUPTED);
    if (this.#role !== "driving") {
      this.#end();
      return;
    }
    this.#interrupted = true;
    this.#live?.notice("Pausing: stopping the agents and saving their files.");
    store.plans.commit(id, { type: "pause", by: "user" }).catch(() => this.#end());
  }

  /** Leaves the plan stopped and not paused, as for a shutdown. */
  #end(): void {
    this.#interrupted = true;
    this.#stop.abort();
  }

  #redBasePrompt(live: LiveView): Host["confirmRedBase"] {
    const output = progressStream(this.#options);
    if (!this.interactive) return undefined;
    return (checks, signal) =>
      live.suspend(async () => {
        const { confirm } = await import("@clack/prompts");
        const failing = stripControl(checks.map(code).join(", "));
        const message = `Already failing on the base: ${failing}. The plan will be done only once that passes. Go on?`;
        const answer = await confirm({ message, output, signal });
        if (typeof answer === "symbol" && !signal.aborted) this.#interrupted = true; // Ctrl-C
        return answer === true;
      });
  }
}
