// Gives an agent the program that starts it, installing its preset's pinned adapter into our home on first use.

import { mkdir, readdir, rename, rm, writeFile } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { execa } from "execa";
import { Failure, messageOf } from "../core/errors.ts";
import { withLock } from "../system/lock.ts";
import type { Environment } from "../system/processes.ts";
import { type Agent, notFound } from "./catalog.ts";
import { adapterFolder, findAdapter, findCommand, findInstalled } from "./locate.ts";
import type { AdapterPackage, Program } from "./presets/preset.ts";

export interface InstallOptions {
  home: string;
  env: Environment;
  signal: AbortSignal;
  progress(text: string): void;
}

const PROGRESS_MS = 15_000;
const GIVE_UP_MS = 30 * 60_000;
const CAUSE_CHARACTERS = 2000;

/** Null if it would have to be installed. With a `command`, `args` replace the preset's; without one, they follow them. */
export function findProgram({ config, preset }: Agent, home: string, env: Environment): Program | null {
  if (config.command !== undefined) return { command: config.command, args: config.args ?? preset?.args ?? [] };
  const adapter = preset && findAdapter(preset, home, { ...env, ...config.env });
  return adapter && { ...adapter, args: [...adapter.args, ...preset.args, ...(config.args ?? [])] };
}

/** Rejects with the signal's reason if it aborts, and otherwise only with a Failure. */
export async function resolveProgram(agent: Agent, options: InstallOptions): Promise<Program> {
  const find = (): Program | null => findProgram(agent, options.home, options.env);
  if (!find() && agent.preset?.package) await installOnce(agent.name, agent.preset.package, options);
  const program = find();
  if (!program) throw notFound(agent);
  return program;
}

async function installOnce(agent: string, adapter: AdapterPackage, options: InstallOptions): Promise<void> {
  const folder = adapterFolder(options.home, adapter);
  const spec = `${adapter.name}@${adapter.version}`;
  const begun = performance.now();
  const seconds = (): number => Math.round((performance.now() - begun) / 1000);
  options.progress(`Installing ${spec} into ${dirname(folder)}. This happens once.`);
  const ticker = setInterval(() => options.progress(`Still installing ${spec} (${seconds()} s).`), PROGRESS_MS);
  try {
    const program = await withLock(`${folder}.lock`, options.signal, async () => {
      // Another process may have installed it while this one waited for the lock.
      if (!findInstalled(folder, adapter)) await install(spec, folder, options);
      return findInstalled(folder, adapter);
    });
    if (!program) throw new Error(`The package has no program for ${process.platform} on ${process.arch}.`);
    options.progress(`Installed ${spec} in ${seconds()} s.`);
  } catch (error) {
    options.signal.throwIfAborted();
    throw new Failure(
      "AGENT_INSTALL_FAILED",
      `Could not install ${spec} for the agent "${agent}":\n${messageOf(error)}\n` +
        `Try again, or install it yourself with \`npm install --global ${spec}\`.`,
      { cause: error },
    );
  } finally {
    clearInterval(ticker);
  }
}

/** `folder` appears whole or not at all. The caller holds its lock. */
async function install(spec: string, folder: string, { env, signal }: InstallOptions): Promise<void> {
  const npm = findCommand("npm", env);
  if (!npm) throw new Error("npm is not on PATH.");
  // Each attempt has its own folder, since the npm of a process that was killed may still be writing to the last one.
  const partial = `${folder}.partial-${process.pid}`;
  await removePartials(folder);
  try {
    await mkdir(partial, { recursive: true });
    await writeFile(join(partial, "package.json"), '{ "private": true }\n');
    const flags = ["--ignore-scripts", "--include=optional", "--no-engine-strict", "--no-audit", "--no-fund"];
    const result = await execa(npm, ["install", "--prefix", partial, "--loglevel=error", ...flags, spec], {
      cwd: partial,
      env,
      extendEnv: false,
      stdin: "ignore",
      cancelSignal: signal,
      timeout: GIVE_UP_MS,
      reject: false,
    });
    if (result.failed) throw new Error(result.stderr.trim().slice(-CAUSE_CHARACTERS) || result.shortMessage);
    await rm(folder, { recursive: true, force: true });
    await rename(partial, folder);
  } finally {
    await removePartials(folder);
  }
}

/** Best effort: what is left is tried again by the next install. */
async function removePartials(folder: string): Promise<void> {
  const partials = (await readdir(dirname(folder))).filter((name) => name.startsWith(`${basename(folder)}.partial-`));
  await Promise.allSettled(partials.map((name) => rm(join(dirname(folder), name), { recursive: true, force: true })));
}
