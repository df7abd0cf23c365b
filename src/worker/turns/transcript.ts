// Stores what is said in a turn as it streams: masked, and in batches about 50 ms apart.

import type { TurnOutcome } from "../../core/turn-outcome.ts";
import { clip } from "../../core/words.ts";
import type { Chunk } from "../../store/transcripts.ts";
import { backlog } from "../../system/backlog.ts";
import type { Masker } from "../../system/secrets/masking.ts";

const BATCH_MS = 50;
const BATCH_CHARACTERS = 1 << 18;
const MESSAGE_CHARACTERS = 8000;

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
  /** One for each kind, since a secret can be cut in two with another kind of chunk in between. */
  readonly #streams = new Map<Chunk["kind"], ReturnType<Masker["stream"]>>();
  #batch: Chunk[] = [];
  #size = 0;
  #timer: NodeJS.Timeout | null = null;
  #written: Promise<void> = Promise.resolve();

  constructor(masker: Masker, speaker: Pick<Chunk, "session" | "role">, append: (batch: Chunk[]) => Promise<void>) {
    this.#masker = masker;
    this.#speaker = speaker;
    this.#append = append;
  }

  add(kind: Chunk["kind"], text: string): void {
    if (kind === "prompt" || kind === "tool") {
      this.#queue(kind, this.#masker.clean(text));
      return;
    }
    const stream = this.#streams.get(kind) ?? this.#masker.stream();
    this.#streams.set(kind, stream);
    this.#queue(kind, stream.push(text));
  }

  /** Resolves once everything is stored, and rejects with the reason if anything was not. */
  async close(): Promise<void> {
    for (const [kind, stream] of this.#streams) this.#queue(kind, stream.end());
    this.#flush();
    await this.#written;
    this.failed.throwIfAborted();
  }

  #queue(kind: Chunk["kind"], text: string): void {
    if (text === "") return;
    const last = this.#batch.at(-1);
    if (last?.kind === kind && this.#streams.has(kind)) last.text += text;
    else this.#batch.push({ kind, text, ...this.#speaker });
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
    this.#written = this.#written.then(() => this.#append(batch)).catch((error: unknown) => this.#failure.abort(error));
    backlog.add(size, this.#written);
  }
}
