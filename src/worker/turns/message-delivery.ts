// Gives a running turn the messages that the user sends meanwhile, each once and in order. It serves goals and chats.

import type { AgentSession } from "../../agents/session.ts";

export class MessageDelivery {
  readonly #session: AgentSession;
  readonly #record: (messages: number[]) => Promise<unknown>;
  readonly #interrupt = new AbortController();
  /** Aborts when the agent cannot take a message mid-turn. The turn must then stop, and the next prompt has the rest. */
  readonly interrupted: AbortSignal = this.#interrupt.signal;
  /** Those that the agent has or is being given, whether or not the store says so yet. */
  readonly #sent: Set<number>;
  /** Those in the turn's prompt, until they are known to have arrived. */
  readonly #inPrompt: number[];
  #queue: Promise<unknown> = Promise.resolve();

  /** `record` stores that messages arrived. */
  constructor(session: AgentSession, inPrompt: readonly number[], record: (messages: number[]) => Promise<unknown>) {
    this.#session = session;
    this.#record = record;
    this.#sent = new Set(inPrompt);
    this.#inPrompt = [...inPrompt];
  }

  /** A message that it was given before is not sent again. */
  send(id: number, text: string): void {
    if (this.#sent.has(id)) return;
    this.#sent.add(id);
    this.#enqueue(async () => {
      if (!this.interrupted.aborted && (await this.#session.steer(text)))
        await this.#record([...this.#inPrompt.splice(0), id]);
      else this.#interrupt.abort();
    });
  }

  /** The model is answering, so it has read the messages in its prompt. */
  promptArrived(): void {
    const arrived = this.#inPrompt.splice(0);
    if (arrived.length > 0) this.#enqueue(() => this.#record(arrived));
  }

  /** Resolves once all that arrived is recorded, and rejects if it could not be. */
  async close(): Promise<void> {
    await this.#queue;
  }

  #enqueue(work: () => Promise<unknown>): void {
    this.#queue = this.#queue.then(work);
    this.#queue.catch(() => this.#interrupt.abort());
  }
}
