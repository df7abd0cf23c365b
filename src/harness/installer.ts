// install, uninstall and rollback. Each says which installs there should be, and the disk is brought to that.

import { join } from "node:path";
import type { Context } from "../app/process/context.ts";
import { Failure, isAbort } from "../core/errors.ts";
import { withLock } from "../system/lock.ts";
import { AllowedPaths, layoutOf } from "./allowed-paths.ts";
import { appName, appPath, hasApp, isAppInUse, removeApp } from "./app-copy.ts";
import { inRealFolder, look, realPath, removeIfEmpty } from "./disk.ts";
import { sameValue } from "./formats/format.ts";
import type { Harness } from "./harnesses/harness.ts";
import { HARNESSES } from "./harnesses/index.ts";
import { launcherFile } from "./launcher.ts";
import { type Install, type Manifest, readManifest, type Setup, type Wants } from "./manifest.ts";
import { currentPersonaText, hasPersonaText, instructionsOf, withPersonaText } from "./persona-text.ts";
import { type Reconciled, reconcile } from "./reconcile.ts";
import { commitChanges, isUnfinished, recover } from "./transaction.ts";
import { installFor, withSharedFilesOf } from "./wanted.ts";

export interface Outcome extends Pick<Reconciled, "changes" | "kept" | "refused"> {
  installed: Pick<Install, "harness" | "folder" | "version" | "model">[];
  /** The copy of steadyhand that is made for the launcher to start, if there is none that is whole. */
  copied: string | null;
  prunedFolders: string[];
  notes: string[];
}

interface Move {
  to: Setup;
  earlier: Setup[];
  /** Installs that are checked against the disk even though they stay as they are. */
  also?: Install[];
  node?: string;
}

type Place = Pick<Install, "harness" | "folder">;
type Decide = (manifest: Manifest, allowed: AllowedPaths) => Move;

const EARLIER_KEPT = 5;
const LOCK_MS = 30_000;

function samePlace(one: Place, other: Place): boolean {
  return one.harness === other.harness && one.folder === other.folder;
}

function placeOf(context: Context, harness: Harness): Place {
  return { harness: harness.name, folder: layoutOf(context, harness).folder };
}

/** The installs that this environment's harnesses read. */
export function installsHere(context: Context, { installs }: Setup): Install[] {
  return installs.filter((each) => HARNESSES.some((harness) => samePlace(each, placeOf(context, harness))));
}

function launcherOf(home: string, app: string | null, node: string): Wants[] {
  return app ? [{ files: [launcherFile(home, app, node)], entries: [] }] : [];
}

/** The move to `to`, which keeps the present setup for a rollback. */
function moveTo({ current, earlier }: Manifest, to: Setup): Move {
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
  const layouts = harnesses.map((harness) => layoutOf(context, harness));
  if (options.model && !layouts[0]?.subagents)
    throw new Failure("BAD_USAGE", `${harnesses[0]?.name} gets no subagents to run on that model. Leave --model out.`);
  const outcome = await change(context, options.dryRun, (manifest, allowed) => {
    const fresh: Install[] = [];
    let others = manifest.current.installs;
    for (const harness of harnesses) {
      const old = others.find((each) => samePlace(each, placeOf(context, harness)));
      const made = installFor(context, harness, (options.model ?? old?.model) || null);
      requireWithin(allowed, made);
      const { skills } = layoutOf(context, harness);
      others = others.filter((each) => each !== old).map((each) => withSharedFilesOf(each, made, skills));
      fresh.push(made);
    }
    const installs = [...others, ...fresh].sort((a, b) => (a.harness + a.folder < b.harness + b.folder ? -1 : 1));
    return { ...moveTo(manifest, { app: appName(), installs }), also: fresh, node: process.execPath };
  });
  outcome.notes.push(...layouts.flatMap(({ notes }) => notes?.() ?? []));
  return outcome;
}

function requireWithin(allowed: AllowedPaths, { files, entries }: Install): void {
  const outside =
    files.find(({ path }) => !allowed.hasFile(inRealFolder(path))) ??
    entries.find(({ path }) => !allowed.hasEntries(realPath(path)));
  if (!outside) return;
  throw new Failure(
    "BAD_HARNESS_FILE",
    `${outside.path} leads through a link to ${realPath(outside.path)}, where steadyhand installs nothing, so ` +
      "nothing at all was changed. Remove that link, and try again.",
  );
}

export function uninstall(context: Context, harnesses: Harness[], dryRun: boolean): Promise<Outcome> {
  return change(context, dryRun, (manifest) => {
    const places = harnesses.map((harness) => placeOf(context, harness));
    const installs = manifest.current.installs.filter((each) => !places.some((place) => samePlace(each, place)));
    return moveTo(manifest, { app: installs.length > 0 ? manifest.current.app : null, installs });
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

export interface PersonaUpdate {
  changed: string[];
  kept: Reconciled["kept"];
  /** Files that lack the persona text, and that only the environment which installed them may write. */
  unreached: string[];
}

/** Gives the instructions of every install that persona text, and touches nothing else of it. */
export async function updatePersonaText(
  context: Context,
  personaText: string,
  dryRun: boolean,
): Promise<PersonaUpdate> {
  const { home } = context;
  const allowed = new AllowedPaths(context);
  const work = async (): Promise<PersonaUpdate> => {
    if (!dryRun) recover(home, allowed);
    const manifest = readManifest(home);
    const { app, installs } = manifest.current;
    const wanted = installs.map((each) => withPersonaText(instructionsOf(each), personaText));
    const launcher = launcherOf(home, app, manifest.node);
    const { changes, kept, refused, ...owned } = reconcile(manifest, allowed, wanted, [...launcher, ...installs], []);
    if (!dryRun && changes.length > 0) commitChanges(home, changes, { ...manifest, ...owned }, null);
    const lacks = ({ path }: { path: string }): boolean => !hasPersonaText(path, personaText);
    return {
      changed: changes.map(({ path }) => path),
      kept: kept.filter(lacks),
      unreached: refused.filter(lacks).map(({ path }) => path),
    };
  };
  if (!look(join(home, "install"))) return { changed: [], kept: [], unreached: [] };
  return dryRun ? work() : locked(home, work);
}

async function change(context: Context, dryRun: boolean, decide: Decide): Promise<Outcome> {
  const { home } = context;
  const allowed = new AllowedPaths(context);
  const work = async (): Promise<Outcome> => {
    const unfinished = dryRun ? isUnfinished(home) : recover(home, allowed);
    const outcome = applyMove(home, allowed, dryRun, decide);
    if (unfinished)
      outcome.notes.unshift(`An earlier run was cut short, and ${dryRun ? "will be" : "was"} cleared up first.`);
    return outcome;
  };
  if (dryRun) return work();
  // A first run that is refused, or has nothing to do, does not even leave a lock file.
  const trial = look(join(home, "install")) ? null : applyMove(home, allowed, true, decide);
  if (trial?.installed.length === 0 && trial.changes.length === 0) return trial;
  return locked(home, work);
}

function locked<T>(home: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(home, "install", "lock"), AbortSignal.timeout(LOCK_MS), work).catch((error: unknown) => {
    throw isAbort(error)
      ? new Failure("LOCK_FAILED", "Another install is under way, so nothing was changed. Try again when it has ended.")
      : error;
  });
}

function applyMove(home: string, allowed: AllowedPaths, dryRun: boolean, decide: Decide): Outcome {
  const manifest = readManifest(home);
  const { to, earlier, also = [], node = manifest.node } = decide(manifest, allowed);
  // This version stands in for a copy that is gone or damaged.
  const fresh = to.app === null || hasApp(home, to.app) ? null : appName();
  const app = fresh ?? to.app;
  const copy = fresh && !hasApp(home, fresh) ? fresh : null;
  const was = manifest.current.installs;
  const moves = (each: Install): boolean =>
    also.some((one) => samePlace(one, each)) || !was.some((old) => sameValue(old, each));
  const personaText = currentPersonaText(home);
  const wanted = [
    ...launcherOf(home, app, node),
    ...to.installs.filter(moves).map((each) => withPersonaText(each, personaText)),
  ];
  const leaving = was.filter((old) => !to.installs.some((each) => sameValue(old, each)));
  const staying = to.installs.filter((each) => !moves(each));
  const { changes, kept, refused, ...owned } = reconcile(manifest, allowed, wanted, staying, leaving);
  const installed = to.installs.map(({ harness, folder, version, model }) => ({ harness, folder, version, model }));
  const copied = copy && appPath(home, copy);
  const outcome = { changes, kept, refused, installed, copied, prunedFolders: [], notes: [] };
  if (dryRun) return outcome;

  const apps = [...new Set([...manifest.apps, ...(app ? [app] : [])])];
  const next: Manifest = { format: 1, current: { ...to, app }, earlier, apps, node, ...owned };
  commitChanges(home, changes, next, copy);
  return { ...outcome, ...prune(home, allowed, next) };
}

/** Removes the folders of ours that are empty and the copies that nothing needs, and takes them off the manifest. */
function prune(home: string, allowed: AllowedPaths, manifest: Manifest): Pick<Outcome, "prunedFolders" | "notes"> {
  const { current, earlier, apps, made } = manifest;
  // With nothing installed no copy is kept. A rollback then starts this version.
  const needed = current.app ? [current, ...earlier].flatMap(({ app }) => app ?? []) : [];
  const busy = apps.filter((name) => !needed.includes(name) && hasApp(home, name) && isAppInUse(home, name));
  const stays = (name: string): boolean => needed.includes(name) || busy.includes(name);
  const prunedFolders = [
    ...removeIfEmpty(made.folders.map((folder) => inRealFolder(folder)).filter((folder) => allowed.hasFolder(folder))),
    ...apps.filter((name) => !stays(name) && removeApp(home, name)).map((name) => appPath(home, name)),
  ];
  const folders = made.folders.filter((folder) => look(folder));
  commitChanges(home, [], { ...manifest, made: { ...made, folders }, apps: apps.filter(stays) }, null);
  const notes = busy.map(
    (name) => `${appPath(home, name)} is still running. The next install or uninstall after it has ended prunes it.`,
  );
  return { prunedFolders, notes };
}
