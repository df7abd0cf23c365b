// Compares the guarded parts of a manifest, and puts them back while keeping its dependencies and all else.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as toml from "smol-toml";
import { type Context, readBoth } from "./context.ts";
import { GUARDED_PARTS, type Part, type Table, valueAt } from "./manifest-parts.ts";
import { type Change, type GuardedFile, wholeFile } from "./tree.ts";

interface Format {
  parse(text: string): unknown;
  stringify(table: Table): string;
}

const JSON_FORMAT: Format = {
  parse: (text) => JSON.parse(text),
  stringify: (table) => `${JSON.stringify(table, null, 2)}\n`,
};

/** Whole numbers are read as bigints, so that `1` and `1.0` are written back as they were. */
const TOML_FORMAT: Format = {
  parse: (text) => toml.parse(text, { integersAsBigInt: true }),
  stringify: (table) => toml.stringify(table, { numbersAsFloat: true }),
};

/** Each section is kept as its text, without comments and blank lines. */
const INI_FORMAT: Format = {
  parse(text: string): Table {
    const sections = text.replace(/\r|^\s*[#;].*/gm, "").matchAll(/^\[(.+)\].*((?:\n(?!\[).*)*)/gm);
    return Object.fromEntries([...sections].map(([, name, body = ""]) => [name, body.replace(/\s*\n/g, "\n").trim()]));
  },
  stringify: (table) =>
    Object.entries(table)
      .map(([name, body]) => `[${name}]\n${body}\n`)
      .join("\n"),
};

export const FORMATS: Record<string, Format> = { ".json": JSON_FORMAT, ".toml": TOML_FORMAT, ".cfg": INI_FORMAT };
const MOST_NAMED = 3;

export async function guardManifest(change: Change, context: Context): Promise<GuardedFile | null> {
  const { path, kind } = change;
  const [format, guardedParts] = [FORMATS[posix.extname(path)], GUARDED_PARTS.get(posix.basename(path))];
  if (!format || !guardedParts || path.includes("node_modules/")) return null;
  const [before, after] = (await readBoth(change, context)).map((text) => readTable(text, format));
  if (kind === "deleted" && !before) return null;
  // A new file that does not parse is more likely a fixture or a template than a manifest.
  if (!after) return kind === "added" ? null : wholeFile(path, "a manifest no longer parses");
  if (!before) return wholeFile(path, "a manifest that did not parse was changed");

  const changed = guardedParts({ path, before, after }, context).filter(
    (part) => !isDeepStrictEqual(valueAt(before, part), valueAt(after, part)),
  );
  if (changed.length === 0) return null;
  if (kind === "deleted") return wholeFile(path, "a manifest with scripts or test settings was deleted");
  for (const part of changed) put(after, part, valueAt(before, part));
  return { path, why: describe(changed), restore: { kind: "content", text: format.stringify(after) } };
}

export function readTable(text: string, format: Format): Table | null {
  try {
    const value = text.trim() === "" ? {} : format.parse(text.trimStart());
    return isTable(value) ? value : null;
  } catch {
    return null;
  }
}

export function isTable(value: unknown): value is Table {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function put(table: Table, [key = "", ...rest]: Part, value: unknown): void {
  if (rest.length > 0) {
    const inner = valueAt(table, [key]);
    table[key] = isTable(inner) ? inner : {};
    put(table[key] as Table, rest, value);
  } else if (value === undefined) delete table[key];
  else table[key] = value;
}

function describe(changed: Part[]): string {
  const names = [...new Set(changed.map((part) => part.join(".")))];
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return `scripts or test settings were changed: ${names.slice(0, MOST_NAMED).join(", ")}${more}`;
}
