// Works out the base with only a goal's tests laid over it: where its checks are run to see them fail without the change.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { unlessUnparsable } from "../../syntax/parser.ts";
import { grammarOf } from "../../syntax/source.ts";
import { readBoth } from "../guard/context.ts";
import { languageOf } from "../guard/conventions.ts";
import type { GuardInput } from "../guard/find.ts";
import { viteTestSettings } from "../guard/settings.ts";
import type { Change } from "../guard/tree.ts";
import { differsOnlyInComments } from "./comments.ts";
import { withNewInlineTests } from "./inline-tests.ts";
import { type MergedManifest, mergeMakefile, mergeManifest } from "./manifests.ts";
import { isWithin, LOCK_FILE, MANIFEST, rolesOf } from "./roles.ts";
import { CRATE_ROOT, declarationOf } from "./rust-modules.ts";

/** `take: "after"` is the file as the goal's commit has it, or its deletion if it is gone there. */
export type FileEdit = { path: string; take: "after" } | { path: string; text: string };

/** The text of each edited file, or null to take the goal's. */
type Edits = Map<string, string | null>;

const MAKEFILE = /(?:^|\/)(?:(?:GNUm|[Mm])akefile|[Jj]ustfile)$/;

/** The goal's tests, fixtures and test settings, and never the program under test. Empty if it changed none. */
export async function testsOnly(input: GuardInput): Promise<FileEdit[]> {
  const roles = await rolesOf(input);
  const withRole = (role: string): Change[] => input.changes.filter(({ path }) => roles.get(path) === role);
  const edits: Edits = new Map(withRole("test").map(({ path }) => [path, null]));
  const program = withRole("program").filter(({ path, kind }) => kind !== "deleted" && !input.after.links.has(path));
  for (const change of program) await unlessUnparsable(() => takeTestParts(change, input, edits), undefined);
  await takeManifests(program, input, edits);
  if (edits.size === 0) return [];

  // Tests may need these, and none of them is a fix, unless a check looks at it directly.
  for (const { path } of withRole("incidental"))
    if (!input.checks.some((check) => check.includes(posix.basename(path)))) edits.set(path, null);
  for (const change of program) await unlessUnparsable(() => takeComments(change, input, edits), undefined);
  takeNewPackages(program, input, edits);
  await takeGoModules(program, input, edits);
  await declareRustModules(input, edits);
  return [...edits].map(([path, text]) => (text === null ? { path, take: "after" } : { path, text }));
}

async function takeTestParts(change: Change, input: GuardInput, edits: Edits): Promise<void> {
  if (!languageOf(change.path) && !MAKEFILE.test(change.path)) return;
  const path = formerPath(change, input);
  const [own, after] = await readBoth(change, input);
  const before = path === change.path ? own : ((await input.before.read(path)) ?? "");
  if (/(?:^|\/)vite\.config\.\w+$/.test(path)) {
    if (!isDeepStrictEqual(await viteTestSettings(before), await viteTestSettings(after))) edits.set(path, null);
    return;
  }
  const text = MAKEFILE.test(path) ? mergeMakefile(before, after) : await withNewInlineTests(path, before, after);
  if (text !== before) edits.set(path, text);
}

/** A comment fixes nothing, so a test that looks for one shows nothing. A check that names the file, or searches its folder, may ask for it. */
async function takeComments(change: Change, input: GuardInput, edits: Edits): Promise<void> {
  const { path, kind } = change;
  const asksForIt = (check: string): boolean => {
    const words = check.match(/[^\s"'=;|&<>()]+/g) ?? [];
    const named = words.map((word) => posix.join(input.folder ?? "", word, "."));
    return named.includes(path) || (/\b(?:grep|rg)\b/.test(check) && named.some((folder) => isWithin(path, folder)));
  };
  if (!grammarOf(path) || input.checks.some(asksForIt)) return;
  const [before, after] = await readBoth(change, input);
  const laid = edits.get(path) ?? (kind === "added" ? null : before);
  // With the same text it is the file's mode that changed, which can be a fix.
  if (laid !== after && (await differsOnlyInComments(path, laid, after))) edits.set(path, null);
}

/** A module that became a folder, or a file, keeps its old place: it cannot be in both. */
function formerPath({ path, kind }: Change, { before }: Pick<GuardInput, "before">): string {
  const twins = [
    path.replace(/\/(?:mod|__init__)(\.rs|\.py)$/, "$1"),
    path.replace(/\.rs$/, "/mod.rs").replace(/\.py$/, "/__init__.py"),
  ];
  return (kind === "added" && twins.find((twin) => before.paths.has(twin))) || path;
}

/**
 * A lock file comes too, if it changed for dev dependencies alone. If it changed for others as well, neither of its
 * versions would fit the merged manifests, so their dependencies stay as they were.
 */
async function takeManifests(program: Change[], input: GuardInput, edits: Edits): Promise<void> {
  const manifests = program.filter(({ path }) => MANIFEST.test(path) && !path.endsWith("go.mod"));
  const merge = async (change: Change, keepsLock: boolean): Promise<MergedManifest["dependencies"] | undefined> => {
    const [before, after] = await readBoth(change, input);
    const manifest = mergeManifest(change.path, before, after, keepsLock);
    if (!manifest) return undefined;
    const isWhole = change.kind === "added" || manifest.text === after;
    if (manifest.text === before) edits.delete(change.path);
    else edits.set(change.path, isWhole ? null : manifest.text);
    return change.kind === "added" && edits.has(change.path) ? "after" : manifest.dependencies;
  };
  const states = new Map<Change, MergedManifest["dependencies"] | undefined>();
  for (const change of manifests) states.set(change, await merge(change, false));
  for (const { path } of program.filter(({ path }) => LOCK_FILE.test(path) && !path.endsWith("go.sum"))) {
    const locked = manifests.filter((manifest) => isWithin(manifest.path, posix.dirname(path)));
    const has = (state: string): boolean => locked.some((manifest) => states.get(manifest) === state);
    if (has("mixed")) for (const manifest of locked) await merge(manifest, true);
    else if (has("after")) edits.set(path, null);
  }
}

/** Tests in a new package need its manifest, and in Rust and Python an empty file at its root. */
function takeNewPackages(program: Change[], { before }: GuardInput, edits: Edits): void {
  const holdsEdit = (folder: string): boolean => [...edits.keys()].some((path) => isWithin(path, folder));
  for (const { path } of program.filter(({ path, kind }) => kind === "added" && !edits.has(path))) {
    const folder = posix.dirname(path);
    if (MANIFEST.test(path) && holdsEdit(folder)) edits.set(path, null);
    else if (path.endsWith("/__init__.py") && holdsEdit(folder) && !before.paths.has(`${folder}.py`))
      edits.set(path, "");
  }
  for (const { path } of program.filter(({ path, kind }) => kind === "added" && CRATE_ROOT.test(path))) {
    const manifest = path.replace(/src\/(?:lib|main)\.rs$/, "Cargo.toml");
    if (!edits.has(path) && (before.paths.has(manifest) || !edits.has(manifest))) continue;
    edits.set(path, (edits.get(path) ?? "") + (path.endsWith("lib.rs") ? "" : "\nfn main() {}\n"));
  }
}

async function takeGoModules(program: Change[], input: GuardInput, edits: Edits): Promise<void> {
  if (![...edits.keys()].some((path) => path.endsWith(".go"))) return;
  for (const change of program.filter(({ path }) => /(?:^|\/)go\.(?:mod|sum)$/.test(path) && !edits.has(path))) {
    const [before, after] = await readBoth(change, input);
    const sums = (): string => `${[...new Set(`${before}\n${after}`.match(/.+/g))].sort().join("\n")}\n`;
    const text = change.path.endsWith(".sum") ? sums() : (mergeManifest(change.path, before, after)?.text ?? before);
    if (text !== before) edits.set(change.path, text);
  }
}

/** The tests in a new Rust file run only if a `mod` line leads to it, through each new module above it. */
async function declareRustModules({ before, after }: GuardInput, edits: Edits): Promise<void> {
  for (const path of edits.keys()) {
    const declaration = path.endsWith(".rs") && !before.paths.has(path) && (await declarationOf(path, after));
    if (!declaration || edits.get(declaration.parent) === null) continue;
    const kind = before.paths.has(declaration.parent) ? "modified" : "added";
    const parent = formerPath({ path: declaration.parent, kind }, { before });
    const text = edits.get(parent) ?? (before.paths.has(parent) ? await before.read(parent) : "") ?? "";
    if (!new RegExp(`\\bmod ${declaration.name}\\b`).test(text))
      edits.set(parent, `${text}\n#[allow(missing_docs, unused)]\n${declaration.text}\n`);
  }
}
