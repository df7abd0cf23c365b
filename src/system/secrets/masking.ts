// Masks secrets in text before it is stored or shown.

import { createControlStripper, stripControl } from "../text.ts";
import { type Search, type Span, searchFor } from "./search.ts";

const MASK = "[secret]";

export interface Masker {
  /** Strips control codes, then replaces each secret with `[secret]`. */
  clean(text: string): string;
  /** `clean` for a text that arrives in chunks, however it is cut. Holds back only what may be a secret's start. */
  stream(): { push(chunk: string): string; end(): string };
}

export function createMasker(secrets: string[]): Masker {
  const values = asPrinted(secrets);
  const spansIn = searchFor(values);
  return {
    clean: (text) => maskFound(text, spansIn),
    stream(): ReturnType<Masker["stream"]> {
      const strip = createControlStripper();
      let held = "";
      /** How much of `held` is part of a secret whose mask has been written. */
      let masked = 0;
      const release = (text: string, until: number): string => {
        const spans = spansIn(text).filter(({ start }) => start < until);
        const released = mask(text.slice(0, until), spans, masked);
        masked = spans.reduce((most, { end }) => Math.max(most, end), Math.max(masked, until)) - until;
        held = text.slice(until);
        return released;
      };
      return {
        push(chunk: string): string {
          const text = held + strip(chunk);
          const until = values.reduce((first, value) => Math.min(first, possibleStart(text, value)), text.length);
          return release(text, until);
        },
        end: () => release(held, held.length),
      };
    },
  };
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
