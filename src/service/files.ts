// The service's own folder in the home: its launcher, its copy of steadyhand, its variables, and what `serve` last said.

import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { shellWord } from "../core/words.ts";
import { appName, appPath, copyApp, hasApp, removeApp } from "../harness/app-copy.ts";
import { look, modeOf, removeIfEmpty, replaceFile } from "../harness/disk.ts";
import { nodesToTry } from "../harness/launcher.ts";
import { hashOf } from "../harness/manifest.ts";
import { processTable } from "../system/process-table.ts";

/** What `serve` is started with. */
export interface ServeOptions {
  port?: number;
  host?: string;
  allowHost?: string[];
  clone?: string[];
}

/** The last start of `serve`. It has a `url` once it listens, or an `error` if it gave up. */
export interface Start {
  pid: number;
  url?: string;
  error?: { message: string };
}

export function readText(path: string): string | null {
  try {
    return readFileSync(path, "utf8");
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes((error as NodeJS.ErrnoException).code ?? "")) return null;
    throw error;
  }
}

/** An unchanged file keeps its time, which tells whether the running `serve` has seen it. */
export function writeIfChanged(path: string, text: string, mode: number): void {
  if (readText(path) === text && modeOf(path) === mode) return;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  replaceFile(path, Buffer.from(text), mode);
}

export class ServiceFiles {
  readonly #home: string;
  readonly #folder: string;
  readonly #options: string;
  readonly #started: string;
  readonly launcher: string;
  readonly environment: string;

  constructor(home: string) {
    this.#home = home;
    this.#folder = join(home, "service");
    this.#options = join(this.#folder, "options.json");
    this.#started = join(this.#folder, "started");
    this.launcher = join(this.#folder, "serve");
    this.environment = join(this.#folder, "environment");
  }

  options(): ServeOptions {
    return parsed(readText(this.#options));
  }

  /** The copy outlives npx's cache, and is not changed under a running `serve` by an upgrade. */
  writeLauncher(options: ServeOptions): void {
    const app = appName();
    writeIfChanged(this.#options, `${JSON.stringify(options)}\n`, 0o600);
    if (!hasApp(this.#folder, app)) copyApp(this.#folder, app);
    const { port, host, allowHost = [], clone = [] } = options;
    const args = [
      ...["serve", "--json"],
      ...(port === undefined ? [] : [`--port=${port}`]),
      ...(host === undefined ? [] : [`--host=${host}`]),
      ...allowHost.map((name) => `--allow-host=${name}`),
      ...clone.map((path) => `--clone=${path}`),
    ];
    const script = `#!/bin/sh
# Written by \`steadyhand service install\`. The service starts \`serve\` through this file.
cd ${shellWord(this.#folder)} || exit 1
echo $$ > started
newline='
'
set -a
[ ! -e environment ] || . ./environment
STEADYHAND_HOME=${shellWord(this.#home)}
${this.#mark(app)}
set +a
cd ..
for node in ${nodesToTry(process.execPath)}; do
  [ -x "$node" ] && exec "$node" ${[join(appPath(this.#folder, app), "dist", "cli.js"), ...args].map(shellWord).join(" ")} >> service/started
done
echo '{"error":{"message":"Node is missing. Run steadyhand service install again."}}' >> service/started
exit 1
`;
    writeIfChanged(this.launcher, script, 0o700);
  }

  /** In the environment of all that runs from that copy or, with none, from any. */
  #mark(app = ""): string {
    return `STEADYHAND_SERVICE=${hashOf(this.#home).slice(0, 16)}/${app}`;
  }

  lastStart(): Start | null {
    const [pid, ...said] = (readText(this.#started) ?? "").split("\n");
    return Number(pid) > 0 ? Object.assign({}, ...said.map(parsed), { pid: Number(pid) }) : null;
  }

  /** Proof that it is the service's, and not a stranger that has the pid now. */
  isServing(pid: number): boolean {
    return processTable.withVariable(this.#mark()).includes(pid);
  }

  /** Whether the running `serve` is another version than this, or began before its files or `definition` changed. */
  isOutdated(definition: string): boolean {
    const time = (path: string): number => look(path)?.mtimeMs ?? 0;
    const changed = [definition, this.launcher, this.environment].some((path) => time(path) > time(this.#started));
    return changed || !readText(this.launcher)?.includes(this.#mark(appName()));
  }

  /** Removes the copies that nothing starts or runs from. */
  prune(): void {
    const launcher = readText(this.launcher) ?? "";
    for (const app of readdirSync(appPath(this.#folder, ""))) {
      const mark = this.#mark(app);
      if (!launcher.includes(mark) && processTable.withVariable(mark).length === 0) removeApp(this.#folder, app);
    }
  }

  /** Moves a file or a link out of the way, and says where to. */
  backUp(path: string): string {
    const backup = join(this.#folder, "backups", `${basename(path)}.${new Date().toISOString().replaceAll(":", "-")}`);
    cpSync(path, backup, { verbatimSymlinks: true, errorOnExist: true, force: false });
    rmSync(path);
    return backup;
  }

  /** All but the backups. */
  remove(): void {
    for (const path of [this.environment, this.launcher, this.#options, this.#started, appPath(this.#folder, "")])
      rmSync(path, { recursive: true, force: true });
    removeIfEmpty([this.#folder]);
  }
}

function parsed(text: string | null): object {
  try {
    return { ...JSON.parse(text ?? "") };
  } catch {
    return {};
  }
}
