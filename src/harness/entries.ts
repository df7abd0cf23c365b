// Brings our entries in one file of the user's to what is wanted, and leaves all else in it as it is.

import { Failure, messageOf } from "../core/errors.ts";
import { canonical, type Entry, type Format, sameValue, type Trace } from "./formats/format.ts";
import { json } from "./formats/json.ts";
import { markdown } from "./formats/markdown.ts";
import { toml } from "./formats/toml.ts";
import { yaml } from "./formats/yaml.ts";
import { hashOf, type OwnedEntry, type WantedEntry } from "./manifest.ts";

export const FORMATS: Record<Entry["format"], Format> = { json, toml, yaml, markdown };

export interface Edit {
  text: string;
  owned: OwnedEntry[];
  /** Entries that were left alone, each with why. */
  kept: string[];
}

export function entryKey({ format, at, item }: Entry): string {
  return JSON.stringify([format, at, item]);
}

function stateOf(text: string, { format, at, item, value }: Entry): "same" | "different" | "absent" {
  const found = FORMATS[format].read(text, at);
  if (found === undefined) return "absent";
  if (item === undefined) return sameValue(found, value) ? "same" : "different";
  if (!Array.isArray(found)) throw new Error(`Its "${at.join(".")}" is not a list`);
  if (found.some((each) => sameValue(each, value))) return "same";
  return found.some((each) => canonical(each).includes(JSON.stringify(item).slice(1, -1))) ? "different" : "absent";
}

function nameOf({ at }: Entry): string {
  return at.length > 0 ? `"${at.join(".")}"` : "the block between our markers";
}

/** Throws BAD_HARNESS_FILE, naming `path`, if the text does not parse or an edit would not read back. */
export function editEntries(path: string, text: string, owned: OwnedEntry[], wanted: WantedEntry[]): Edit {
  try {
    const bom = text.startsWith("\ufeff") ? "\ufeff" : "";
    const edit = { text: text.slice(bom.length), owned: [], kept: [] };
    const traces = retire(edit, owned, wanted);
    for (const entry of wanted) add(edit, path, entry, traces);
    return { ...edit, text: bom + edit.text };
  } catch (error) {
    const why = messageOf(error).split("\n")[0];
    throw new Failure(
      "BAD_HARNESS_FILE",
      `${path} cannot be edited safely (${why}), so nothing at all was changed. Mend it, and try again.`,
    );
  }
}

/** Returns how the file looked before any entry of ours, since entries share the objects that the first one made. */
function retire(edit: Edit, owned: OwnedEntry[], wanted: WantedEntry[]): Trace {
  const shared = owned.filter(({ format }) => format === "json").map(({ trace }) => trace);
  const before = {
    containers: shared.flatMap(({ containers }) => containers ?? []),
    text: shared.find(({ text }) => text)?.text,
  };
  for (const entry of owned.toReversed()) {
    const want = wanted.find((each) => entryKey(each) === entryKey(entry));
    const state = stateOf(edit.text, entry);
    if (state === "absent") continue;
    const { replace } = FORMATS[entry.format];
    // In its place: the user may have moved it, and Codex knows which hooks are trusted by their order.
    if (want && replace && state === "same" && !sameValue(want.value, entry.value)) {
      const { text, trace } = replace(edit.text, entry, want.value, entry.trace);
      accept(edit, text, want);
      edit.owned.unshift({ ...entry, value: want.value, hash: hashOf(canonical(want.value)), trace });
      continue;
    }
    if (state === "different" || sameValue(want?.value, entry.value)) {
      if (want) edit.owned.unshift(entry);
      if (state === "different") edit.kept.push(`you edited ${nameOf(entry)}`);
      continue;
    }
    const text = FORMATS[entry.format].remove(edit.text, entry, entry.format === "json" ? before : entry.trace);
    const stays = entry.item === undefined && stateOf(text, entry) !== "absent";
    if (stays || !sameRest(edit.text, text, entry))
      throw new Error(`${nameOf(entry)} has a form that cannot be removed`);
    edit.text = text;
  }
  return before;
}

function accept(edit: Edit, text: string, entry: Entry): void {
  try {
    if (stateOf(text, entry) !== "same" || !sameRest(edit.text, text, entry)) throw new Error("it would not read back");
  } catch (cause) {
    throw new Error(`${nameOf(entry)} cannot be added to it in the form that it has`, { cause });
  }
  edit.text = text;
}

/** Whether all but the entry still means the same. In TOML and YAML, a line can change the meaning of those around it. */
function sameRest(one: string, other: string, { format, at }: Entry): boolean {
  const without = (value: unknown, [key, ...deeper]: string[]): unknown =>
    key === undefined ? undefined : { ...Object(value), [key]: without(Object(value)[key], deeper) };
  const rest = (text: string): unknown => without(FORMATS[format].read(text, []), at);
  return sameValue(rest(one), rest(other));
}

function add(edit: Edit, path: string, entry: WantedEntry, before: Trace): void {
  if (edit.owned.some((each) => entryKey(each) === entryKey(entry))) return;
  const state = stateOf(edit.text, entry);
  if (state === "different") edit.kept.push(`${nameOf(entry)} is yours, not ours`);
  if (state !== "absent") return;
  const { text, trace } = FORMATS[entry.format].insert(edit.text, entry);
  accept(edit, text, entry);
  const known = [...(before.containers ?? []), ...(trace.containers ?? [])];
  const containers = known.filter(({ at }, index) => known.findIndex((other) => sameValue(other.at, at)) === index);
  const kept = entry.format === "json" ? Object.assign(before, { containers, text: trace.text ?? before.text }) : trace;
  edit.owned.push({ ...entry, path, through: entry.path, hash: hashOf(canonical(entry.value)), trace: { ...kept } });
}
