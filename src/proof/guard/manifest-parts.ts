// Says which parts of each kind of manifest define what a check means.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type Context, settingsMatter } from "./context.ts";
import { TOOLS, toolNamed } from "./tools.ts";

export type Table = Record<string, unknown>;
/** The keys that lead to one part, outermost first. */
export type Part = string[];

export interface Manifest {
  path: string;
  before: Table;
  after: Table;
}

/** Lists the parts that may not change, whether or not they did. */
type GuardedParts = (manifest: Manifest, context: Context) => Part[];

/** Installing runs these, and `setup` installs before any check. */
export const INSTALL_SCRIPTS = [
  "preinstall",
  "install",
  "postinstall",
  "prepublish",
  "preprepare",
  "prepare",
  "postprepare",
];
const DEPENDENCY_LISTS = ["dependencies", "devDependencies", "overrides", "resolutions", "pnpm.overrides"];

export function valueAt(table: unknown, part: Part): unknown {
  return part.reduce((value, key) => (Object.hasOwn(Object(value), key) ? (value as Table)[key] : undefined), table);
}

const packageJsonParts: GuardedParts = (manifest, context) => {
  const { path, before, after } = manifest;
  const { usage, index } = context;
  const installs =
    context.before.paths.has(path) && (usage.hooks.size > 0 || index.hasTests("js", posix.dirname(path)));
  const hooks = [...(usage.hooks.get(path) ?? []), ...(installs ? INSTALL_SCRIPTS : [])];
  const standIns = parts(...DEPENDENCY_LISTS)
    .flatMap((list) => entries(after, list))
    .filter(
      (part) => isRunTool(part, context) && /^(?:file:|link:|portal:|npm:|\.)/.test(String(valueAt(after, part))),
    );
  return [
    ...entries(before, ["scripts"]),
    ...hooks.map((name) => ["scripts", name]),
    ...entries(before, ["wireit"]),
    ...toolSettings(manifest, context, (name) => [[name === "eslint" ? "eslintConfig" : name]]),
    ...(usage.programs.has("eslint") ? parts("eslintIgnore") : []),
    ...shortened(manifest, parts("workspaces", "workspaces.packages")),
    ...standIns,
  ];
};

const pyprojectParts: GuardedParts = (manifest, context) => {
  const { before, after, path } = manifest;
  const hatchScripts = entries(before, ["tool", "hatch", "envs"]).map((environment) => [...environment, "scripts"]);
  const scripts = [...parts("tool.poe.tasks", "tool.pdm.scripts", "tool.taskipy.tasks"), ...hatchScripts];
  const commands = parts("project.scripts", "tool.poetry.scripts").flatMap((list) => entries(after, list));
  const hasTests = context.index.hasTests("python", posix.dirname(path));
  return [
    ...toolSettings(manifest, context, (name) => [["tool", name]]),
    ...scripts.flatMap((list) => entries(before, list)),
    ...commands.filter((part) => isRunTool(part, context)),
    ...(hasTests ? parts("project.entry-points.pytest11", "tool.poetry.plugins.pytest11") : []),
  ];
};

/** A tool's sections are named like `[flake8]`, `[tool:pytest]`, `[coverage:run]` and `[mypy-tests.*]`. */
const setupCfgParts: GuardedParts = (manifest, context) => {
  const sections = Object.keys({ ...manifest.before, ...manifest.after });
  return toolSettings(manifest, context, (name) =>
    sections.filter((section) => section.replace(/^tool:/, "").split(/[:.-]/)[0] === name).map((section) => [section]),
  );
};

const cargoParts: GuardedParts = (manifest, context) => {
  if (!context.index.hasTests("rust", posix.dirname(manifest.path))) return [];
  const untested = (table: Table): unknown[] =>
    listAt(table, ["bin"]).filter((bin) => ["test", "harness"].some((key) => valueAt(bin, [key]) === false));
  return [
    ...parts("lib.test", "lib.doctest", "lib.harness", "package.autotests", "profile.test"),
    ...parts("profile.dev.debug-assertions", "profile.dev.overflow-checks"),
    ...parts("workspace.default-members", "workspace.exclude"),
    ...(context.usage.programs.has("clippy") ? parts("lints", "workspace.lints") : []),
    ...shortened(manifest, parts("workspace.members", "test")),
    ...(declaresOldTest(manifest, context) ? parts("test") : []),
    ...(isDeepStrictEqual(untested(manifest.before), untested(manifest.after)) ? [] : parts("bin")),
  ];
};

const denoParts: GuardedParts = ({ before, path }, { index }) => [
  ...entries(before, ["tasks"]),
  ...(index.hasTests("js", posix.dirname(path)) ? parts("test", "exclude") : []),
];

export const GUARDED_PARTS = new Map<string, GuardedParts>([
  ["package.json", packageJsonParts],
  ["composer.json", ({ before }) => entries(before, ["scripts"])],
  ["deno.json", denoParts],
  ["pyproject.toml", pyprojectParts],
  ["Cargo.toml", cargoParts],
  ["setup.cfg", setupCfgParts],
]);

/** A new `[[test]]` for a test that Cargo used to find by itself can switch it off or point it elsewhere. */
function declaresOldTest({ path, before, after }: Manifest, context: Context): boolean {
  return listAt(after, ["test"])
    .filter((test) => !listAt(before, ["test"]).some((old) => isDeepStrictEqual(old, test)))
    .flatMap((test) => [`tests/${valueAt(test, ["name"])}.rs`, `tests/${valueAt(test, ["name"])}/main.rs`])
    .some((file) => context.before.paths.has(posix.join(posix.dirname(path), file)));
}

function toolSettings({ path, before }: Manifest, context: Context, partsOf: (tool: string) => Part[]): Part[] {
  return TOOLS.flatMap((tool) =>
    partsOf(tool.name).filter((part) =>
      settingsMatter(tool, posix.dirname(path), valueAt(before, part) === undefined, context),
    ),
  );
}

function isRunTool(part: Part, { usage }: Context): boolean {
  const name = part.at(-1) ?? "";
  return toolNamed(name) !== undefined && usage.programs.has(name);
}

/** The lists that lost an item. A list may grow. */
function shortened({ before, after }: Manifest, lists: Part[]): Part[] {
  return lists.filter((list) =>
    listAt(before, list).some((old) => !listAt(after, list).some((item) => isDeepStrictEqual(item, old))),
  );
}

function parts(...dotted: string[]): Part[] {
  return dotted.map((keys) => keys.split("."));
}

function entries(table: Table, part: Part): Part[] {
  return Object.keys(valueAt(table, part) ?? {}).map((key) => [...part, key]);
}

function listAt(table: Table, part: Part): unknown[] {
  const value = valueAt(table, part);
  return Array.isArray(value) ? value : [];
}
