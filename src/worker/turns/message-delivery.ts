// Brings a running turn what happens to its goal meanwhile: the user's steers, and the word to stop.

import type { AgentSession } from "../../agents/session.ts";
import { goalsAndPlanning } from "../../core/plan/find-goals.ts";
import type { Goal, Message } from "../../core/plan/state.ts";
import { midTurnMessagesFor } from "../../core/steering/messages.ts";
import type { GoalTask } from "../context.ts";
import { steerPrompt } from "../prompts/render.ts";

export class MessageDelivery {
  readonly #session: AgentSession;
  readonly #record: (messages: number[]) => Promise<unknown>;
  readonly #stop = new AbortController();
  readonly #unwatch: () => void;
  readonly #taken = new Set<number>();
  readonly #carried: number[];
  #errands: Promise<unknown> = Promise.resolve();

  /** `goal` is as it stood when its turn started. `record` stores that messages arrived. */
  constructor(task: GoalTask, goal: Goal, session: AgentSession, record: (messages: number[]) => Promise<unknown>) {
    this.#session = session;
    this.#record = record;
    this.#carried = [...(goal.turn?.carries ?? [])];
    this.#unwatch = task.watch(({ plan }) => {
      const now = goalsAndPlanning(plan).find(({ id }) => id === goal.id);
      if (!now?.turn || now.attempt !== goal.attempt) return;
      if (now.turn.stop) this.#stop.abort();
      for (const message of midTurnMessagesFor(now).filter(({ id }) => !this.#taken.has(id))) {
        this.#taken.add(message.id);
        this.#then(() => this.#steer(message));
      }
    });
  }

  /** Aborts when the turn must be interrupted. */
  get stop(): AbortSignal {
    return this.#stop.signal;
  }

  /** The model is answering, so it has read the messages in its prompt. */
  promptArrived(): void {
    const carried = this.#carried.splice(0);
    if (carried.length > 0) this.#then(() => this.#record(carried));
  }

  async close(): Promise<void> {
    this.#unwatch();
    await this.#errands;
  }

  /** Where the agent cannot take it, the turn is interrupted, and the next one carries this and all later messages. */
  async #steer({ id, text }: Message): Promise<void> {
    if (this.stop.aborted) return;
    if (await this.#session.steer(steerPrompt(text))) await this.#record([...this.#carried.splice(0), id]);
    else this.#stop.abort();
  }

  #then(errand: () => Promise<unknown>): void {
    this.#errands = this.#errands.then(errand);
    this.#errands.catch(() => this.#stop.abort()); // `close` reports it
  }
}
