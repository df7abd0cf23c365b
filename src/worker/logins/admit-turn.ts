// Asks whether a turn may start on its login, and records what the turn showed of that login: a limit, say.

import { setTimeout as sleep } from "node:timers/promises";
import type { Agent } from "../../agents/catalog.ts";
import { loginOf } from "../../agents/login.ts";
import type { Refusal } from "../../agents/presets/preset.ts";
import type { AgentEvent, AgentSession } from "../../agents/session.ts";
import type { TurnOptions, TurnResult } from "../../agents/turn.ts";
import { UsageCounter } from "../../agents/usage-counter.ts";
import type { LoginSignal, TurnSignal } from "../../core/capacity/login.ts";
import type { TurnOutcome } from "../../core/turn-outcome.ts";
import { type AgentContext, admissionTermsFor, refreshUsage } from "./choose-agent.ts";

/** How long a refusal may take to come, before a login that was not refused lately is taken to work. */
const REFUSAL_MS = { preset: 20_000, other: 500 };

/** Waits while another turn is trying the login. Null if no turn may start on it. The caller closes the result. */
export async function admitTurn(
  context: AgentContext,
  agent: Agent,
  reserve: number,
  signal: AbortSignal,
): Promise<AdmittedTurn | null> {
  const { id } = loginOf(agent, context.env);
  for (;;) {
    const { admission, now } = await context.store.logins.admit(
      id,
      context.holder,
      admissionTermsFor(context, agent, reserve),
    );
    if (admission.kind === "go") return new AdmittedTurn(context, agent, now);
    if (admission.kind === "try") return new AdmittedTurn(context, agent, now, admission);
    if (admission.kind !== "busy") return null;
    await sleep(50, undefined, { signal });
  }
}

/** An agent reports its provider's errors as text, so text alone does not show that the model answered. */
export function showsModelAnswered({ kind }: AgentEvent): boolean {
  return kind !== "text";
}

/** This turn finds out whether the login works, while others wait. `refused`: the vendor refused the turn before. */
interface Trying {
  refused: boolean;
}

/** A turn that may start. A caller that needs no admission, such as a test of an agent, makes one directly. */
export class AdmittedTurn {
  readonly #context: AgentContext;
  readonly #agent: Agent;
  readonly #login: string;
  readonly #startedAt: number;
  #trying: Trying | null;
  #refused: Refusal | null = null;
  #recorded: Promise<void> = Promise.resolve();

  constructor(context: AgentContext, agent: Agent, startedAt: number = Date.now(), trying: Trying | null = null) {
    this.#context = context;
    this.#agent = agent;
    this.#login = loginOf(agent, context.env).id;
    this.#startedAt = startedAt;
    this.#trying = trying;
  }

  /** When it resolves, every process knows what the turn showed of the login. */
  async prompt(session: AgentSession, text: string, options: TurnOptions): Promise<TurnResult> {
    const alive = (): void => {
      if (!this.#trying) return;
      this.#recordOfTurn({ kind: "alive" });
      this.#endTry();
    };
    const aliveTimer = this.#trying?.refused
      ? undefined
      : setTimeout(alive, REFUSAL_MS[this.#agent.preset ? "preset" : "other"]);
    const counter = new UsageCounter(session);
    const onOverage = new AbortController();
    let worked = false;
    const answered = await session.prompt(text, {
      ...options,
      signal: AbortSignal.any([options.signal, onOverage.signal]),
      onEvent: (event) => {
        worked ||= showsModelAnswered(event);
        if (worked) alive();
        options.onEvent(event);
      },
      onUsage: (report) => {
        if ("tokens" in report) return counter.add(report);
        if (onOverage.signal.aborted) return;
        this.#refused = report.refused;
        if (report.refused?.overage && !this.#context.budget.overage) onOverage.abort();
        if (report.windows.length > 0) this.#record({ kind: "usage", windows: report.windows, asked: false });
      },
    });
    clearTimeout(aliveTimer);
    const limited = onOverage.signal.aborted && this.#stoppedForOverage();
    await this.report(limited ? { outcome: limited } : answered, options.signal);
    // A turn that got to its end stands. The limit holds up the next.
    const outcome = limited && answered.outcome.kind !== "ended" ? limited : answered.outcome;
    return { outcome, usage: counter.mend(answered.usage, worked) };
  }

  #stoppedForOverage(): TurnOutcome {
    const message = `The agent "${this.#agent.name}" has reached a usage limit, and was stopped from going on with paid overage. budget.overage allows that.`;
    return { kind: "failed", reason: "limited", message };
  }

  /** For a turn that ended, or a session that did not open. */
  async report({ outcome }: Omit<TurnResult, "usage">, signal: AbortSignal): Promise<void> {
    const { reason, fix } = outcome.kind === "failed" ? outcome : {};
    if (outcome.kind === "ended") this.#recordOfTurn({ kind: "finished" });
    else if (reason === "signed_out")
      this.#recordOfTurn({ kind: reason, stamp: loginOf(this.#agent, this.#context.env).stamp(), fix });
    else if (reason === "limited") await this.#limited(signal);
    else if (reason === "overloaded") this.#recordOfTurn({ kind: "overloaded" });
    await this.close();
  }

  close(): Promise<void> {
    this.#endTry();
    return this.#recorded;
  }

  async #limited(signal: AbortSignal): Promise<void> {
    const limit = { kind: "limited", until: null, window: null, ...this.#refused } as const;
    this.#recordOfTurn(limit);
    if (limit.until !== null || !this.#agent.preset?.usageQuery) return;
    // The limit is stored first, since asking when it ends takes a while.
    await refreshUsage(this.#context, this.#agent, 0, signal);
    this.#recordOfTurn(limit);
  }

  #recordOfTurn(signal: TurnSignal): void {
    this.#record({ ...signal, startedAt: this.#startedAt, luck: Math.random() });
  }

  #record(signal: LoginSignal): void {
    this.#enqueue(() => this.#context.store.logins.record(this.#login, signal));
  }

  #endTry(): void {
    if (this.#trying) this.#enqueue(() => this.#context.store.logins.endTry(this.#login, this.#context.holder));
    this.#trying = null;
  }

  #enqueue(write: () => Promise<void>): void {
    this.#recorded = this.#recorded.then(write);
    this.#recorded.catch(() => {}); // `close` reports it
  }
}
