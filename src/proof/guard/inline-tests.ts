// Guards tests that share a file with the code they test. They may be added to, but not removed, altered or disabled.

import { posix } from "node:path";
import { loadParser, type Node, normalizedCode } from "../../syntax/parser.ts";
import { applySplices, codeIn, grammarOf, sourceReader } from "../../syntax/source.ts";
import { type ChangedTest, namingTests, TestVersions } from "./changed-tests.ts";
import { type Context, readBoth } from "./context.ts";
import { languageOf } from "./conventions.ts";
import { type ListedTest, rustModules, rustTests } from "./rust-tests.ts";
import { type Change, type GuardedFile, wholeFile } from "./tree.ts";

type Lister = (text: string) => ListedTest[] | Promise<ListedTest[]>;

export async function guardInlineTests(change: Change, context: Context): Promise<GuardedFile | null> {
  const { path, kind } = change;
  const list = kind === "added" ? null : listerFor(path, context);
  if (!list) return null;
  const [before, after] = await readBoth(change, context);
  const tests = await list(before);
  const read = tests.some(({ documents }) => !documents) ? await sourceReader(path) : null;
  const versions = read && new TestVersions(read(before), read(after));
  // A test that only gained assertions is compared as it was.
  const remaining = tests.length > 0 ? await list(applySplices(after, versions?.growthUndone() ?? [])) : [];
  const lost = lostTests(tests, remaining);
  const isGuarded =
    lost.length > 0 ||
    versions?.inlineTestsAreDisturbed() ||
    (kind === "modified" && list === rustTests && (await dropsTestModule(path, before, after, context)));
  if (!isGuarded) return null;
  const file: GuardedFile =
    kind === "deleted"
      ? wholeFile(path, "a file with inline tests was deleted")
      : { path, why: "an inline test was removed, altered or disabled", restore: { kind: "impossible" } };
  return namingTests(file, [...(versions?.changedTests() ?? []), ...changedDoctests(lost, remaining)]);
}

function changedDoctests(lost: ListedTest[], remaining: ListedTest[]): ChangedTest[] {
  const documented = (tests: ListedTest[]): Set<string> => new Set(tests.flatMap(({ documents }) => documents ?? []));
  const left = documented(remaining);
  return [...documented(lost)].map((name) => ({
    name: `${name} (doctest)`,
    fate: left.has(name) ? "altered" : "removed",
  }));
}

function listerFor(path: string, { usage }: Context): Lister | null {
  const language = languageOf(path);
  if (language === "rust") return rustTests;
  if (language === "js") return (text) => vitestTests(text, path);
  if (language === "python" || (usage.programs.has("doctest") && /\.(?:md|rst|txt)$/.test(path))) return doctests;
  return null;
}

function lostTests(before: ListedTest[], after: ListedTest[]): ListedTest[] {
  const left = new Map<string, number>();
  for (const { code } of after) left.set(code, (left.get(code) ?? 0) + 1);
  return before.filter(({ code }) => {
    const count = left.get(code) ?? 0;
    left.set(code, count - 1);
    return count <= 0;
  });
}

/** A Rust module's tests also stop running when its `mod name;` is removed or given a condition. */
async function dropsTestModule(path: string, before: string, after: string, context: Context): Promise<boolean> {
  const remaining = await rustModules(after);
  const folder = /(?:^|\/)(?:lib|main|mod)\.rs$/.test(path) ? posix.dirname(path) : path.replace(/\.rs$/, "");
  for (const [name, condition] of await rustModules(before)) {
    if (remaining.get(name) !== condition && (await moduleHasTests(posix.join(folder, name), context))) return true;
  }
  return false;
}

/** In its own file or in a module below it. `stem` is its path without `.rs` or `/mod.rs`. */
async function moduleHasTests(stem: string, context: Context): Promise<boolean> {
  for (const file of [`${stem}.rs`, `${stem}/mod.rs`]) {
    const text = (await context.before.read(file)) ?? "";
    // A file that was deleted is reported for itself.
    if (context.after.paths.has(file) && (await rustTests(text)).length > 0) return true;
    for (const name of (await rustModules(text)).keys()) {
      if (await moduleHasTests(`${stem}/${name}`, context)) return true;
    }
  }
  return false;
}

/** Each `>>>` example with the output that it expects. */
function doctests(text: string): ListedTest[] {
  const pattern = /^[ \t]*(?:(?:async )?def|class) (\w+)|^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:>>>|```|\r?$)).*)*/gm;
  const examples: ListedTest[] = [];
  let documents = "the file";
  for (const [passage, declared] of text.replace(/"""|'''/g, "\n\n").matchAll(pattern)) {
    if (declared) documents = declared;
    else examples.push({ code: passage.replace(/\s*\n\s*/g, "\n").trim(), documents });
  }
  return examples;
}

/** The tests in each `if (import.meta.vitest) { … }`. */
async function vitestTests(text: string, path: string): Promise<ListedTest[]> {
  if (!text.includes("import.meta.vitest")) return [];
  const parse = await loadParser(grammarOf(path) ?? "typescript");
  return parse(codeIn(path, text), ({ children }) =>
    children
      .filter((statement) =>
        normalizedCode(statement.childForFieldName("condition")).includes("import . meta . vitest"),
      )
      .flatMap((block) =>
        testCalls(block, `focused: ${/\b(?:it|test|describe) \. only\b/.test(normalizedCode(block))}`),
      )
      .map((code) => ({ code })),
  );
}

/** Calls such as `it(…)` and `test.each(…)(…)`, each after the suites and conditions that it stands in. */
function testCalls(node: Node, within: string): string[] {
  const callee = node.childForFieldName("function");
  if (/^(?:it|test)\b/.test(callee?.text ?? "")) return [`${within} | ${normalizedCode(node)}`];
  const suite = /\b(?:describe|suite)\b/.test(callee?.text ?? "") ? normalizedCode(callee) : "";
  const around = node.type === "else_clause" ? "else" : suite + normalizedCode(node.childForFieldName("condition"));
  return node.namedChildren.flatMap((child) => testCalls(child, within + around));
}
