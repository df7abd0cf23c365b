// Follows checks through the base, as a shell would, to find everything that they run.

import { posix } from "node:path";
import picomatch from "picomatch";
import { parseShell, type Script } from "../../syntax/shell.ts";
import { RecentMap } from "../../system/recent-map.ts";
import { languageOf } from "./conventions.ts";
import { parseMakefile } from "./makefile.ts";
import { type Step, stepsOf } from "./programs.ts";
import { toolNamed } from "./tools.ts";
import { resolveLinks, type Tree } from "./tree.ts";

export interface CheckUsage {
  /** Files of the base that a check runs. */
  scripts: Set<string>;
  /** Files of the base that a check hands to a test runner. */
  tests: Set<string>;
  /** Paths that the base lacks, and that would be run in place of something it has. */
  shadows: Set<string>;
  programs: Set<string>;
  /** For each package.json, the scripts that would run before, after or in place of what a check runs now. */
  hooks: Map<string, Set<string>>;
}

/** The state of one shell. `folder` is absolute. */
interface ShellState {
  folder: string;
  variables: Map<string, string>;
}

/** Stands for the checkout, so that a path which leaves it names none of its files. */
const ROOT = "/@checkout";
/** How many levels of scripts that call scripts are followed. */
const DEEPEST_CALL = 100;
const OWN_FOLDER =
  /\$\(dirname (?:-- )?"?\$\{?(?:0|BASH_SOURCE(?:\[0\])?)\}?"?\)|\$\{(?:0|BASH_SOURCE(?:\[0\])?)%\/\*\}/g;
const VARIABLE = /\$\{(\w+)(?::?[-=]([^}]*))?\}/g;
const SHELL_SHEBANG = /^#!.*\b(?:ba|da|z|k)?sh\b/;
const SHARED_SETTINGS = /\b(?:package|vite\.config)\.\w+$/;
const SETUP_FILES = /\b(?:setupFiles\w*|global(?:Setup|Teardown)|require)["']?\s*:\s*(\[[^\]]*\]|\S+)/g;

/** Each goal follows the checks of all goals, so without this a long plan would spend its time parsing them again. */
const parsedChecks = new RecentMap<string, Script>(10_000);

export async function followChecks(checks: string[], base: Tree, folder: string = ""): Promise<CheckUsage> {
  const follower = new Follower(base);
  for (const check of checks) await follower.shell(check, posix.join(ROOT, folder));
  return follower.usage;
}

class Follower {
  readonly usage: CheckUsage = {
    scripts: new Set(),
    tests: new Set(),
    shadows: new Set(),
    programs: new Set(),
    hooks: new Map(),
  };
  readonly #base: Tree;
  readonly #visited = new Set<string>();
  /** The shell texts that are being followed, outermost first. */
  readonly #callers: string[] = [];

  constructor(base: Tree) {
    this.#base = base;
  }

  async shell(text: string, folder: string): Promise<void> {
    if (this.#isEndless(text, folder) || !this.#isFirstVisit("shell", folder, text)) return;
    const plain = text
      .replaceAll("$(git rev-parse --show-toplevel)", ROOT)
      .replace(/\$\(cd (?:-- )?([^\s()]+)[^()]*?(?:&&|;) *pwd[^()]*\)/g, (_, path: string) => path.replaceAll('"', ""))
      .replaceAll("$(pwd)", "$PWD");
    const script = await (this.#callers.length === 0 ? parseCheck(plain) : parseShell(plain));
    this.#callers.push(text);
    await this.#script(script, { folder, variables: new Map() });
    this.#callers.pop();
  }

  /** A script that calls itself could do so from ever deeper folders. After once, it must stay in those of the base. */
  #isEndless(text: string, folder: string): boolean {
    if (this.#callers.length >= DEEPEST_CALL) return true;
    if (this.#callers.filter((caller) => caller === text).length < 2) return false;
    return ![...this.#base.paths].some((path) => `${ROOT}/${path}`.startsWith(`${folder}/`));
  }

  async #script(script: Script, state: ShellState): Promise<void> {
    for (const command of script) {
      if (Array.isArray(command)) {
        await this.#script(command, { ...state });
        continue;
      }
      state.variables.set("PWD", state.folder);
      const words = command.words.flatMap((word, at) => {
        const value = word.replace(VARIABLE, (whole, name, fallback) => state.variables.get(name) ?? fallback ?? whole);
        return at === 0 && word.startsWith("$") ? value.split(" ") : value;
      });
      applyBuiltin(words, state);
      for (const step of stepsOf({ words, input: command.input })) await this.#step(step, state.folder);
    }
  }

  async #step(step: Step, folder: string): Promise<void> {
    switch (step.kind) {
      case "program":
        return this.#program(step.name, folder);
      case "shell":
        return this.shell(step.text, folder);
      case "file":
        return this.#file(step.path, step.shell, folder);
      case "tests":
        for (const path of this.#matching(folder, step.path.replace(/::.*/, ""))) this.usage.tests.add(path);
        return;
      case "python module":
        return this.#pythonModule(step.name, folder);
      case "package script":
        for (const manifest of this.#manifests(folder, step.everyPackage)) await this.#packageScript(manifest, step);
        return;
      case "recipes":
        return this.#recipes(step.files, step.targets, folder);
      case "in folder":
        for (const inner of step.steps) await this.#step(inner, posix.resolve(folder, step.folder));
    }
  }

  /** A test runner also runs the set-up files that its settings name. */
  async #program(name: string, folder: string): Promise<void> {
    this.usage.programs.add(name);
    const tool = toolNamed(name);
    if (tool?.kind !== "test runner" || tool.language !== "js" || !this.#isFirstVisit("tool", folder, name)) return;
    const inFolder = this.#matching(folder, "*");
    for (const path of inFolder.filter((path) => tool.settingsFolder(path) || SHARED_SETTINGS.test(path))) {
      const text = (await this.#base.read(path)) ?? "";
      const settings = path.endsWith("package.json") ? JSON.stringify(readJson(text)[name] ?? "") : text;
      for (const [, list = ""] of settings.matchAll(SETUP_FILES)) {
        for (const file of list.replaceAll("<rootDir>", ".").match(/[\w./-]+/g) ?? [])
          await this.#file(file, false, folder);
      }
    }
  }

  async #file(name: string, isShell: boolean, folder: string): Promise<void> {
    const guesses = ["", ".js", ".ts", "/index.js", "/__main__.py", "/main.go"].map((ending) => name + ending);
    const named = isGlob(name) ? this.#matching(folder, name) : this.#firstOf(folder, guesses);
    for (const path of new Set([...named, ...this.#behindLinks([...named, inCheckout(folder, name)])])) {
      this.usage.scripts.add(path);
      const language = languageOf(path);
      if (!isShell && language !== undefined && language !== "shell") continue;
      const text = (await this.#base.read(path)) ?? "";
      if (isShell || language === "shell" || SHELL_SHEBANG.test(text)) {
        await this.shell(text.replace(OWN_FOLDER, posix.join(ROOT, posix.dirname(path))), folder);
      }
    }
  }

  #behindLinks(paths: string[]): string[] {
    return paths.flatMap((path) => resolveLinks(this.#base, path) ?? []).filter((path) => this.#base.paths.has(path));
  }

  #pythonModule(name: string, folder: string): void {
    const stem = name.replaceAll(".", "/");
    const files = [`${stem}/__main__.py`, `${stem}.py`];
    const [path] = this.#firstOf(folder, [...files, ...files.map((file) => `src/${file}`)]);
    if (path) this.usage.scripts.add(path);
  }

  #manifests(folder: string, everyPackage: boolean): string[] {
    if (everyPackage) return this.#matching(ROOT, "**/package.json").filter((path) => !path.includes("node_modules/"));
    const nearestFirst = foldersUpFrom(folder).map((above) => posix.join(above, "package.json"));
    return this.#firstOf(folder, nearestFirst);
  }

  async #packageScript(manifest: string, { name, orProgram }: { name: string; orProgram: boolean }): Promise<void> {
    if (name === "" || !this.#isFirstVisit("package script", manifest, name)) return;
    const scripts: Record<string, unknown> = Object(readJson((await this.#base.read(manifest)) ?? "").scripts);
    const hooks = this.usage.hooks.get(manifest) ?? new Set();
    this.usage.hooks.set(manifest, hooks);
    if (orProgram && toolNamed(name)) hooks.add(name);
    const named = Object.keys(scripts).filter((script) => picomatch.isMatch(script, name));
    for (const script of named) {
      hooks.add(`pre${script}`).add(`post${script}`);
      for (const text of [scripts[`pre${script}`], scripts[script], scripts[`post${script}`]]) {
        if (typeof text === "string") await this.shell(text, posix.join(ROOT, posix.dirname(manifest)));
      }
    }
  }

  async #recipes(candidates: string[], targets: string[], folder: string): Promise<void> {
    const files = new Set(this.#firstOf(folder, candidates));
    let text = "";
    for (const path of files) {
      this.usage.scripts.add(path);
      text += `${(await this.#base.read(path)) ?? ""}\n`;
      for (const include of parseMakefile(text).includes) {
        const found = this.#matching(folder, include);
        if (found.length === 0) this.usage.shadows.add(inCheckout(folder, include));
        for (const included of found) files.add(included);
      }
    }
    for (const command of parseMakefile(text).commandsFor(targets)) await this.shell(command, folder);
  }

  /** The first of `names` that the base has, if any. Those before it would take its place. */
  #firstOf(folder: string, names: string[]): string[] {
    const paths = names.map((name) => inCheckout(folder, name));
    const found = paths.findIndex((path) => this.#base.paths.has(path));
    if (found < 0) return [];
    for (const path of paths.slice(0, found)) this.usage.shadows.add(path);
    return paths.slice(found, found + 1);
  }

  #matching(folder: string, pattern: string): string[] {
    const path = inCheckout(folder, pattern);
    if (this.#base.paths.has(path)) return [path];
    if (!isGlob(pattern)) return [];
    const matches = picomatch(path, { dot: true });
    return [...this.#base.paths].filter((candidate) => matches(candidate));
  }

  #isFirstVisit(...key: string[]): boolean {
    const size = this.#visited.size;
    return this.#visited.add(JSON.stringify(key)).size > size;
  }
}

async function parseCheck(text: string): Promise<Script> {
  const script = parsedChecks.get(text) ?? (await parseShell(text));
  parsedChecks.set(text, script);
  return script;
}

/** Applies `cd`, assignments and `for`. A loop's variable stands for the glob that it runs over. */
function applyBuiltin(words: string[], state: ShellState): void {
  const [name = "", ...args] = words.filter((word) => !/^(?:if|then|else|do|\{|--|export|local|readonly)$/.test(word));
  const [, variable, value = ""] = /^(\w+)=(.*)/s.exec(name) ?? [];
  if (variable) state.variables.set(variable, value);
  if (name === "for" && args[0]) {
    const values = args.slice(2).join(",");
    state.variables.set(args[0], args.length > 3 ? `{${values}}` : values);
  }
  if ((name === "cd" || name === "pushd") && args[0] && !/^-$|\$/.test(args[0])) {
    state.variables.set("OLDPWD", state.folder);
    state.folder = posix.resolve(state.folder, args[0]);
  } else if (name === "popd" || (name === "cd" && args[0] === "-")) {
    state.folder = state.variables.get("OLDPWD") ?? state.folder;
  }
}

function inCheckout(folder: string, name: string): string {
  return posix.relative(ROOT, posix.resolve(folder, name));
}

/** `folder` and each folder above it, nearest first. */
function foldersUpFrom(folder: string): string[] {
  const parent = posix.dirname(folder);
  return parent === folder ? [folder] : [folder, ...foldersUpFrom(parent)];
}

function isGlob(name: string): boolean {
  return /[*?]|\{.*,.*\}/.test(name);
}

function readJson(text: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(text.trimStart()));
  } catch {
    return {}; // a broken manifest runs nothing
  }
}
