// Finds many values in a text in one pass, so that the time hardly depends on how many there are.

export interface Span {
  start: number;
  end: number;
}

/** Gives every place in `text` that holds one of the values, overlapping ones too, in no set order. */
export type Search = (text: string) => Span[];

/** A value is looked for only where the text has the hash of its first characters: this many, at most. */
const LONGEST_PREFIX = 8;
const FILTER_BITS = 18;

/** No value may be empty. */
export function searchFor(values: readonly string[]): Search {
  if (values.length === 0) return () => [];
  const prefix = values.reduce((least, { length }) => Math.min(least, length), LONGEST_PREFIX);
  // Each step shifts the hash so far that a character has left its 32 bits after `prefix` steps.
  const factor = (2 ** Math.ceil(32 / prefix)) | 0;
  const wanted = new Set(values);
  const lengthsByHash = new Map<number, Set<number>>();
  /** Rules out most places faster than the map can. */
  const filter = new Uint8Array(1 << FILTER_BITS);
  for (const value of wanted) {
    let hash = 0;
    for (let at = 0; at < prefix; at++) hash = Math.imul(hash, factor) ^ value.charCodeAt(at);
    lengthsByHash.set(hash, (lengthsByHash.get(hash) ?? new Set<number>()).add(value.length));
    filter[slotOf(hash)] = 1;
  }
  return (text) => {
    const spans: Span[] = [];
    for (let at = 0, hash = 0; at < text.length; at++) {
      hash = Math.imul(hash, factor) ^ text.charCodeAt(at);
      if (filter[slotOf(hash)] === 0) continue;
      const start = at + 1 - prefix;
      for (const length of lengthsByHash.get(hash) ?? []) {
        const end = start + length;
        if (start >= 0 && end <= text.length && wanted.has(text.slice(start, end))) spans.push({ start, end });
      }
    }
    return spans;
  };
}

/** Multiplicative hashing, which spreads similar numbers over the whole filter. */
function slotOf(hash: number): number {
  return Math.imul(hash, 0x9e3779b1) >>> (32 - FILTER_BITS);
}
