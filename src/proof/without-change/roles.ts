// Says what each changed file is to the checks: a test, the program under test, or neither.

import { posix } from "node:path";
import { isTest, languageOf } from "../guard/conventions.ts";
import type { GuardInput } from "../guard/find.ts";
import { type CheckUsage, followChecks } from "../guard/follow-checks.ts";
import { TOOLS } from "../guard/tools.ts";
import { type Change, resolveLinks } from "../guard/tree.ts";
import { isNamedAfter, refersTo } from "./references.ts";
import { isRustTestModule } from "./rust-modules.ts";

/**
 * `test`: a test, or a helper, fixture or setting that is there for tests alone.
 * `incidental`: docs, and the settings of linters, editors and CI.
 * `program`: all else. It may hold inline tests or test settings.
 */
export type Role = "test" | "incidental" | "program";

/** Nothing but tests is kept in these, or named so. Other test-like names may be the program's. */
const SURELY_TEST =
  /^(?:(?:packages|apps|crates)\/[^/]+\/)?(?:tests?|specs?|e2e)\/|(?:^|\/)(?:__\w+__|testdata|src\/test)\/|\.(?:test|spec|test-d|cy)\.\w+$|_test\.go$/;
const DECLARES_TESTS =
  /^\s*(?:(?:async )?def test|(?:await )?(?:it|test|describe|suite)(?:\.\w+)*\(\s*["'`[])|^class \w+\(.*TestCase\)/m;
const USES_TEST_LIBRARY =
  /(?:from|require\()\s*["'](?:node:test|vitest|chai|sinon|@jest\/globals|@testing-library\/[\w-]+)["']|^(?:import|from) (?:pytest|unittest)\b|^(?:import)?\s*"testing"$/m;
const ASSERTS_AT_TOP_LEVEL = /^(?:await )?(?:assert|expect)\b/m;
const CHECK_NAME =
  /(?:^|[/._-])(?:tests?|checks?|verify|smoke|assert|repro\w*|regressions?|acceptance|prove|ci)[/._-]/i;
const HELPER_NAME =
  /(?:^|[/._-])(?:test(?:ing)?[-_]?(?:utils?|helpers?|support|lib|kit|setup)|fixtures?|mocks?|fakes?|stubs?)[/._-]/i;
/** A program may well have such files. They are taken for the tests' only when they are new. */
const NEW_HELPER_NAME = /(?:^|[/._-])(?:helpers?|support|testing|harness|factories|samples?|cases|expected)[/._-]/i;
const TEST_REQUIREMENTS = /(?:^|\/)(?:requirements[-_./](?:dev|test)\w*|(?:dev|test)\w*[-_]requirements)\.(?:txt|in)$/;
const INCIDENTAL =
  /(?:^|\/)(?:README|CHANGE(?:LOG|S)|HISTORY|NEWS|CONTRIBUTING|AUTHORS|LICEN[CS]E)(?:\.(?:md|rst|txt))?$|^[^/]+\.(?:md|rst|adoc)$|(?:^|\/)docs?\/.*\.(?:mdx?|rst|txt|adoc|png|svg)$|^\.(?:github|changeset|vscode)\/|(?:^|\/)\.(?:gitignore|editorconfig)$/;
const RECORD_OF_CHANGES = /(?:^|\/)(?:CHANGE(?:LOG|S)|HISTORY|NEWS)\b|^\.changeset\//;
export const MANIFEST = /(?:^|\/)(?:package\.json|deno\.json|pyproject\.toml|setup\.cfg|Cargo\.toml|go\.mod)$/;
export const LOCK_FILE = /\.lockb?$|-lock\.(?:json|yaml)$|(?:^|\/)(?:go\.sum|npm-shrinkwrap\.json)$/;
/** How many unchanged files are read to learn whether the program uses a file. The nearest come first. */
const MOST_READ = 200;

export async function rolesOf(input: GuardInput): Promise<Map<string, Role>> {
  return new RoleFinder(input, await followChecks(input.checks, input.after, input.folder)).find();
}

class RoleFinder {
  readonly #input: GuardInput;
  readonly #usage: CheckUsage;
  readonly #roles = new Map<string, Role>();
  readonly #texts = new Map<string, string>();

  constructor(input: GuardInput, usage: CheckUsage) {
    [this.#input, this.#usage] = [input, usage];
  }

  async find(): Promise<Map<string, Role>> {
    const { changes, after } = this.#input;
    for (const change of changes) this.#roles.set(change.path, await this.#ownRole(change));
    // A helper may have helpers of its own, so each one that is found joins the list.
    const tests = changes.map(({ path }) => path).filter((path) => this.#roles.get(path) === "test");
    const others = new Set(changes.filter((change) => this.#mayServeTests(change)));
    for (const test of tests) {
      const target = after.links.has(test) ? resolveLinks(after, test) : null;
      for (const change of others) {
        if (target !== change.path && !refersTo(await this.#text(test), change.path)) continue;
        others.delete(change);
        if (!(await this.#looksLikeHelper(change)) || (await this.#isProgram(change))) continue;
        this.#roles.set(change.path, "test");
        tests.push(change.path);
      }
      // A script of CI's, or a text that the program uses, is what is under test once a test reads it.
      for (const [path, role] of this.#roles) {
        const mayBeProgram = role === "incidental" && INCIDENTAL.test(path) && !RECORD_OF_CHANGES.test(path);
        if (mayBeProgram && names(await this.#text(test), path)) this.#roles.set(path, "program");
      }
    }
    return this.#roles;
  }

  async #ownRole(change: Change): Promise<Role> {
    const { path } = change;
    const tools = TOOLS.filter((tool) => tool.settingsFolder(path) !== null);
    if (tools.some(({ kind }) => kind === "test runner") || TEST_REQUIREMENTS.test(path)) return "test";
    if (await this.#isTest(change)) return "test";
    const isLinterSetting = tools.some(({ name }) => !/^(?:tsc|turbo|nx|rake)$/.test(name));
    return isLinterSetting || INCIDENTAL.test(path) ? "incidental" : "program";
  }

  async #isTest(change: Change): Promise<boolean> {
    const { path, kind } = change;
    const { before, after } = this.#input;
    const language = languageOf(path);
    if (isTest(path) && (SURELY_TEST.test(path) || !language)) return true;
    if (!language && /\.(?:md|rst|txt)$/.test(path)) return this.#holdsDoctests(path);
    if (language === "rust") return isRustTestModule(path, kind === "deleted" ? before : after);
    const isRun = this.#usage.scripts.has(path) || this.#usage.tests.has(path);
    if (!isRun && !isTest(path) && !HELPER_NAME.test(path)) return /(?:^|\/)tsconfig\.(?:test|spec)\.json$/.test(path);

    const text = await this.#text(path);
    if (text.includes("import.meta.vitest")) return false;
    if (isTest(path) && DECLARES_TESTS.test(text)) return true;
    // A Python program may hold tests of its own.
    const holdsTests = DECLARES_TESTS.test(text) && (language !== "python" || kind === "added");
    const isCheck = holdsTests || ASSERTS_AT_TOP_LEVEL.test(text) || CHECK_NAME.test(`${path}.`);
    const isHelper = HELPER_NAME.test(path) && (/test|fixture/i.test(path) || USES_TEST_LIBRARY.test(text));
    return (isTest(path) || isHelper || (isRun && isCheck)) && !(await this.#isProgram(change));
  }

  async #holdsDoctests(path: string): Promise<boolean> {
    const crate = posix.join(posix.dirname(path), "src/lib.rs");
    if ((await this.#text(crate)).includes(`include_str!("../${posix.basename(path)}")`)) return true;
    const runsPython = ["doctest", "pytest", "unittest", "tox"].some((name) => this.#usage.programs.has(name));
    return runsPython && /^\s*>>> /m.test(await this.#text(path));
  }

  #mayServeTests({ path, kind }: Change): boolean {
    if (this.#roles.get(path) !== "program" || MANIFEST.test(path) || LOCK_FILE.test(path)) return false;
    return kind === "added" || (kind === "modified" && HELPER_NAME.test(path));
  }

  /** New code that only tests use is most often the feature itself. So a helper must show what it is. */
  async #looksLikeHelper({ path }: Change): Promise<boolean> {
    if (HELPER_NAME.test(path) || NEW_HELPER_NAME.test(path)) return true;
    const text = await this.#text(path);
    if (languageOf(path))
      return USES_TEST_LIBRARY.test(text) || (/\.[cm]?[jt]s$|\.py$/.test(path) && !/\(|\bclass\b/.test(text));
    return !text.startsWith("#!") && !this.#input.checks.some((check) => check.includes(path));
  }

  /** Whether a file has tests of its own, is published by a manifest, or is used by the program. */
  async #isProgram({ path, kind }: Change): Promise<boolean> {
    const { after, changes } = this.#input;
    const language = languageOf(path);
    const paths = [...after.paths].filter((other) => other !== path);
    if (/(?:^|\/)bin\//.test(path) && !isTest(path) && !this.#usage.scripts.has(path)) return true;
    if (language && paths.some((other) => isNamedAfter(other, path))) return true;
    for (const manifest of paths.filter((other) => MANIFEST.test(other) && isWithin(path, posix.dirname(other))))
      if (publishes(await this.#text(manifest), path)) return true;

    const isCode = (other: string): boolean =>
      (language ? languageOf(other) === language : languageOf(other) !== undefined) &&
      !isTest(other) &&
      !HELPER_NAME.test(other) &&
      !this.#usage.tests.has(other) &&
      !(this.#usage.scripts.has(other) && CHECK_NAME.test(other)) &&
      !TOOLS.some((tool) => tool.settingsFolder(other) !== null) &&
      !/(?:^|\/)vite\.config\./.test(other);
    const folder = posix.dirname(path);
    const code = paths.filter(isCode);
    // The files of a Go package use each other without naming each other.
    if (
      language === "go" &&
      code.some((other) => posix.dirname(other) === folder && this.#input.before.paths.has(other))
    )
      return true;
    const changed = new Set(changes.map((change) => change.path));
    const nearness = (other: string): number =>
      changed.has(other) ? Number.MAX_SAFE_INTEGER : [...path].findIndex((letter, at) => other[at] !== letter);
    // Code that was there can use new code only if it changed. New data it may find by itself.
    const users = kind === "added" && language ? code.filter((other) => changed.has(other)) : code;
    for (const user of users.sort((a, b) => nearness(b) - nearness(a)).slice(0, MOST_READ)) {
      if (NEW_HELPER_NAME.test(user) && !this.#input.before.paths.has(user)) continue;
      if (refersTo((await this.#text(user)).replace(/#\[cfg\(test\)\]\s*mod \w+ \{.*/s, ""), path)) return true;
    }
    return false;
  }

  /** As the goal leaves it, or as it was if the goal deleted it. */
  async #text(path: string): Promise<string> {
    const tree = [this.#input.after, this.#input.before].find(({ paths }) => paths.has(path));
    const text = this.#texts.get(path) ?? (await tree?.read(path)) ?? "";
    this.#texts.set(path, text);
    return text;
  }
}

/** Data counts only by its own name, since a test may name its folder for another reason. */
function names(text: string, path: string): boolean {
  return languageOf(path) ? refersTo(text, path) : text.includes(posix.basename(path));
}

export function isWithin(path: string, folder: string): boolean {
  return folder === "." || path.startsWith(`${folder}/`);
}

/** Whether a manifest names the file, or what is built from it, as a command or an entry point. */
function publishes(manifest: string, path: string): boolean {
  const entries = manifest.match(/"(?:bin|main|module|exports)"\s*:\s*(?:"[^"]*"|\{(?:[^{}]|\{[^{}]*\})*\})/g) ?? [];
  const commands = /^\[(?:project|tool\.poetry)\.scripts\][^[]*/m.exec(manifest)?.[0] ?? "";
  return refersTo(entries.join("\n") + commands.replace(/.*["']([\w.]+):.*/g, "import $1"), path);
}
