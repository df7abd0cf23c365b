// Gives a manifest or a Makefile the production parts of its old version and the test parts of its new one.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { INSTALL_SCRIPTS, type Part, type Table, valueAt } from "../guard/manifest-parts.ts";
import { FORMATS, isTable, put, readTable } from "../guard/manifests.ts";
import { TOOLS } from "../guard/tools.ts";

export interface MergedManifest {
  text: string;
  /** Whether the dependencies that it lists are the old version's, the new one's, or some of each. */
  dependencies: "before" | "after" | "mixed";
}

const TOOL = TOOLS.map(({ name }) => name).join("|");
/** For each kind of manifest, the dotted keys that are there for tests. */
const TEST_PARTS = new Map([
  ["package.json", new RegExp(`^(?:scripts|wireit|devDependencies|eslintConfig|${TOOL})\\.`)],
  ["deno.json", /^(?:tasks|test)\./],
  ["setup.cfg", new RegExp(`^(?:tool:)?(?:${TOOL})\\b`)],
  [
    "pyproject.toml",
    new RegExp(
      `^(?:dependency-groups|project\\.optional-dependencies\\.(?:test|dev)\\w*|tool\\.(?:${TOOL}|poe|taskipy|hatch\\.envs|pdm\\.scripts|poetry\\.group|\\w+\\.dev-dependencies))\\.`,
    ),
  ],
  [
    "Cargo.toml",
    /^(?:(?:target\..*\.)?dev-dependencies|test|profile\.test|lib\.(?:test|doctest|harness)|package\.autotests)\./,
  ],
]);
/** A change to one of these may be the fix. A new one is needed by whatever calls it. */
const PRODUCTION_SCRIPT = /^scripts\.(?:pre|post)?(?:build|compile|bundle|generate|start|serve|dev)\b/;
const SHARED_DEPENDENCY = /^workspace\.dependencies\./;
const IN_LOCK_FILE = /dependenc|^(?:overrides|resolutions|pnpm|patch|workspaces?)\.|poetry\.group/i;
const FOR_TESTS = /^[^:=\n]*(?:test|check|verify|smoke|e2e|spec)/i;

/** Null if a version does not parse. With `keepsLock`, all that a lock file records stays as it was. */
export function mergeManifest(
  path: string,
  beforeText: string,
  afterText: string,
  keepsLock = false,
): MergedManifest | null {
  if (posix.basename(path) === "go.mod") return mergeGoModule(beforeText, afterText);
  const [format, testParts] = [FORMATS[posix.extname(path)], TEST_PARTS.get(posix.basename(path))];
  const [before, after] = [beforeText, afterText].map((text) => format && readTable(text, format));
  if (!format || !testParts || !before || !after) return null;
  const dotted = (part: Part): string => `${part.join(".")}.`;
  const isForTests = (part: Part): boolean => {
    if (keepsLock && IN_LOCK_FILE.test(dotted(part))) return false;
    if (part[0] === "scripts" && INSTALL_SCRIPTS.includes(part[1] ?? "")) return false;
    if (PRODUCTION_SCRIPT.test(dotted(part))) return valueAt(before, part) === undefined;
    if (SHARED_DEPENDENCY.test(dotted(part))) return valueAt(before, part.slice(0, 3)) === undefined;
    return testParts.test(dotted(part));
  };
  const changed = changedParts(before, after, []);
  const taken = new Set(changed.filter(isForTests));
  const locked = changed.filter((part) => IN_LOCK_FILE.test(dotted(part)));
  const lockedTaken = locked.filter((part) => taken.has(part)).length;
  for (const part of taken) put(before, part, valueAt(after, part));
  return {
    text: taken.size === 0 ? beforeText : taken.size === changed.length ? afterText : format.stringify(before),
    dependencies: lockedTaken < locked.length ? "mixed" : locked.length > 0 ? "after" : "before",
  };
}

/** The innermost parts that differ. A table that is gone is one part. */
function changedParts(before: unknown, after: unknown, part: Part): Part[] {
  if (isDeepStrictEqual(before, after)) return [];
  if (!isTable(after) || !isTable(before ?? {})) return [part];
  return Object.keys({ ...(before as Table), ...after })
    .filter((key) => key !== "__proto__")
    .flatMap((key) => changedParts(valueAt(before, [key]), after[key], [...part, key]));
}

/** Go does not set the modules that tests need apart. One more does nothing until code imports it. */
function mergeGoModule(before: string, after: string): MergedManifest {
  const required = (text: string): Map<string, string> =>
    new Map(
      [...text.matchAll(/^(?:require)?[ \t]+(\S+) (v\S+)(?: \/\/.*)?\r?$/gm)].map(([, name = "", version = ""]) => [
        name,
        version,
      ]),
    );
  const old = required(before);
  const added = [...required(after)].filter(([name]) => !old.has(name));
  return {
    text: before + added.map(([name, version]) => `\nrequire ${name} ${version}\n`).join(""),
    dependencies: "before",
  };
}

/** Takes the rules and variables that are named for tests, and those that are new. */
export function mergeMakefile(before: string, after: string): string {
  const blocks = (text: string): string[] => text.split(/(?<!\\\n)^(?=[^\s#])/m);
  const nameOf = (block: string): string | undefined => /^(\w[^:=\n]*?)\s*[:?+]*[:=]/.exec(block)?.[1];
  const known = new Set(blocks(before).map(nameOf));
  const newer = new Map(blocks(after).map((block) => [nameOf(block), `${block.trimEnd()}\n`]));
  const kept = blocks(before).map((block) => {
    const replacement = nameOf(block) && FOR_TESTS.test(block) ? (newer.get(nameOf(block)) ?? "") : block;
    return replacement.trim() === block.trim() ? block : replacement;
  });
  const added = [...newer].filter(([name]) => name && !known.has(name));
  if (!added.some(([, block]) => FOR_TESTS.test(block)) && kept.join("") === before) return before;
  const phony = added.filter(([name]) => FOR_TESTS.test(name ?? "") && after.includes(".PHONY"));
  const additions = [...added.map(([, block]) => block), ...phony.map(([name]) => `.PHONY: ${name}\n`)];
  return [kept.join(""), ...additions].join("\n");
}
