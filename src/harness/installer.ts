// install, uninstall and rollback. Each says which installs there should be, and the disk is brought to that.

import { join } from "node:path";
import type { Context } from "../app/context.ts";
import { Failure, isAbort } from "../core/errors.ts";
import { withLock } from "../system/lock.ts";
import { Bounds, layoutOf } from "./bounds.ts";
import { inRealFolder, look } from "./disk.ts";
import { sameValue } from "./formats/same.ts";
import type { Harness } from "./harnesses/harness.ts";
import { HARNESSES } from "./harnesses/index.ts";
import { appName, copyApp, hasApp, launcherFile, removeApp } from "./launcher.ts";
import { type Install, type Manifest, readManifest, type Setup } from "./manifest.ts";
import { type Reconciled, reconcile } from "./reconcile.ts";
import { commitChanges, isUnfinished, recover, removeIfEmpty } from "./transaction.ts";
import { installFor } from "./wanted.ts";

export interface Outcome extends Pick<Reconciled, "changes" | "kept" | "refused"> {
  installed: Pick<Install, "harness" | "folder" | "version" | "model">[];
  prunedFolders: string[];
  notes: string[];
}

interface Move {
  to: Setup;
  earlier: Setup[];
  /** Installs that are checked against the disk even though they stay as they are. */
  also?: Install[];
}

const EARLIER_KEPT = 5;
const LOCK_MS = 30_000;

function samePlace(one: Pick<Install, "harness" | "folder">, other: Pick<Install, "harness" | "folder">): boolean {
  return one.harness === other.harness && one.folder === other.folder;
}

function placeOf(context: Context, harness: Harness): Pick<Install, "harness" | "folder"> {
  return { harness: harness.name, folder: layoutOf(context, harness).folder };
}

/** The installs that this environment's harnesses read. */
export function installsHere(context: Context, { installs }: Setup): Install[] {
  return installs.filter((each) => HARNESSES.some((harness) => samePlace(each, placeOf(context, harness))));
}

function onward({ current, earlier }: Manifest, to: Setup): Move {
  return { to, earlier: sameValue(current, to) ? earlier : [...earlier, current].slice(-EARLIER_KEPT) };
}

/** `model` is for the subagents of the one harness. Left out, each keeps the one that it was given before. */
export async function install(
  context: Context,
  harnesses: Harness[],
  options: { dryRun: boolean; model?: string },
): Promise<Outcome> {
  if (options.model !== undefined && harnesses.length > 1)
    throw new Failure("BAD_USAGE", "A model belongs to one harness. Name only one with --model.");
  const outcome = await change(context, options.dryRun, (manifest) => {
    const { installs } = manifest.current;
    const fresh = harnesses.map((harness) => {
      const model = options.model ?? installs.find((each) => samePlace(each, placeOf(context, harness)))?.model;
      return installFor(context, harness, model || null);
    });
    const all = [...installs.filter((old) => !fresh.some((each) => samePlace(each, old))), ...fresh];
    const sorted = all.toSorted((a, b) => (a.harness + a.folder < b.harness + b.folder ? -1 : 1));
    return { ...onward(manifest, { app: appName(), installs: sorted }), also: fresh };
  });
  outcome.notes.push(...harnesses.flatMap((harness) => layoutOf(context, harness).notes()));
  return outcome;
}

export function uninstall(context: Context, harnesses: Harness[], dryRun: boolean): Promise<Outcome> {
  return change(context, dryRun, (manifest) => {
    const places = harnesses.map((harness) => placeOf(context, harness));
    const installs = manifest.current.installs.filter((each) => !places.some((place) => samePlace(each, place)));
    return onward(manifest, { app: installs.length > 0 ? manifest.current.app : null, installs });
  });
}

export function rollback(context: Context, dryRun: boolean): Promise<Outcome> {
  return change(context, dryRun, ({ earlier }) => {
    const to = earlier.at(-1);
    if (!to) throw new Failure("WRONG_STATE", "There is no earlier install to go back to.");
    return { to, earlier: earlier.slice(0, -1) };
  });
}

/** Puts back what is missing of the present installs, as after a harness has written its old settings over ours. */
export function repair(context: Context, dryRun: boolean, only?: Install): Promise<Outcome> {
  return change(context, dryRun, ({ current, earlier }) => ({
    to: current,
    earlier,
    also: only ? [only] : installsHere(context, current),
  }));
}

async function change(context: Context, dryRun: boolean, decide: (manifest: Manifest) => Move): Promise<Outcome> {
  const { home } = context;
  const work = async (): Promise<Outcome> => {
    const unfinished = dryRun ? isUnfinished(home) : recover(home);
    const outcome = carryOut(context, dryRun, readManifest(home), decide);
    if (unfinished)
      outcome.notes.unshift(`An earlier run was cut short, and ${dryRun ? "will be" : "was"} cleared up first.`);
    return outcome;
  };
  if (dryRun) return work();
  return withLock(join(home, "install", "lock"), AbortSignal.timeout(LOCK_MS), work).catch((error: unknown) => {
    throw isAbort(error)
      ? new Failure("LOCK_FAILED", "Another install is under way, so nothing was changed. Try again when it has ended.")
      : error;
  });
}

function carryOut(
  context: Context,
  dryRun: boolean,
  manifest: Manifest,
  decide: (manifest: Manifest) => Move,
): Outcome {
  const { home } = context;
  const { to, earlier, also = [] } = decide(manifest);
  const app = to.app === null || hasApp(home, to.app) ? to.app : appName();
  const was = manifest.current.installs;
  const moves = (each: Install): boolean =>
    also.some((one) => samePlace(one, each)) || !was.some((old) => sameValue(old, each));
  const wanted = [...(app ? [{ files: [launcherFile(home, app)], entries: [] }] : []), ...to.installs.filter(moves)];
  const leaving = was.filter((old) => !to.installs.some((each) => sameValue(old, each)));
  const bounds = new Bounds(context);
  const { changes, kept, refused, ...owned } = reconcile(
    manifest,
    bounds,
    wanted,
    to.installs.filter((each) => !moves(each)),
    leaving,
  );
  const installed = to.installs.map(({ harness, folder, version, model }) => ({ harness, folder, version, model }));
  const outcome = { changes, kept, refused, installed, prunedFolders: [], notes: [] };
  if (dryRun) return outcome;

  // With nothing installed no copy is kept. A rollback then starts this version.
  const needed = app ? [app, ...earlier.flatMap((setup) => setup.app ?? [])] : [];
  const apps = [...new Set([...manifest.apps.filter((name) => hasApp(home, name)), ...(app ? [app] : [])])];
  if (app) copyApp(home, app);
  const next: Manifest = { format: 1, current: { ...to, app }, earlier, apps, ...owned };
  try {
    commitChanges(home, changes, next);
  } catch (error) {
    if (app && !manifest.apps.includes(app)) removeApp(home, app);
    throw error;
  }
  for (const name of apps) if (!needed.includes(name)) removeApp(home, name);
  const prunedFolders = removeIfEmpty(
    owned.made.folders.map((folder) => inRealFolder(folder)).filter((folder) => bounds.hasFolder(folder)),
  );
  const made = { ...owned.made, folders: owned.made.folders.filter((folder) => look(folder)) };
  commitChanges(home, [], { ...next, made, apps: apps.filter((name) => needed.includes(name)) });
  return { ...outcome, prunedFolders };
}
