// What steadyhand knows about each toolchain: how to tell that a folder uses it, how to install, and how to test.

import { existsSync, readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { parse } from "jsonc-parser";
import picomatch from "picomatch";
import * as toml from "smol-toml";
import * as yaml from "yaml";
import { shellQuoted } from "../core/words.ts";
import { foldersUpFrom } from "./folders.ts";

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
  /** If the folder is a workspace's root, the globs of its members. One that starts with `!` is an exception. */
  members?(folder: Folder): string[];
  /** What installs a workspace for one of its members, where `setup` does not. */
  workspaceSetup?: string;
}

/** A toolchain as one package uses it. */
interface Use {
  toolchain: Toolchain;
  /** The folder in which it installs, from the repository's root: the package's own, or its workspace's. */
  installsIn: string;
}

interface Workspace {
  members?: unknown;
  exclude?: unknown;
}

interface PackageJson {
  packageManager?: unknown;
  scripts?: Record<string, unknown>;
  workspaces?: string[] | { packages?: unknown };
  dependencies?: object;
  devDependencies?: object;
  optionalDependencies?: object;
}

interface Pyproject {
  project?: { dependencies?: unknown[]; "optional-dependencies"?: Record<string, unknown> };
  "dependency-groups"?: Record<string, unknown>;
  tool?: { uv?: { workspace?: Workspace } };
}

const NPM_LOCKS = ["package-lock.json", "npm-shrinkwrap.json"];
const REQUIREMENTS = ["requirements.txt", "requirements-dev.txt", "requirements-test.txt", "dev-requirements.txt"];
const PIP_INSTALL = "python3 -m venv .venv && .venv/bin/python -m pip install";
/** The usual names of the extras and groups that tests need. */
const FOR_TESTS = ["dev", "test", "tests", "testing"];
const PACKAGE_FILES = ["package.json", "pyproject.toml", "Cargo.toml", "go.mod"];
const MAKEFILES = ["GNUmakefile", "makefile", "Makefile"];

const TOOLCHAINS: Record<string, Toolchain> = {
  pnpm: {
    family: "node",
    locks: ["pnpm-lock.yaml"],
    usedWithoutLock: (folder) => packageManager(folder) === "pnpm" || folder.has("pnpm-workspace.yaml"),
    manifests: ["package.json", "pnpm-workspace.yaml", ".npmrc", ".pnpmfile.cjs"],
    installDirectories: ["node_modules"],
    setup: (folder) =>
      folder.has("pnpm-lock.yaml") ? "pnpm install --frozen-lockfile" : ifNeeded(folder, "pnpm install --no-lockfile"),
    check: (folder) => ifTested(folder, "pnpm test"),
    members: pnpmMembers,
  },
  yarn: {
    family: "node",
    locks: ["yarn.lock"],
    usedWithoutLock: (folder) => packageManager(folder) === "yarn",
    manifests: ["package.json", ".yarnrc", ".yarnrc.yml"],
    installDirectories: ["node_modules", ".yarn"],
    setup: yarnSetup,
    check: (folder) => ifTested(folder, "yarn test"),
    members: npmMembers,
  },
  npm: {
    family: "node",
    locks: NPM_LOCKS,
    usedWithoutLock: (folder) => folder.has("package.json"),
    manifests: ["package.json", ".npmrc", ".nvmrc", ".node-version"],
    installDirectories: ["node_modules"],
    setup: (folder) => (NPM_LOCKS.some(folder.has) ? "npm ci" : ifNeeded(folder, "npm install --no-package-lock")),
    check: (folder) => ifTested(folder, "npm test"),
    members: npmMembers,
  },
  uv: {
    family: "python",
    locks: ["uv.lock"],
    manifests: ["pyproject.toml", "uv.toml", ".python-version"],
    installDirectories: [".venv"],
    setup: () => "uv sync --locked",
    check: (folder) => pythonTests(folder, "uv run python", ["uv.lock"]),
    members: (folder) => membersOf(pyproject(folder).tool?.uv?.workspace),
    workspaceSetup: "uv sync --locked --all-packages",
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
    members: cargoMembers,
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

/** The shell command that, run in `subfolder`, installs what the project there needs. Null if it needs nothing. */
export function detectSetup(root: string, subfolder: string = ""): string | null {
  // A folder that is no package lives on the install of the one that it is in.
  const own =
    foldersUpFrom(subfolder).find(
      (folder) => isPackage(join(root, folder)) || REQUIREMENTS.some(openFolder(join(root, folder)).has),
    ) ?? "";
  const steps = usesOf(root, own).flatMap(({ toolchain, installsIn }) => {
    const command =
      (installsIn !== own && toolchain.workspaceSetup) || toolchain.setup(openFolder(join(root, installsIn)));
    const way = relative(join(root, subfolder), join(root, installsIn));
    return command ? [way ? `(cd ${way} && ${command})` : command] : [];
  });
  return steps.join(" && ") || null;
}

/** The shell commands that, run in `subfolder`, test the project there. */
export function detectChecks(root: string, subfolder: string = ""): string[] {
  const own = openFolder(join(root, subfolder));
  return usesOf(root, subfolder).flatMap(({ toolchain, installsIn }) => {
    const workspace = openFolder(join(root, installsIn));
    const read = (name: string): string => (toolchain.locks.includes(name) ? workspace : own).read(name);
    return toolchain.check({ ...own, read }) ?? [];
  });
}

/** For linting, type checking and building, the usual names of a script or a make target. */
const OTHER_CHECKS = [["lint"], ["typecheck", "type-check", "check-types", "check:types", "types", "tsc"], ["build"]];

/** The commands that, run in `subfolder`, lint, type-check and build the project there. None rewrites a source or stays. */
export function detectOtherChecks(root: string, subfolder: string = ""): string[] {
  const own = openFolder(join(root, subfolder));
  const node = usesOf(root, subfolder).find(({ toolchain }) => toolchain.family === "node")?.toolchain;
  const manager = Object.keys(TOOLCHAINS).find((name) => TOOLCHAINS[name] === node);
  const isScript = (name: string): boolean => {
    const script = packageJson(own).scripts?.[name];
    return typeof script === "string" && script.trim() !== "" && !/ (?:--(?:fix|write|watch)|-w)(?: |$)/.test(script);
  };
  return OTHER_CHECKS.flatMap((names) => {
    const [script, target] = [manager && names.find(isScript), names.find((name) => makeTargets(own).includes(name))];
    return script ? `${manager} run ${script}` : target ? `make ${target}` : [];
  });
}

/** It has a package's manifest, or tests of its own. The Makefile or requirements.txt of a `docs` folder is neither. */
export function isPackage(dir: string): boolean {
  return PACKAGE_FILES.some(openFolder(dir).has) || detectChecks(dir).length > 0;
}

/** Where a workspace has the package as a member, the workspace's toolchain counts. */
function usesOf(root: string, subfolder: string): Use[] {
  const above = foldersUpFrom(subfolder).slice(1);
  return toolchainsOf(openFolder(join(root, subfolder))).map((own) => {
    for (const installsIn of above) {
      const folder = openFolder(join(root, installsIn));
      const toolchain = toolchainsOf(folder).find(({ family }) => family === own.family);
      const member = relative(join(root, installsIn), join(root, subfolder));
      if (toolchain && isListed(member, toolchain.members?.(folder) ?? [])) return { toolchain, installsIn };
    }
    return { toolchain: own, installsIn: subfolder };
  });
}

function isListed(path: string, globs: string[]): boolean {
  const matches = (glob: string): boolean => picomatch.isMatch(path, join(glob.replace(/^!/, ""), "."));
  const matching = globs.filter(matches);
  return matching.length > 0 && !matching.some((glob) => glob.startsWith("!"));
}

function textsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}

function npmMembers(folder: Folder): string[] {
  const { workspaces } = packageJson(folder);
  return textsIn(Array.isArray(workspaces) ? workspaces : workspaces?.packages);
}

function pnpmMembers(folder: Folder): string[] {
  try {
    return textsIn(yaml.parse(folder.read("pnpm-workspace.yaml"))?.packages);
  } catch {
    return []; // to report the fault is pnpm's job
  }
}

function membersOf(workspace: Workspace | undefined): string[] {
  return [...textsIn(workspace?.members), ...textsIn(workspace?.exclude).map((glob) => `!${glob}`)];
}

/** A crate below a workspace's root is a member, listed or not, unless it is in a folder that is excluded. */
function cargoMembers(folder: Folder): string[] {
  const { workspace } = readToml<{ workspace: Workspace }>(folder, "Cargo.toml");
  return workspace ? ["**", ...textsIn(workspace.exclude).map((path) => `!${path}/**`)] : [];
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
  return Object.keys(needs).length > 0 || folder.has("pnpm-workspace.yaml") ? install : null;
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
  return readToml<Pyproject>(folder, "pyproject.toml");
}

function readToml<T>(folder: Folder, name: string): Partial<T> {
  try {
    return toml.parse(folder.read(name)) as Partial<T>;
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

function makeTargets(folder: Folder): string[] {
  const makefile = MAKEFILES.map(folder.read).find(Boolean) ?? "";
  return [...makefile.matchAll(/^(\w[^:=#\n]*):(?!:*=)/gm)].flatMap((rule) => rule[1]?.split(/\s+/) ?? []);
}

function makeTests(folder: Folder): string | null {
  const target = ["test", "check"].find((name) => makeTargets(folder).includes(name));
  return target ? `make ${target}` : null;
}
