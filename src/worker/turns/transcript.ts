// Stores what is said in a turn as it streams: masked, and in batches about 50 ms apart.

import type { TurnOutcome } from "../../core/turn-outcome.ts";
import { clip } from "../../core/words.ts";
import type { Chunk } from "../../store/transcripts.ts";
import { backlog } from "../../system/backlog.ts";
import type { MaskedStream, Masker } from "../../system/secrets/masking.ts";

const BATCH_MS = 50;
const BATCH_CHARACTERS = 1 << 18;
const MESSAGE_CHARACTERS = 8000;
const REF_CHARACTERS = 200;
/** These kinds come in pieces. */
const STREAMED: Chunk["kind"][] = ["text", "thought", "output"];

type Source = Pick<Chunk, "kind" | "ref">;

/** An outcome as it may be stored or shown. A failure's message can quote anything that the agent printed. */
export function maskOutcome(masker: Masker, outcome: TurnOutcome): TurnOutcome {
  return outcome.kind === "failed"
    ? { ...outcome, message: clip(masker.clean(outcome.message), MESSAGE_CHARACTERS) }
    : outcome;
}

export class Transcript {
  readonly #masker: Masker;
  readonly #append: (batch: Chunk[]) => Promise<void>;
  readonly #speaker: Pick<Chunk, "session" | "role">;
  readonly #failure = new AbortController();
  /** Aborts when a batch is refused. The turn must then stop. */
  readonly failed: AbortSignal = this.#failure.signal;
  /**
   * One for each kind and each tool call, since a secret can be cut in two with others' chunks in between. A turn can
   * have any number of calls, so only the streams that are not settled are kept.
   */
  readonly #streams = new Map<string, { source: Source; masked: MaskedStream }>();
  #batch: Chunk[] = [];
  #size = 0;
  #timer: NodeJS.Timeout | null = null;
  #written: Promise<void> = Promise.resolve();

  constructor(masker: Masker, speaker: Pick<Chunk, "session" | "role">, append: (batch: Chunk[]) => Promise<void>) {
    this.#masker = masker;
    this.#speaker = speaker;
    this.#append = append;
  }

  add(kind: Chunk["kind"], text: string, ref?: string): void {
    // A tool call's id is the agent's text too.
    const source = { kind, ref: ref && this.#masker.clean(ref).slice(-REF_CHARACTERS) };
    if (!STREAMED.includes(kind)) {
      this.#queue(source, this.#masker.clean(text));
      return;
    }
    const name = `${kind} ${source.ref}`;
    const stream = this.#streams.get(name) ?? { source, masked: this.#masker.stream() };
    this.#queue(source, stream.masked.push(text));
    if (stream.masked.isSettled) this.#streams.delete(name);
    else this.#streams.set(name, stream);
  }

  /** Keeps this place for a message of the user's, ahead of any reply to it. It is stored only if it is `taken`. */
  addMessage(id: number, text: string, taken: Promise<boolean>): void {
    this.#flush();
    const message: Chunk = { kind: "message", ref: String(id), text: this.#masker.clean(text), ...this.#speaker };
    this.#write(async () => {
      if (await taken) await this.#append([message]);
    });
  }

  /** Resolves once everything is stored, and rejects with the reason if anything was not. */
  async close(): Promise<void> {
    for (const { source, masked } of this.#streams.values()) this.#queue(source, masked.end());
    this.#flush();
    await this.#written;
    this.failed.throwIfAborted();
  }

  #queue({ kind, ref }: Source, text: string): void {
    if (text === "") return;
    const last = this.#batch.at(-1);
    if (last?.kind === kind && last.ref === ref && STREAMED.includes(kind)) last.text += text;
    else this.#batch.push({ kind, text, ref, ...this.#speaker });
    this.#size += text.length;
    if (this.#size >= BATCH_CHARACTERS) this.#flush();
    else this.#timer ??= setTimeout(() => this.#flush(), BATCH_MS);
  }

  #flush(): void {
    const [batch, size] = [this.#batch, this.#size];
    if (this.#timer) clearTimeout(this.#timer);
    this.#timer = null;
    this.#batch = [];
    this.#size = 0;
    if (batch.length === 0 || this.failed.aborted) return;
    this.#write(() => this.#append(batch));
    backlog.add(size, this.#written);
  }

  #write(work: () => Promise<void>): void {
    this.#written = this.#written.then(work).catch((error: unknown) => this.#failure.abort(error));
  }
}
