// Knows how programs read their arguments: which of them name something to run, and which are only data.

import { posix } from "node:path";
import type { Command } from "../../syntax/shell.ts";
import { toolNamed } from "./tools.ts";

/** One thing that a command runs. Paths are as the command gives them. */
export type Step =
  | { kind: "file"; path: string; shell: boolean }
  | { kind: "tests"; path: string }
  | { kind: "python module"; name: string }
  | { kind: "shell"; text: string }
  | { kind: "program"; name: string }
  | { kind: "package script"; name: string; everyPackage: boolean; orProgram: boolean }
  | { kind: "recipes"; files: string[]; targets: string[] }
  | { kind: "in folder"; folder: string; steps: Step[] };

interface Arguments {
  /** The operands, and everything after the first of them when options end there. */
  operands: string[];
  has(...names: string[]): boolean;
  valuesOf(...names: string[]): string[];
}

type Reader = (args: string[], input: string[]) => Step[];

const ASSIGNMENT = /^\w+=/;
const NODE_PRELOADS = ["-r", "--require", "--import", "--loader", "--experimental-loader", "--test-reporter"];
const SETTINGS_OPTIONS = ["-c", "--config", "--config-file", "--rcfile", "--project", "--require", "--file", "--setup"];

export function stepsOf({ words, input }: Omit<Command, "output">): Step[] {
  const [first = "", ...args] = words;
  if (first === "") return [];
  if (ASSIGNMENT.test(first)) {
    const preloads = first.startsWith("NODE_OPTIONS=") ? node(first.replace(ASSIGNMENT, "").split(" "), []) : [];
    return [...preloads, ...stepsOf({ words: args, input })];
  }
  const name = posix
    .basename(first)
    .replace(/^(python|pypy)[\d.]*$|(?<=.)@.*/, (_, python) => (python ? "python" : ""));
  const read = READERS.get(name) ?? (toolNamed(name) ? (args: string[]) => knownTool(name, args) : undefined);
  return [{ kind: "program", name }, ...(first.includes("/") ? [file(first)] : []), ...(read?.(args, input) ?? [])];
}

/** `valued` are the options that take a value. Options end at the first operand, unless they may come `anywhere`. */
function readArguments(args: string[], valued: string[], anywhere = false): Arguments {
  const options: { name: string; value: string | undefined }[] = [];
  const operands: string[] = [];
  const rest = [...args];
  while (rest.length > 0 && (anywhere || operands.length === 0)) {
    const word = rest.shift() ?? "";
    if (word === "--") break;
    const [, name, value] = /^(-[^=]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name) options.push({ name, value: value ?? (valued.includes(name) ? rest.shift() : undefined) });
    else operands.push(word);
  }
  return {
    operands: [...operands, ...rest],
    has: (...names) => options.some(({ name }) => names.includes(name)),
    valuesOf: (...names) => options.flatMap(({ name, value }) => (names.includes(name) && value ? [value] : [])),
  };
}

const isOperand = (word: string): boolean => !word.startsWith("-");
const file = (path: string): Step => ({ kind: "file", path, shell: false });
const tests = (path: string): Step => ({ kind: "tests", path });
const shellText = (text: string): Step => ({ kind: "shell", text });
const command = (words: string[], input: string[] = []): Step[] => stepsOf({ words, input });
const inFolder = ([folder]: string[], steps: Step[]): Step[] =>
  folder ? [{ kind: "in folder", folder, steps }] : steps;
/** An interpreter runs its first operand, or else its input. */
const scriptOf = ([first]: string[], input: string[]): string[] => (first && first !== "-" ? [first] : input);

/** A program that runs the rest of its arguments as a command, after `own` operands of its own. */
function wrapper(valued: string[] = [], own = 0): Reader {
  return (args, input) => command(readArguments(args, valued).operands.slice(own), input);
}

/** `uv run …`, `bundle exec …` and the like. */
function launcher(verb: string): Reader {
  const valued = "--directory --project --with --python -p --extra --group --package --env-file -C".split(" ");
  return (args, input) => {
    const outer = readArguments(args, valued);
    if (outer.operands[0] !== verb) return [];
    const inner = readArguments(outer.operands.slice(1), valued);
    const words = inner.has("-m") ? ["-m", ...inner.operands] : inner.operands;
    const steps = /^-m$|\.py$/.test(words[0] ?? "") ? python(words, input) : command(words, input);
    return inFolder([...outer.valuesOf("--directory", "-C"), ...inner.valuesOf("--directory")], steps);
  };
}

function interpreter(inline: string[], valued: string[] = []): Reader {
  return (args, input) => {
    const given = readArguments(args, [...inline, ...valued]);
    return given.has(...inline) ? [] : scriptOf(given.operands, input).map(file);
  };
}

function shell(args: string[], input: string[]): Step[] {
  // Short options may be joined, as in `-ec` and `-euo pipefail`.
  const separate = args.flatMap((word) => (/^-[a-z]+$/i.test(word) ? [...word.slice(1)].map((c) => `-${c}`) : word));
  const given = readArguments(separate, ["-o", "-O"]);
  if (given.has("-n")) return [];
  if (given.has("-c")) return given.operands.slice(0, 1).map(shellText);
  return scriptOf(given.operands, input).map((path) => ({ kind: "file", path, shell: true }));
}

function node(args: string[], input: string[]): Step[] {
  const inline = ["-e", "--eval", "-p", "--print", "-pe"];
  const valued = [...NODE_PRELOADS, ...inline, "--run", "--env-file", "--test-name-pattern", "--tsconfig", "-C"];
  const given = readArguments(args, valued);
  const preloads = given.valuesOf(...NODE_PRELOADS).map(file);
  if (given.has("--run")) return given.valuesOf("--run").map((name) => packageScript(name));
  if (given.has("--test")) return [...preloads, ...given.operands.map(tests)];
  if (given.has(...inline, "-c", "--check")) return preloads;
  return [...preloads, ...scriptOf(given.operands, input).map(file)];
}

function python(args: string[], input: string[]): Step[] {
  const valued = ["-c", "-W", "-X"];
  const given = readArguments(args, valued);
  const [name = "", ...rest] = given.operands;
  if (given.has("-c")) return [];
  if (given.has("-m")) return [{ kind: "python module", name }, ...command([name, ...rest])];
  return scriptOf(given.operands, input).map(file);
}

/** A test runner runs the files it is given. A checker only reads them. */
function knownTool(name: string, args: string[]): Step[] {
  const settingsOptions = [...SETTINGS_OPTIONS, "-r", ...(name === "tsc" ? ["-p"] : [])];
  const given = readArguments(args, [...settingsOptions, "--cov", "--ignore", "--exclude", "-k", "-m"], true);
  const readsSources = name === "doctest" || given.has("--doctest-modules", "--findRelatedTests");
  const runsOperands = toolNamed(name)?.kind === "test runner" && !readsSources;
  return [
    ...given.valuesOf(...settingsOptions).map(file),
    ...(runsOperands ? given.operands.map(tests) : []),
    ...(args.some((word) => word.startsWith("--doctest")) ? command(["doctest"]) : []),
  ];
}

function packageScript(name: string, everyPackage = false, orProgram = false): Step {
  return { kind: "package script", name, everyPackage, orProgram };
}

function packageManager(manager: "npm" | "pnpm" | "yarn" | "bun"): Reader {
  const folders = ["--prefix", "-C", "--dir", "--cwd"];
  const filters = ["--workspace", "--filter", "-F", ...(manager === "npm" ? ["-w"] : [])];
  const valued = [...folders, ...filters, "--loglevel", "--reporter"];
  return (args, input) => {
    // npm reads its own options wherever they stand. The others hand what follows a script's name to the script.
    const given = readArguments(args, valued, manager === "npm");
    const everyPackage = given.has(...filters, "--workspaces", "-ws", "-r", "--recursive");
    const stepsFor = ([verb = "", ...rest]: string[], everywhere: boolean): Step[] => {
      const operands = readArguments(rest, valued).operands;
      if (["exec", "dlx", "x"].includes(verb)) return command(operands, input);
      if (verb === "workspace" || verb === "workspaces") return stepsFor(operands.slice(1).filter(isOperand), true);
      const [name = "", ...extra] = ["run", "run-script"].includes(verb) ? operands : [verb, ...rest];
      if (manager === "npm") return [packageScript(name === "t" ? "test" : name, everywhere)];
      return [
        packageScript(name, everywhere, true),
        ...command([name, ...extra]),
        ...(manager === "bun" ? [file(name)] : []),
      ];
    };
    return inFolder(given.valuesOf(...folders), stepsFor(given.operands, everyPackage));
  };
}

function scriptRunner(everyPackage: boolean): Reader {
  return (args) => args.filter(isOperand).map((name) => packageScript(name, everyPackage));
}

function recipeRunner(...defaults: string[]): Reader {
  const files = ["-f", "--file", "--makefile", "--justfile"];
  return (args) => {
    const given = readArguments(args, [...files, "-C", "--directory"], true);
    const named = given.valuesOf(...files);
    const targets = given.operands.filter((word) => !ASSIGNMENT.test(word) && !/^\d+$/.test(word));
    return inFolder(given.valuesOf("-C", "--directory"), [
      { kind: "recipes", files: named.length > 0 ? named : defaults, targets },
    ]);
  };
}

function cargo(args: string[]): Step[] {
  const [verb = ""] = args.filter((word) => /^\w/.test(word));
  return [{ kind: "program", name: verb === "fmt" ? "rustfmt" : verb }];
}

const READERS: ReadonlyMap<string, Reader> = new Map(
  Object.entries<Reader>({
    "if then elif else while until do ! { time exec nohup setsid cross-env xvfb-run": wrapper(),
    command: (args, input) => (/^-[vV]$/.test(args[0] ?? "") ? [] : wrapper()(args, input)),
    "env nice sudo xargs": wrapper(["-u", "-n", "-I", "-P"]),
    timeout: wrapper(["-s", "-k", "--signal", "--kill-after"], 1),
    "npx pnpx bunx uvx": wrapper(["-p", "--package", "--from", "--with"]),
    "c8 nyc dotenv": wrapper(["-r", "--reporter", "-e", "--lines", "--branches", "--functions", "--include"]),
    "uv poetry pipenv pdm hatch coverage": launcher("run"),
    bundle: launcher("exec"),
    "sh bash dash zsh ksh source .": shell,
    eval: (args) => [shellText(args.join(" "))],
    concurrently: (args) => args.filter(isOperand).map((text) => shellText(text.replace(/^(p?npm|yarn):/, "$1 run "))),
    "node tsx ts-node vite-node zx": node,
    python,
    "ruby perl": interpreter(["-e", "-ne", "-pe", "-c"], ["-I", "-r"]),
    php: interpreter(["-r", "-l"], ["-d"]),
    "lua Rscript": interpreter(["-e"]),
    "awk gawk sed jq": (args) => readArguments(args, ["-f"], true).valuesOf("-f").map(file),
    "go deno": ([verb, ...args]) => (verb === "run" ? readArguments(args, []).operands.slice(0, 1).map(file) : []),
    cargo,
    find: (args) => (args.includes("-exec") ? command(args.slice(args.indexOf("-exec") + 1)) : []),
    npm: packageManager("npm"),
    pnpm: packageManager("pnpm"),
    yarn: packageManager("yarn"),
    bun: packageManager("bun"),
    "npm-run-all run-s run-p": scriptRunner(false),
    "turbo lerna nx": scriptRunner(true),
    "make gmake": recipeRunner("GNUmakefile", "makefile", "Makefile"),
    just: recipeRunner("justfile", "Justfile", ".justfile"),
    task: recipeRunner("Taskfile.yml", "Taskfile.yaml"),
  }).flatMap(([names, reader]) => names.split(" ").map((name) => [name, reader] as const)),
);
