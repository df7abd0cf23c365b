// A user's folder that is brought, step by step, to the few files and entries that a test wants there.

import { mkdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { AllowedPaths } from "../../src/harness/allowed-paths.ts";
import { readManifest } from "../../src/harness/manifest.ts";
import { reconcile } from "../../src/harness/reconcile.ts";
import { commitChanges } from "../../src/harness/transaction.ts";
import { scratchFolder } from "../system/support.ts";
import { treeOf, writeAll } from "./machine.ts";

export const SKILL = ".claude/skills/ours/SKILL.md";
export const OTHER_SKILL = ".hermes/skills/ours/SKILL.md";
export const SETTINGS = ".claude/settings.json";
export const INSTRUCTIONS = ".claude/CLAUDE.md";
export const OUTSIDE = "it is outside the folders of every harness, as this environment has them";

/** `files` are the user's, as for `writeAll`. Every name is below the user's folder, which also has our home. */
export function folder(files = {}) {
  const user = realpathSync(scratchFolder());
  const path = (name) => join(user, name);
  const home = path("home");
  mkdirSync(join(home, "install"), { recursive: true });
  writeAll(user, files);
  const f = {
    user,
    home,
    path,
    /** Text with the user's folder left out. */
    short: (text) => text.replaceAll(`${user}/`, ""),
    read: (name) => readFileSync(path(name), "utf8"),
    json: (name) => JSON.parse(f.read(name)),
    write: (contents) => writeAll(user, contents),
    edit: (name, from, to) => f.write({ [name]: f.read(name).replace(from, to) }),
    /** The user's files and links, each with its mode and content. */
    files: () => Object.fromEntries(Object.entries(treeOf(user)).filter(([name]) => !/^home\/|\/$/.test(name))),
    manifest: () => readManifest(home),
    owned: (kind) => f.manifest()[kind].map((each) => f.short(each.path)),
    bounds: (env = {}) => new AllowedPaths({ cwd: user, home, env: { HOME: user, ...env } }),
    file: (name, text, more = {}) => ({ files: [{ path: path(name), text, ...more }], entries: [] }),
    entry: (name, format, at, value, item) => ({ files: [], entries: [{ path: path(name), format, at, value, item }] }),
    setting: (at, value, item) => f.entry(SETTINGS, "json", at.split("."), value, item),
    block: (text) => f.entry(INSTRUCTIONS, "markdown", [], text),
    plan(wanted, { others = [], leaving = [], env } = {}) {
      const { changes, kept, refused, ...owned } = reconcile(f.manifest(), f.bounds(env), wanted, others, leaving);
      const next = { ...f.manifest(), ...owned };
      return { changes, kept, refused, next, commit: () => commitChanges(home, changes, next, null) };
    },
    /** Carries the plan out, and tells what it did and left. */
    bringTo(...given) {
      const { changes, kept, refused, commit } = f.plan(...given);
      commit();
      return [
        ...changes.map(({ path, before, after }) => `${before ? (after ? "changed" : "removed") : "made"} ${path}`),
        ...kept.map(({ path, why }) => `kept ${path}: ${why}`),
        ...refused.map(({ path, why }) => `refused ${path}: ${why}`),
      ].map(f.short);
    },
  };
  return f;
}
