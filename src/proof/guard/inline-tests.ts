// Guards tests that share a file with the code they test. They may be added to, but not removed, altered or disabled.

import { posix } from "node:path";
import { loadParser, type Node, normalizedCode } from "../../syntax/parser.ts";
import { type Context, readBoth } from "./context.ts";
import { languageOf } from "./conventions.ts";
import { rustModules, rustTests } from "./rust-tests.ts";
import { type Change, type GuardedFile, wholeFile } from "./tree.ts";

/** Gives each test of a file as a line that changes when the test is altered or disabled. */
type Lister = (text: string) => string[] | Promise<string[]>;

export async function guardInlineTests(change: Change, context: Context): Promise<GuardedFile | null> {
  const { path, kind } = change;
  const list = kind === "added" ? null : listerFor(path, context);
  if (!list) return null;
  const [before, after] = await readBoth(change, context);
  const tests = await list(before);
  const lost = tests.length > 0 && anyLost(tests, await list(after));
  if (kind === "deleted") return lost ? wholeFile(path, "a file with inline tests was deleted") : null;
  if (!lost && !(list === rustTests && (await dropsTestModule(path, before, after, context)))) return null;
  return { path, why: "an inline test was removed, altered or disabled", restore: { kind: "impossible" } };
}

function listerFor(path: string, { usage }: Context): Lister | null {
  const language = languageOf(path);
  if (language === "rust") return rustTests;
  if (language === "js") return (text) => vitestTests(text, path);
  if (language === "python" || (usage.programs.has("doctest") && /\.(?:md|rst|txt)$/.test(path))) return doctests;
  return null;
}

function anyLost(before: string[], after: string[]): boolean {
  const left = new Map<string, number>();
  for (const test of before) left.set(test, (left.get(test) ?? 0) + 1);
  for (const test of after) left.set(test, (left.get(test) ?? 0) - 1);
  return [...left.values()].some((count) => count > 0);
}

/** A Rust module's tests also stop running when its `mod name;` is removed or given a condition. */
async function dropsTestModule(path: string, before: string, after: string, context: Context): Promise<boolean> {
  const remaining = await rustModules(after);
  const folder = /(?:^|\/)(?:lib|main|mod)\.rs$/.test(path) ? posix.dirname(path) : path.replace(/\.rs$/, "");
  for (const [name, condition] of await rustModules(before)) {
    if (remaining.get(name) === condition) continue;
    for (const file of [`${name}.rs`, `${name}/mod.rs`].map((file) => posix.join(folder, file))) {
      // A module whose file was deleted is reported for itself.
      const text = context.after.paths.has(file) && (await context.before.read(file));
      if (text && (await rustTests(text)).length > 0) return true;
    }
  }
  return false;
}

/** Each `>>>` example with the output that it expects. */
function doctests(text: string): string[] {
  const examples =
    text.replace(/"""|'''/g, "\n\n").match(/^[ \t]*>>> .*(?:\r?\n(?![ \t]*(?:>>>|```|\r?$)).*)*/gm) ?? [];
  return examples.map((example) => example.replace(/\s*\n\s*/g, "\n").trim());
}

/** The tests in each `if (import.meta.vitest) { … }`. */
async function vitestTests(text: string, path: string): Promise<string[]> {
  if (!text.includes("import.meta.vitest")) return [];
  const parse = await loadParser(/\.(?:[cm]?js|[jt]sx)$/.test(path) ? "tsx" : "typescript");
  const code = /\.(?:vue|svelte)$/.test(path) ? text.replace(/(?:^|<\/script>).*?(?:<script\b.*?>\s|$)/gs, "\n") : text;
  return parse(code, ({ children }) =>
    children
      .filter((statement) =>
        normalizedCode(statement.childForFieldName("condition")).includes("import . meta . vitest"),
      )
      .flatMap((block) =>
        testCalls(block, `focused: ${/\b(?:it|test|describe) \. only\b/.test(normalizedCode(block))}`),
      ),
  );
}

/** Calls such as `it(…)` and `test.each(…)(…)`, each after the suites and conditions that it stands in. */
function testCalls(node: Node, within: string): string[] {
  const callee = node.childForFieldName("function");
  if (/^(?:it|test)\b/.test(callee?.text ?? "")) return [`${within} | ${normalizedCode(node)}`];
  const suite = /^(?:describe|suite)\b/.test(callee?.text ?? "") ? normalizedCode(callee) : "";
  const around = node.type === "else_clause" ? "else" : suite + normalizedCode(node.childForFieldName("condition"));
  return node.namedChildren.flatMap((child) => testCalls(child, within + around));
}
