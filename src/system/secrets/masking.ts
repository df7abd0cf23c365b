// Masks secrets in text before it is stored or shown.

import { ControlStripper, stripControl } from "../text.ts";
import { type Search, type Span, searchFor } from "./search.ts";

const MASK = "[secret]";

export interface Masker {
  /** Strips control codes, then replaces each secret with `[secret]`. */
  clean(text: string): string;
  stream(): MaskedStream;
}

export function createMasker(secrets: string[]): Masker {
  const values = asPrinted(secrets);
  const search = searchFor(values);
  return { clean: (text) => maskFound(text, search), stream: () => new MaskedStream(values, search) };
}

/** `clean` for a text that arrives in chunks, however it is cut. Holds back only what may be a secret's start. */
export class MaskedStream {
  readonly #values: string[];
  readonly #search: Search;
  readonly #stripper = new ControlStripper();
  #held = "";
  /** How much of `#held` is part of a secret whose mask has been written. */
  #masked = 0;

  constructor(values: string[], search: Search) {
    this.#values = values;
    this.#search = search;
  }

  /** True only if nothing so far bears on the next chunk, so that a new stream could take this one's place. */
  get isSettled(): boolean {
    return this.#held === "" && !this.#stripper.endsInSequence;
  }

  push(chunk: string): string {
    const text = this.#held + this.#stripper.push(chunk);
    const until = this.#values.reduce((first, value) => Math.min(first, possibleStart(text, value)), text.length);
    return this.#release(text, until);
  }

  end(): string {
    return this.#release(this.#held, this.#held.length);
  }

  #release(text: string, until: number): string {
    const spans = this.#search(text).filter(({ start }) => start < until);
    const released = mask(text.slice(0, until), spans, this.#masked);
    this.#masked = spans.reduce((most, { end }) => Math.max(most, end), Math.max(this.#masked, until)) - until;
    this.#held = text.slice(until);
    return released;
  }
}

/** Secrets as they would appear in stripped text. */
export function asPrinted(secrets: string[]): string[] {
  return [...new Set(secrets.map(stripControl))].filter((secret) => secret !== "");
}

/** Strips control codes, then replaces all that `search` finds with `[secret]`. */
export function maskFound(text: string, search: Search): string {
  const plain = stripControl(text);
  return mask(plain, search(plain));
}

/** The first place from which the rest of `text` is an unfinished `value`, or the end of `text`. */
function possibleStart(text: string, value: string): number {
  const first = value.charAt(0);
  let at = text.indexOf(first, text.length - value.length + 1);
  while (at >= 0 && !value.startsWith(text.slice(at))) at = text.indexOf(first, at + 1);
  return at < 0 ? text.length : at;
}

/** Spans that overlap share one mask, so no part of either shows. Text before `from` is already masked. */
function mask(text: string, spans: Span[], from = 0): string {
  let result = "";
  let done = from;
  for (const { start, end } of spans.toSorted((a, b) => a.start - b.start)) {
    if (start >= done) result += text.slice(done, start) + MASK;
    done = Math.max(done, end);
  }
  return result + text.slice(done);
}
