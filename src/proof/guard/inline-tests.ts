// Guards tests that share a file with the code they test. They may be added to, but not removed, altered or disabled.

import { posix } from "node:path";
import { type Context, readBoth } from "./context.ts";
import { languageOf } from "./conventions.ts";
import { rustModules, rustTests } from "./rust-tests.ts";
import { flatten, isGroup, parseCode, type Token } from "./tokens.ts";
import { type Change, type GuardedFile, wholeFile } from "./tree.ts";

/** Gives each test of a file as a line that changes when the test is altered or disabled. */
type Lister = (text: string) => string[];

export async function guardInlineTests(change: Change, context: Context): Promise<GuardedFile | null> {
  const { path, kind } = change;
  const list = kind === "added" ? null : listerFor(path, context);
  if (!list) return null;
  const [before, after] = await readBoth(change, context);
  const lost = anyLost(list(before), list(after));
  if (kind === "deleted") return lost ? wholeFile(path, "a file with inline tests was deleted") : null;
  if (!lost && !(list === rustTests && (await unplugsTests(path, before, after, context)))) return null;
  return { path, why: "an inline test was removed, altered or disabled", restore: { kind: "impossible" } };
}

function listerFor(path: string, { reach }: Context): Lister | null {
  const language = languageOf(path);
  if (language === "rust") return rustTests;
  if (language === "js") return vitestTests;
  if (language === "python" || (reach.programs.has("doctest") && /\.(?:md|rst|txt)$/.test(path))) return doctests;
  return null;
}

function anyLost(before: string[], after: string[]): boolean {
  const left = new Map<string, number>();
  for (const test of before) left.set(test, (left.get(test) ?? 0) + 1);
  for (const test of after) left.set(test, (left.get(test) ?? 0) - 1);
  return [...left.values()].some((count) => count > 0);
}

/** A Rust module's tests also stop running when its `mod name;` is removed or given a condition. */
async function unplugsTests(path: string, before: string, after: string, context: Context): Promise<boolean> {
  const remaining = rustModules(after);
  const folder = /(?:^|\/)(?:lib|main|mod)\.rs$/.test(path) ? posix.dirname(path) : path.replace(/\.rs$/, "");
  for (const [name, condition] of rustModules(before)) {
    if (remaining.get(name) === condition) continue;
    for (const file of [`${name}.rs`, `${name}/mod.rs`].map((file) => posix.join(folder, file))) {
      // A module whose file was deleted is reported for itself.
      if (context.after.paths.has(file) && rustTests((await context.before.read(file)) ?? "").length > 0) return true;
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
function vitestTests(text: string): string[] {
  if (!text.includes("import.meta.vitest")) return [];
  const tokens = parseCode(text, "js");
  return tokens.flatMap((token, at) => {
    const body = tokens[at + 1];
    if (tokens[at - 1] !== "if" || !isGroup(token, "(") || !isGroup(body, "{")) return [];
    const condition = flatten(token.tokens);
    if (!condition.includes("import . meta . vitest")) return [];
    const focused = /\b(?:it|test|describe) \. only\b/.test(flatten(body.tokens));
    return testCalls(body.tokens, `${condition} | ${focused}`);
  });
}

/** Calls such as `it(…)` and `test.each(…)(…)`, each after the suites and conditions that it stands in. */
function testCalls(tokens: Token[], within: string): string[] {
  return tokens.flatMap((token, at) => {
    if (isGroup(token, "{")) return testCalls(token.tokens, tokens[at - 2] === "if" ? `${within} | if` : within);
    if (typeof token !== "string" || !/^(?:it|test|describe|suite)$/.test(token) || tokens[at - 1] === ".") return [];
    let end = at + 1;
    while (tokens[end] === "." || tokens[end - 1] === "." || isGroup(tokens[end], "(")) end++;
    const last = tokens[end - 1];
    if (!isGroup(last, "(")) return [];
    if (token === "it" || token === "test") return [`${within} | ${flatten(tokens.slice(at, end))}`];
    return testCalls(last.tokens, `${within} | ${flatten(tokens.slice(at, end - 1))}`);
  });
}
