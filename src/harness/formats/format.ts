// How one entry of ours is put into a file of the user's and taken out again, leaving every other byte as it was.

import * as z from "zod";

export const ENTRY = z.object({
  format: z.enum(["json", "toml", "yaml", "markdown"]),
  /** The keys that lead to it. */
  at: z.array(z.string()),
  value: z.unknown(),
  /** Set for an item of the list at `at`: text by which the item is still known after the user has edited it. */
  item: z.string().optional(),
});

/** What it takes to give the file back exactly. */
export const TRACE = z.object({
  /** The text that was put in. */
  text: z.string().optional(),
  /** Objects and lists that the entry went into: null if we made one, and otherwise the blank that it held. */
  containers: z.array(z.object({ at: z.array(z.string()), was: z.string().nullable() })).optional(),
});

export type Entry = z.infer<typeof ENTRY>;
export type Trace = z.infer<typeof TRACE>;

export interface Format {
  /** What a new file starts as. */
  seed: string;
  /** The value at those keys, or undefined. Throws if the text does not parse, or has no room for them. */
  read(text: string, at: string[]): unknown;
  insert(text: string, entry: Entry): { text: string; trace: Trace };
  /** The entry is there, with its value. */
  remove(text: string, entry: Entry, trace: Trace): string;
  /** Gives it another value. Without this, it is removed and inserted. */
  replace?(text: string, entry: Entry, value: unknown, trace: Trace): { text: string; trace: Trace };
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? "\n";
}

/** Adds `block` at the end, after a blank line. */
export function append(text: string, block: string): { text: string; trace: Trace } {
  const gap = text === "" ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const added = `${gap}${block}`.replaceAll("\n", lineEndOf(text));
  return { text: text + added, trace: { text: added } };
}

/** Null if the text that was put in is not there any more. */
export function cut(text: string, { text: added }: Trace): string | null {
  const at = added ? text.lastIndexOf(added) : -1;
  if (!added || at < 0) return null;
  const [before, after] = [text.slice(0, at), text.slice(at + added.length)];
  // What the user has added since must not be joined to a last line that had no end.
  const joins = before !== "" && after !== "" && !before.endsWith("\n") && added.endsWith("\n");
  return before + (joins ? lineEndOf(text) : "") + after;
}

export function valueAt(root: unknown, at: string[]): unknown {
  let value = root;
  for (const [depth, key] of at.entries()) {
    if (value === undefined || value === null) return undefined;
    if (typeof value !== "object" || Array.isArray(value)) {
      throw new Error(`${depth === 0 ? "It" : `Its "${at.slice(0, depth).join(".")}"`} is not an object`);
    }
    value = Object.hasOwn(value, key) ? Reflect.get(value, key) : undefined;
  }
  return value;
}

/** For comparing values as data: a harness that writes its settings back may put their keys in any order. */
export function canonical(value: unknown): string {
  const sorted = (_key: string, inner: unknown): unknown =>
    typeof inner === "object" && inner !== null && !Array.isArray(inner)
      ? Object.fromEntries(Object.entries(inner).sort(([a], [b]) => (a < b ? -1 : 1)))
      : typeof inner === "bigint"
        ? String(inner)
        : inner;
  return JSON.stringify(value, sorted) ?? "";
}

export function sameValue(one: unknown, other: unknown): boolean {
  return canonical(one) === canonical(other);
}
