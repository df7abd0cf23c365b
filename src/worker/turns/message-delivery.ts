// Gives a running turn the messages that the user sends meanwhile, each once and in order. It serves goals and chats.

import type { AgentSession } from "../../agents/session.ts";
import type { Message } from "../../core/plan/state.ts";
import type { Transcript } from "./transcript.ts";

type Said = Pick<Message, "id" | "text">;

export class MessageDelivery {
  readonly #session: AgentSession;
  readonly #transcript: Transcript;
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
  constructor(
    session: AgentSession,
    transcript: Transcript,
    inPrompt: readonly Said[],
    record: (messages: number[]) => Promise<unknown>,
  ) {
    this.#session = session;
    this.#transcript = transcript;
    this.#record = record;
    this.#inPrompt = inPrompt.map(({ id }) => id);
    this.#sent = new Set(this.#inPrompt);
    for (const { id, text } of inPrompt) transcript.add("message", text, String(id));
  }

  /** The agent is given `prompt`. A message that it was given before is not sent again. */
  send({ id, text }: Said, prompt: string = text): void {
    if (this.#sent.has(id)) return;
    this.#sent.add(id);
    this.#enqueue(async () => {
      if (this.interrupted.aborted) return;
      const taken = this.#session.steer(prompt);
      this.#transcript.addMessage(id, text, taken);
      if (await taken) await this.#record([...this.#inPrompt.splice(0), id]);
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
