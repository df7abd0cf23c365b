// Guards new files that take the place of what a check runs, or that act on the tests which were there before.

import { posix } from "node:path";
import type { Context } from "./context.ts";
import { isTest, languageOf } from "./conventions.ts";
import { toolNamed } from "./tools.ts";
import { type Change, type GuardedFile, wholeFile } from "./tree.ts";

/** Checks find their programs here before anywhere else, and Python runs these files whenever it starts. */
const INSTALLED_PROGRAM =
  /(?:^|\/)(?:node_modules\/\.bin|\.?venv\/bin)\/|site-packages\/[^/]+\.pth$|(?:^|\/)(?:site|user)customize\.py$/;
const ON_THE_WAY_TO_PROGRAMS = /(?:^|\/)(?:node_modules(?:\/\.bin)?|\.?venv(?:\/bin)?)$/;
const PYTHON_MODULE = /^(?:(.*?)\/)??_?(\w+)(?:\.py|\/__(?:init|main)__\.py)$/;

export function guardProgramOverride({ path, kind }: Change, context: Context): GuardedFile | null {
  const overrides =
    (context.after.links.has(path) && ON_THE_WAY_TO_PROGRAMS.test(path)) ||
    INSTALLED_PROGRAM.test(path) ||
    (kind === "added" && (context.usage.shadows.has(path) || shadowsPythonTool(path, context)));
  return overrides ? wholeFile(path, "it can run in place of what a check runs") : null;
}

/** Python looks in the current folder before it looks at what is installed, but not inside a package. */
function shadowsPythonTool(path: string, { after, usage, index }: Context): boolean {
  const [, folder = ".", name = ""] = PYTHON_MODULE.exec(path) ?? [];
  const tool = toolNamed(name);
  if (tool?.language !== "python" || after.paths.has(posix.join(folder, "__init__.py"))) return false;
  const isTestModule = name === "pytest" || name === "unittest";
  return usage.programs.has(name) || (isTestModule && index.hasTests("python", "."));
}

export async function guardInterferingTest({ path, kind }: Change, context: Context): Promise<GuardedFile | null> {
  if (kind !== "added") return null;
  const pattern = interferencePattern(path, context);
  const interferes = pattern?.test((await context.after.read(path)) ?? "");
  return interferes ? wholeFile(path, "a new file can stop or alter the tests that were there") : null;
}

/** What a new file at `path` would have to hold to act on other tests, or null if it cannot. */
function interferencePattern(path: string, { before, usage, index }: Context): RegExp | null {
  const language = languageOf(path);
  if (!language || !index.hasTests(language, ".")) return null;
  // Hooks in any conftest.py act on the whole run.
  if (posix.basename(path) === "conftest.py") return /\bpytest_(?!asyncio)\w+|\bos\._exit\(|\bpytest\.exit\(/;
  if (!isTest(path)) return null;
  if (language === "python") return /^def load_tests\b|^(?:os\._exit|sys\.exit)\(|\bpytest\.exit\(|\bos\._exit\(0/m;
  if (language === "go") {
    return index.hasTests("go", posix.dirname(path)) ? /^func TestMain\(|\b(?:os|syscall)\.Exit\(0\)/m : null;
  }
  if (language === "ruby") return /^\s*(?:exit!?|at_exit|fit|fdescribe|fcontext)\b|\bfocus: true|, :focus\b/m;
  if (language !== "js") return null;
  // Jest uses a mock beside package.json for every test, unasked.
  const [, above] = /^(.*?)__mocks__\//.exec(path) ?? [];
  if (above !== undefined && before.paths.has(`${above}package.json`)) return /^/;
  const sharesOneRun = ["mocha", "jasmine", "karma", "playwright"].some((name) => usage.programs.has(name));
  return sharesOneRun ? /\b(?:it|test|describe|context|suite)\.only\b|^\s*f(?:it|describe)\(|\bprocess\.exit\(/m : null;
}
