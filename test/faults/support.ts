// Ways to freeze and kill the built CLI at a chosen moment, and to see what it left.

import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { bundling } from "../../scripts/build.mjs";
import { openSqlite } from "../../src/system/sqlite.ts";
import { PRELOAD } from "../crash/play.ts";
import { ONE_GOAL, until, world } from "../support/world.ts";

export type World = ReturnType<typeof world>;
export type Started = ReturnType<World["start"]>;

/** Its first turn leaves a file and waits. A turn that finds the file finishes. */
export async function halfway(t): Promise<void> {
  if (t.has("half")) return t.write("hello.txt");
  t.write("half", "uncommitted\n");
  await t.gate("work");
}

export async function midTurn(options = {}): Promise<{ w: World; run: Started }> {
  const w = world({ owner: halfway, roles: { reviewer: null }, ...options });
  const run = w.startRun();
  await w.reached("work");
  return { w, run };
}

/** A plan named greet, on which nothing is at work. */
export async function drafted(): Promise<World> {
  const w = world();
  await w.cli("plan", "-m", ONE_GOAL);
  return w;
}

export async function kill({ child, result }: Started): Promise<void> {
  child.kill("SIGKILL");
  await result;
}

/** Starts the CLI so that it gets `signal` at a point of the crash matrix. */
export function startUntil(w: World, point: string, signal: string, args: string[], input = ""): Started {
  const name = join(w.control, randomUUID());
  writeFileSync(`${name}.json`, JSON.stringify([point]));
  const env = { CRASH_TARGETS: `${name}.json`, CRASH_TRACE: name, CRASH_SIGNAL: signal };
  return w.start(args, { input, env, node: PRELOAD });
}

export async function frozen({ child, seen }: Started): Promise<void> {
  await until(() => {
    if (child.exitCode !== null) throw new Error(`It ended instead: ${seen.stdout}${seen.stderr}`);
    return execFileSync("ps", ["-o", "state=", "-p", String(child.pid)], { encoding: "utf8" }).startsWith("T");
  });
}

export async function inStore<T>(home: string, work: (db: ReturnType<typeof openSqlite>) => T): Promise<Awaited<T>> {
  const db = openSqlite(join(home, "store.db"), { timeout: 60_000 });
  try {
    return await work(db);
  } finally {
    db.close();
  }
}

/** SIGSTOP, sent while we have the write lock, so that it cannot fall inside a transaction. */
export function freeze(w: World, started: Started): Promise<void> {
  return inStore(w.home, (db) => {
    db.exec("BEGIN IMMEDIATE");
    started.child.kill("SIGSTOP");
    return frozen(started);
  });
}

/** Every row of every table. */
export function dump(home: string): Promise<Record<string, unknown[]>> {
  return inStore(home, (db) => {
    const tables = db.prepare("select name from sqlite_master where type = 'table'").pluck().all();
    return Object.fromEntries(tables.map((name) => [name, db.prepare(`select * from ${name}`).all()]));
  });
}

/** Makes a program that Node can run, in `folder`, from a file of the tests. */
export async function bundle(entry: URL, folder: string): Promise<string> {
  const outfile = join(folder, "program.mjs");
  symlinkSync(fileURLToPath(new URL("../../node_modules", import.meta.url)), join(folder, "node_modules"));
  await build({ ...bundling, entryPoints: [fileURLToPath(entry)], outfile, minify: true });
  return outfile;
}
