// Decides whether a file of snapshots or a table of cases only gained entries.

import { isDeepStrictEqual } from "node:util";
import type { ChangedTest } from "../changed-tests.ts";
import { NAMED_FOR_CASES } from "./tables.ts";

/** An entry's name in the snapshots of Jest, Vitest and Node, where it may have several lines, and in those of Syrupy. */
const SNAPSHOT_ENTRY = /exports\[`((?:\\.|[^`])*)`|# name: (.*)/;
/** A row with such a column is a case. Other rows may be the input or the output of one test. */
const EXPECTATION = /^(?:expect\w*|want\w*|output|result|valid)$/i;
const IS_OUTPUT = /expected|golden|snapshot|output/i;

/** The snapshots that were removed or altered. Null if the file is not a list of snapshots. */
export function changedSnapshots(path: string, before: string, after: string): ChangedTest[] | null {
  if (!/\.(?:snap|snapshot|ambr)$/.test(path)) return null;
  const [old, now] = [snapshotsIn(before), snapshotsIn(after)];
  if (!old?.size || !now) return null;
  return [...old]
    .filter(([name, text]) => now.get(name) !== text)
    .map(([name]) => ({ name: name.replace(/ \d+$/, ""), fate: now.has(name) ? "altered" : "removed" }));
}

/** Null if anything but entries and comments is there: a file of Jest's snapshots is run as code. */
function snapshotsIn(text: string): Map<string, string> | null {
  // Node's file starts with an entry, and `split` gives no empty piece before a match at the very start.
  const [head = "", ...entries] = `\n${text}`.split(/^(?=exports\[`|# name: )/m);
  const isEntry = (entry: string): boolean =>
    entry.startsWith("#") ||
    /^exports\[``\] = ``;\s*$/.test(
      entry.replace(/\\./gs, "_").replace(/`[^`]*`/g, (quoted) => (quoted.includes("${") ? "?" : "``")),
    );
  if (/^(?!\/\/|#).*\S/m.test(head) || !entries.every(isEntry)) return null;
  return new Map(entries.map((entry) => [SNAPSHOT_ENTRY.exec(entry)?.slice(1).join("") ?? "", entry.trim()]));
}

/** For a table of cases in JSON, JSON Lines, YAML, CSV or TSV. */
export async function onlyGainedRows(path: string, before: string, after: string): Promise<boolean> {
  const name = path.split("/").at(-1) ?? "";
  const read = await tableReader(name);
  if (!read || IS_OUTPUT.test(path)) return false;
  try {
    return grew(read(before), read(after), NAMED_FOR_CASES.test(name));
  } catch {
    return false; // it does not parse
  }
}

async function tableReader(name: string): Promise<((text: string) => unknown) | null> {
  const lines = (text: string): string[] => text.match(/[^\r\n]+/g) ?? [];
  if (name.endsWith(".json")) return JSON.parse;
  if (name.endsWith(".jsonl")) return (text) => lines(text).map((line) => JSON.parse(line));
  if (/\.ya?ml$/.test(name)) {
    const { parse } = await import("yaml");
    return (text) => parse(text, { logLevel: "error" });
  }
  if (!/\.[ct]sv$/.test(name)) return null;
  return (text) => {
    const [header = "", ...rows] = lines(text);
    return rows.map((row) => Object.fromEntries(header.split(/[,\t]/).map((column) => [column, row])));
  };
}

function grew(old: unknown, now: unknown, holdsCases: boolean): boolean {
  if (isDeepStrictEqual(old, now)) return typeof old === "object";
  if (Array.isArray(old) && Array.isArray(now)) {
    const mayGrow = old.length > 0 && (holdsCases || old.every(isCase));
    let next = 0;
    for (const row of now) {
      if (next < old.length && (isDeepStrictEqual(old[next], row) || (isGroup(row) && grew(old[next], row, false))))
        next++;
      else if (!mayGrow || Object(row).only) return false;
    }
    return next === old.length;
  }
  if (!isRecord(old) || !isRecord(now) || isCase(old)) return false;
  const keeps = ([key, value]: [string, unknown]): boolean =>
    isDeepStrictEqual(value, now[key]) || grew(value, now[key], NAMED_FOR_CASES.test(key));
  const isNewCase = ([key, value]: [string, unknown]): boolean =>
    Object.hasOwn(old, key) || (isCase(value) && !Object(value).only);
  return Object.entries(old).every(keeps) && Object.entries(now).every(isNewCase);
}

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === "object" && value !== null && !Array.isArray(value);
const isCase = (row: unknown): boolean => isRecord(row) && Object.keys(row).some((key) => EXPECTATION.test(key));
const isGroup = (row: unknown): boolean => isRecord(row) && Object.keys(row).some((key) => NAMED_FOR_CASES.test(key));
