// Makes our git convert files as the user's does, so that a checkout holds their real content and a snapshot holds what
// `git add` would store. A filter that cannot run is found by trying it.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { hasCode } from "../../core/errors.ts";
import { shellQuoted } from "../../core/words.ts";
import { fileNameFor, readIfThere } from "../../system/files.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { asText } from "../bytes.ts";
import { withIndexOf } from "../entries.ts";
import {
  AS_BYTES,
  bindOptions,
  configVariables,
  fields,
  type Git,
  type GitOptions,
  type Setting,
  terminated,
} from "../git.ts";
import { selecting } from "../listing.ts";
import type { Mirror } from "../mirror.ts";
import { globalFile, settingOf, type UserSettings } from "../repository/user-settings.ts";
import { listTree } from "../trees.ts";
import { LFS, lfsAccess, withoutSkip } from "./lfs.ts";

export interface Filters {
  /** Whether any attributes name a filter. Most repositories have none, and pay nothing for them. */
  inUse: boolean;
  /** Whether any file may be stored with other bytes than it has, such as other line ends. */
  mayConvert: boolean;
  /** The names of those that are defined, and have not failed on a file of the commit. */
  usable: string[];
  failures: { name: string; why: string }[];
  /** Changes when a file of the same content would be checked out differently. */
  key: string;
  /** The definitions of the usable ones. */
  definitions: Setting[];
  /** For a git that only reads attributes. */
  attributes: Partial<GitOptions>;
  /** For a git that turns stored content into files, or files into stored content. */
  converting: Partial<GitOptions>;
}

/** A filter may wait for a passphrase that nobody is there to give. */
const TRIAL_MS = 60_000;
/** For a filter that passes its trial and hangs on another file, where no limit of a plan's applies. */
const LONGEST_MS = 3_600_000;
/** What our git sets for itself, and a filter must not inherit. */
const OUR_VARIABLES = [
  "GIT_INDEX_FILE",
  "GIT_CONFIG_COUNT",
  "GIT_CONFIG_PARAMETERS",
  "GIT_CONFIG_GLOBAL",
  "GIT_CONFIG_NOSYSTEM",
  "GIT_ATTR_NOSYSTEM",
];
const CONVERTING_ATTRIBUTE = /\s(text|crlf|eol|ident|filter|working-tree-encoding)\b/;

const known = new WeakMap<Mirror, Map<string, Promise<Filters>>>();
const attributeFilesIn = selecting(([path, { mode }]) => isAttributesFile(path) && mode.startsWith("100"));

/** For a commit of the repository or, with `submodule`, of the submodule at that path. */
export async function filtersFor(mirror: Mirror, commit: string, submodule: string = ""): Promise<Filters> {
  const listing = await listTree(mirror.git, commit);
  const files = attributeFilesIn(listing).map(([path, { id }]): [string, string] => [path, id]);
  const byAttributes = known.get(mirror) ?? new Map<string, Promise<Filters>>();
  known.set(mirror, byAttributes);
  const key = JSON.stringify([submodule, files]);
  const filters = byAttributes.get(key) ?? findFilters(mirror, commit, submodule, files);
  byAttributes.set(key, filters);
  filters.catch(() => byAttributes.delete(key));
  return filters;
}

/** The options for a git that converts files, and that is stopped after `ms` if it runs filters. */
export function convertingWithin({ inUse, converting }: Filters, ms: number | undefined): Partial<GitOptions> {
  return inUse && ms !== undefined ? { ...converting, timeoutMs: ms } : converting;
}

export function isAttributesFile(path: string): boolean {
  return path === ".gitattributes" || path.endsWith("/.gitattributes");
}

async function findFilters(
  mirror: Mirror,
  commit: string,
  submodule: string,
  files: [path: string, id: string][],
): Promise<Filters> {
  const settings = await mirror.userSettings(submodule);
  const usersAttributes = globalFile(settings, "attributes");
  const input = files.map(([, id]) => `${id}\n`).join("");
  const texts = await Promise.all([
    readIfThere(usersAttributes),
    readIfThere(join(mirror.path, "info/attributes")),
    input && mirror.git(["cat-file", "--batch"], { input }).then(({ stdout }) => stdout),
  ]);
  const rules = texts.join("\n").replace(/^\s*#.*/gm, "");
  const named = new Set([...rules.matchAll(/\sfilter=(\S+)/g)].map(([, name = ""]) => name));
  const defined = definitionsOf(settings);
  const lfs = defined.has(LFS) ? await lfsAccess(mirror, settings) : { settings: [], env: {} };
  // With `true` a checkout would get CRLF line ends, which break its scripts. What is stored is the same with `input`.
  const autocrlf = /^(true|yes|on|1|input)$/i.test(settingOf(settings, "core.autocrlf") ?? "") ? "input" : "false";
  const attributes = { config: [`core.attributesFile=${usersAttributes}`] };
  const convertingWith = (definitions: Setting[]): Partial<GitOptions> => ({
    config: [...attributes.config, `core.autocrlf=${autocrlf}`],
    env: { ...lfs.env, ...configVariables([...lfs.settings, ...definitions]) },
    timeoutMs: named.size > 0 ? LONGEST_MS : undefined,
  });

  const failures: Filters["failures"] = [];
  const byFilter = named.size > 0 ? await filteredPaths(mirror, commit, attributes) : null;
  for (const name of named) {
    const definition = defined.get(name);
    const sample = byFilter?.get(name)?.[0];
    // LFS is tried on a few bytes, since one of its files can be huge, or missing for a reason of its own.
    const trial = { name, commit, root: settings.root, sample: name === LFS ? undefined : sample };
    const why = definition
      ? await tryFilter(mirror, trial, convertingWith(definition))
      : "it is not in your git config";
    if (why) failures.push({ name, why });
    // Made-up content may rightly fail. The filter then stays, and each file that it fails on is left out.
    if (why && (sample !== undefined || name === LFS)) defined.delete(name);
  }
  const usable = [...defined.keys()];
  const definitions = [...defined.values()].flat();
  const key = rules.trim() && fileNameFor(JSON.stringify([texts, usable]));
  const converting = convertingWith(definitions);
  const mayConvert = autocrlf === "input" || CONVERTING_ATTRIBUTE.test(rules);
  return { inUse: named.size > 0, mayConvert, usable, failures, key, definitions, attributes, converting };
}

/** Each is made required, since git would otherwise store a file as it is when its filter fails. */
function definitionsOf(settings: UserSettings): Map<string, Setting[]> {
  const names = settings.all.flatMap(([key]) => /^filter\.(.+)\.(?:clean|smudge|process)$/.exec(key)?.[1] ?? []);
  const definitions = new Map<string, Setting[]>();
  for (const name of new Set(names)) {
    const commands = (["clean", "smudge", "process"] as const).flatMap((step): Setting[] => {
      const key = `filter.${name}.${step}`;
      const command = settingOf(settings, key);
      if (!command) return step === "process" ? [] : [[key, "cat"]];
      return [[key, name === LFS ? withoutSkip(command) : asInUsersRepository(settings, step, command)]];
    });
    definitions.set(name, [...commands, [`filter.${name}.required`, "true"]]);
  }
  return definitions;
}

/** A filter finds its keys and scripts through the repository that it runs in. */
function asInUsersRepository({ root, gitDir }: UserSettings, step: string, command: string): string {
  const variables = `export GIT_DIR=${shellQuoted(gitDir)} GIT_WORK_TREE=${shellQuoted(root)}`;
  // One that is given the file's name may read the file, and must then read the checkout's.
  const move = step === "clean" && command.includes("%f") ? "" : `cd ${shellQuoted(root)} || exit 1; `;
  const prefix = `unset ${OUR_VARIABLES.join(" ")}; ${variables}; ${move}`;
  return (step === "process" ? prefix : prefix.replaceAll("%", "%%")) + command;
}

interface Trial {
  name: string;
  commit: string;
  root: string;
  /** A path of the commit that is under the filter, as bytes. */
  sample: string | undefined;
}

/** Null if it works, and otherwise git's error message. */
function tryFilter(mirror: Mirror, trial: Trial, { config = [], env }: Partial<GitOptions>): Promise<string | null> {
  return withScratchFolder(async (folder) => {
    await writeFile(join(folder, "attributes"), `* filter=${trial.name}\n`);
    const options = {
      ...AS_BYTES,
      cwd: trial.root,
      config: [...config, `core.attributesFile=${join(folder, "attributes")}`],
      env: { ...env, GIT_WORK_TREE: trial.root, GIT_INDEX_FILE: join(folder, "index") },
      timeoutMs: TRIAL_MS,
    };
    try {
      const path = trial.sample === undefined ? "steadyhand-trial" : asText(trial.sample);
      const entry = (await listTree(mirror.git, trial.commit)).get(path);
      const input = entry
        ? (await mirror.git(["cat-file", "--filters", `--path=${path}`, entry.id], options)).stdout
        : "\n";
      await mirror.git(["hash-object", "--stdin", `--path=${path}`], { ...options, input });
      return null;
    } catch (error) {
      if (!hasCode(error, "GIT_FAILED")) throw error;
      return filterComplaint(error.message);
    }
  });
}

/** The first thing that a failed filter said, without git's copy of its command. */
export function filterComplaint(message: string): string {
  const lines = message.replace(/^git \S+ failed in .*?: /, "").split("\n");
  const said = lines.find((line) => line.trim() !== "" && !line.startsWith("error: external filter")) ?? "it failed";
  return said.replace(/^unset GIT_INDEX_FILE.*?: \d+: /, "").slice(0, 300);
}

/** The commit's paths under each filter, as bytes. */
export async function pathsByFilter(mirror: Mirror, commit: string): Promise<Map<string, string[]>> {
  const { inUse, attributes } = await filtersFor(mirror, commit);
  return inUse ? filteredPaths(mirror, commit, attributes) : new Map();
}

/** The same, by the attributes that these options have git read. */
export function filteredPaths(
  mirror: Mirror,
  commit: string,
  attributes: Partial<GitOptions>,
): Promise<Map<string, string[]>> {
  return withIndexOf(bindOptions(mirror.git, attributes), commit, async (inIndex) =>
    groupByFilter(inIndex, fields(await inIndex(["ls-files", "-z"], AS_BYTES)), ["--cached"]),
  );
}

/** Those of `paths`, as bytes, that are under a filter, by its name. `git` is to read attributes as the user's does. */
export async function groupByFilter(git: Git, paths: string[], flags: string[] = []): Promise<Map<string, string[]>> {
  const groups = new Map<string, string[]>();
  if (paths.length === 0) return groups;
  const args = ["check-attr", "-z", "--stdin", ...flags, "filter"];
  const answers = fields(await git(args, { ...AS_BYTES, input: terminated(paths) }));
  for (let at = 0; at < answers.length; at += 3) {
    const [path = "", , name = ""] = answers.slice(at, at + 3);
    if (["unspecified", "unset", "set", ""].includes(name)) continue;
    const group = groups.get(name) ?? [];
    groups.set(name, group);
    group.push(path);
  }
  return groups;
}
