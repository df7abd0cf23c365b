// Recognises, in what a program printed as it failed, something that confinement refused it.

import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { lstatOrNull } from "../system/files.ts";
import { realPath } from "../system/real-path.ts";
import { type Policy, ruleAt } from "./policy.ts";
import { withoutRealHome } from "./private-home.ts";

export interface Denial {
  /** As the program named it. Null if it named none. */
  path: string | null;
  /** The list in `confine` that would allow it, and what to add there. */
  setting: "writable" | "visible";
  toAdd: string | null;
}

/** `sandbox-exec` refuses with EPERM, which on Linux means other things. */
const notWritten = (): RegExp =>
  process.platform === "darwin" ? /operation not permitted|\bEPERM\b/i : /read-only file ?system|\bEROFS\b/i;
const NOT_READ = /no such file|not found|not exist|cannot open|permission denied|not permitted|\b(ENOENT|EACCES)\b/i;
const FULL_PATH = /(?<=['"`‘])\/[^'"`’\n]+(?=['"`’])|(?<=^|[\s=(])\/[^\s'"`’:,)]+/g;
/** Cargo, for one, names the path some lines above the cause. */
const LINES_BACK = 5;
const LONGEST_LINE = 2000;

/** The last one, since a program may have got past the earlier ones. */
export function findDenial({ rules }: Policy, output: string): Denial | null {
  const lines = output.split("\n").map((line) => line.slice(0, LONGEST_LINE));
  const pathsIn = (some: string[]): string[] => (some.join("\n").match(FULL_PATH) ?? []).map(withoutRealHome);
  const accessTo = (path: string): string => ruleAt(rules, realPath(path)).access;

  const written = lines.findLastIndex((line) => notWritten().test(line));
  if (written >= 0) {
    const near = pathsIn(lines.slice(Math.max(0, written - LINES_BACK), written + 1));
    // A shell starts its complaint with its own path.
    const path = near.findLast((one) => accessTo(one) !== "write" && !/\/bin\/\w*sh$/.test(one)) ?? null;
    return { path, setting: "writable", toAdd: path && (lstatOrNull(path)?.isDirectory() ? path : dirname(path)) };
  }
  const path = pathsIn(lines.filter((line) => NOT_READ.test(line))).findLast(
    (one) => existsSync(one) && ["hidden", "temporary"].includes(accessTo(one)),
  );
  if (!path) return null;
  const rule = ruleAt(rules, realPath(path));
  return { path, setting: "visible", toAdd: rule.access === "hidden" ? rule.path : path };
}

/** `key` is the setting to name, if it is not one of `confine`. */
export function describeDenial({ path, setting, toAdd }: Denial, key = `confine.${setting}`): string {
  const what = setting === "writable" ? `refused a write${path ? ` to ${path}` : ""}` : `hides ${path}`;
  return `Confinement ${what}. If that is needed, the user can add ${toAdd ? JSON.stringify(toAdd) : "its folder"} to "${key}" in steadyhand's config.json.`;
}
