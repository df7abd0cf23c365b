// What steadyhand knows about each toolchain: how to tell that a folder uses it, how to install, and how to test.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import * as toml from "smol-toml";
import { shellQuoted } from "../core/words.ts";

interface Folder {
  has(name: string): boolean;
  /** Empty for a file that cannot be read. */
  read(name: string): string;
}

interface Toolchain {
  /** Toolchains of one family are rivals: a folder uses only one of them. */
  family: string;
  /** Any of these in a folder shows that it uses the toolchain. */
  locks: string[];
  /** Whether a folder uses it although no lock file of the family is there. */
  usedWithoutLock?(folder: Folder): boolean;
  /** Other files that decide what gets installed. */
  manifests: string[];
  installDirectories: string[];
  /** Must leave tracked files as they are, and write no lock file. */
  setup(folder: Folder): string | null;
  check(folder: Folder): string | null;
}

interface PackageJson {
  packageManager?: unknown;
  scripts?: { test?: unknown };
  workspaces?: object;
  dependencies?: object;
  devDependencies?: object;
  optionalDependencies?: object;
}

interface Pyproject {
  project?: { dependencies?: unknown[]; "optional-dependencies"?: Record<string, unknown> };
  "dependency-groups"?: Record<string, unknown>;
}

const NPM_LOCKS = ["package-lock.json", "npm-shrinkwrap.json"];
const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"];
const PIP_INSTALL = "python3 -m venv .venv && .venv/bin/python -m pip install";
/** The usual names of the extras and groups that tests need. */
const FOR_TESTS = ["dev", "test", "tests", "testing"];
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

const TOOLCHAINS: Record<string, Toolchain> = {
  pnpm: {
    family: "node",
    locks: ["pnpm-lock.yaml"],
    usedWithoutLock: (folder) => packageManager(folder) === "pnpm",
    manifests: ["package.json", "pnpm-workspace.yaml", ".npmrc", ".pnpmfile.cjs"],
    installDirectories: ["node_modules"],
    setup: (folder) =>
      folder.has("pnpm-lock.yaml") ? "pnpm install --frozen-lockfile" : ifNeeded(folder, "pnpm install --no-lockfile"),
    check: (folder) => ifTested(folder, "pnpm test"),
  },
  yarn: {
    family: "node",
    locks: ["yarn.lock"],
    usedWithoutLock: (folder) => packageManager(folder) === "yarn",
    manifests: ["package.json", ".yarnrc", ".yarnrc.yml"],
    installDirectories: ["node_modules", ".yarn"],
    setup: yarnSetup,
    check: (folder) => ifTested(folder, "yarn test"),
  },
  npm: {
    family: "node",
    locks: NPM_LOCKS,
    usedWithoutLock: (folder) => folder.has("package.json"),
    manifests: ["package.json", ".npmrc", ".nvmrc", ".node-version"],
    installDirectories: ["node_modules"],
    setup: (folder) => (NPM_LOCKS.some(folder.has) ? "npm ci" : ifNeeded(folder, "npm install --no-package-lock")),
    check: (folder) => ifTested(folder, "npm test"),
  },
  uv: {
    family: "python",
    locks: ["uv.lock"],
    manifests: ["pyproject.toml", "uv.toml", ".python-version"],
    installDirectories: [".venv"],
    setup: () => "uv sync --locked",
    check: (folder) => pythonTests(folder, "uv run python", ["uv.lock"]),
  },
  pip: {
    family: "python",
    locks: REQUIREMENTS,
    manifests: ["pyproject.toml", "setup.py", "setup.cfg", "constraints.txt", ".python-version"],
    installDirectories: [".venv", "venv"],
    setup(folder: Folder): string {
      const files = REQUIREMENTS.filter(folder.has).map((name) => `-r ${name}`);
      return `${PIP_INSTALL} ${files.join(" ")}`;
    },
    check: (folder) => pythonTests(folder, "python", REQUIREMENTS),
  },
  pyproject: {
    family: "python",
    locks: [],
    usedWithoutLock: (folder) => pyproject(folder).project !== undefined,
    manifests: ["pyproject.toml"],
    installDirectories: [".venv"],
    setup: pyprojectSetup,
    check: (folder) => pythonTests(folder, pyprojectSetup(folder) ? "python" : "python3", ["pyproject.toml"]),
  },
  cargo: {
    family: "rust",
    locks: ["Cargo.lock"],
    usedWithoutLock: (folder) => folder.has("Cargo.toml"),
    manifests: ["Cargo.toml", "rust-toolchain", "rust-toolchain.toml"],
    installDirectories: ["target"],
    // Setup makes `target` so that the build cache counts as installed, and is kept between checks.
    setup: (folder) => (folder.has("Cargo.lock") ? "cargo fetch --locked && mkdir -p target" : "mkdir -p target"),
    check: () => "cargo test",
  },
  go: {
    family: "go",
    locks: ["go.sum", "go.work.sum"],
    usedWithoutLock: (folder) => folder.has("go.mod"),
    manifests: ["go.mod", "go.work"],
    installDirectories: ["vendor"],
    setup: (folder) => (folder.has("go.sum") && !folder.has("vendor/modules.txt") ? "go mod download" : null),
    check: (folder) => (folder.has("go.mod") ? "go test ./..." : null),
  },
  make: {
    family: "make",
    locks: [],
    usedWithoutLock: (folder) => MAKEFILES.some(folder.has),
    manifests: [],
    installDirectories: [],
    setup: () => null,
    check: makeTests,
  },
};

/** Base names of the files that pin dependencies. A change to one means installing again. */
export const LOCK_FILES: string[] = gather((toolchain) => toolchain.locks);
/** Base names of the other files whose change means installing again. */
export const MANIFEST_FILES: string[] = gather((toolchain) => toolchain.manifests);
/** Base names of the folders that hold only installed dependencies, or caches that validate themselves. */
export const INSTALL_DIRECTORIES: string[] = gather((toolchain) => toolchain.installDirectories);

/** The shell command that installs what the project in `dir` needs, or null if it needs nothing. */
export function detectSetup(root: string, subfolder: string = ""): string | null {
  const dir = join(root, subfolder);
  const folder = openFolder(dir);
  const steps = toolchainsOf(folder).flatMap((toolchain) => toolchain.setup(folder) ?? []);
  return steps.join(" && ") || null;
}

/** The shell commands that run the tests of the project in `dir`. */
export function detectChecks(dir: string): string[] {
  const folder = openFolder(dir);
  return toolchainsOf(folder).flatMap((toolchain) => toolchain.check(folder) ?? []);
}

function gather(names: (toolchain: Toolchain) => string[]): string[] {
  return [...new Set(Object.values(TOOLCHAINS).flatMap(names))];
}

/** One toolchain of each family: the one that package.json names, else the first with a lock file, else any in use. */
function toolchainsOf(folder: Folder): Toolchain[] {
  const all = Object.values(TOOLCHAINS);
  const locked = (toolchain: Toolchain): boolean => toolchain.locks.some(folder.has);
  const named = TOOLCHAINS[packageManager(folder)];
  return gather((toolchain) => [toolchain.family]).flatMap((family) => {
    const rivals = all.filter((toolchain) => toolchain.family === family);
    return (
      rivals.find((toolchain) => toolchain === named && locked(toolchain)) ??
      rivals.find(locked) ??
      rivals.find((toolchain) => toolchain.usedWithoutLock?.(folder)) ??
      []
    );
  });
}

function openFolder(dir: string): Folder {
  return {
    has: (name) => existsSync(join(dir, name)),
    read(name: string): string {
      try {
        return new TextDecoder().decode(readFileSync(join(dir, name)));
      } catch {
        return "";
      }
    },
  };
}

/** Reads what it can of a broken file: to report the fault is the package manager's job. */
function packageJson(folder: Folder): PackageJson {
  return parse(folder.read("package.json")) ?? {};
}

function packageManager(folder: Folder): string {
  return String(packageJson(folder).packageManager).match(/^(npm|pnpm|yarn)@/)?.[1] ?? "";
}

function ifNeeded(folder: Folder, install: string): string | null {
  const { dependencies, devDependencies, optionalDependencies, workspaces } = packageJson(folder);
  const needs = { ...dependencies, ...devDependencies, ...optionalDependencies, ...workspaces };
  return Object.keys(needs).length > 0 ? install : null;
}

function ifTested(folder: Folder, test: string): string | null {
  const script = packageJson(folder).scripts?.test;
  return typeof script === "string" && script.trim() && !/no test specified/i.test(script) ? test : null;
}

function yarnSetup(folder: Folder): string | null {
  const berry =
    /^__metadata:/m.test(folder.read("yarn.lock")) || /^yarn@(?!1\.)/.test(String(packageJson(folder).packageManager));
  if (folder.has("yarn.lock")) return berry ? "yarn install --immutable" : "yarn install --frozen-lockfile";
  // Berry runs no script without a lock file, so it alone has to write one.
  return berry ? "yarn install --no-immutable" : ifNeeded(folder, "yarn install --no-lockfile");
}

function pyproject(folder: Folder): Pyproject {
  try {
    return toml.parse(folder.read("pyproject.toml"));
  } catch {
    return {}; // to report the fault is the installer's job
  }
}

/** Null for a project that declares no dependency. */
function pyprojectSetup(folder: Folder): string | null {
  const { project, "dependency-groups": groups } = pyproject(folder);
  const extras = FOR_TESTS.filter((name) => project?.["optional-dependencies"]?.[name]);
  // Named one by one, since the pip of most Pythons has no --group.
  const grouped = FOR_TESTS.flatMap((name) => groups?.[name]).filter((item) => typeof item === "string");
  if (!project?.dependencies?.length && extras.length + grouped.length === 0) return null;
  const wanted = [extras.length > 0 ? `.[${extras}]` : ".", ...grouped];
  return `${PIP_INSTALL} -e ${wanted.map(shellQuoted).join(" ")}`;
}

/** `python -m` puts the checkout's root on the import path, which a project that is not installed needs. */
function pythonTests(folder: Folder, python: string, locks: string[]): string | null {
  if (locks.some((name) => /(^|["']|^\[tool\.)pytest\b/im.test(folder.read(name)))) return `${python} -m pytest`;
  const tests = ["tests", "test"].find(folder.has);
  if (!tests) return null;
  return `${python} -m unittest discover${folder.has(`${tests}/__init__.py`) ? "" : ` -s ${tests}`}`;
}

function makeTests(folder: Folder): string | null {
  const makefile = MAKEFILES.map(folder.read).find(Boolean) ?? "";
  const targets = [...makefile.matchAll(/^(\w[^:=#\n]*):(?!:*=)/gm)].flatMap((rule) => rule[1]?.split(/\s+/) ?? []);
  const target = ["test", "check"].find((name) => targets.includes(name));
  return target ? `make ${target}` : null;
}
