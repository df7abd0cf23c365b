// A PostgreSQL server of its own, in a temporary folder and on a free port of loopback.

import { execFile, execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import getPort from "get-port";
import pg from "pg";
import which from "which";

export const PASSWORD = "a-password-for-tests";
const DEBIAN = "/usr/lib/postgresql";

function findPrograms() {
  const onPath = which.sync("pg_ctl", { nothrow: true });
  if (onPath) return dirname(realpathSync(onPath));
  const newest = existsSync(DEBIAN) && readdirSync(DEBIAN).sort((a, b) => b - a)[0];
  if (newest) return join(DEBIAN, newest, "bin");
  throw new Error("PostgreSQL is not installed. Install Debian's `postgresql`, or conda-forge's with its bin on PATH.");
}

export async function ask(url, text, values) {
  const client = new pg.Client(url);
  await client.connect();
  try {
    return (await client.query(text, values)).rows;
  } finally {
    await client.end();
  }
}

/** Makes an empty database on the server of `url`, and gives its own. */
export async function createDatabase(url, options = "") {
  const name = `d${Math.random().toString(36).slice(2)}`;
  await ask(url, `create database ${name} ${options}`);
  return url.replace(/\/postgres$/, `/${name}`);
}

export async function startPostgres() {
  const programs = findPrograms();
  const folder = mkdtempSync(join(tmpdir(), "steadyhand-postgres-"));
  // It refuses to run as root.
  const idOf = (flag) => Number(execFileSync("id", [flag, "nobody"]));
  const user = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : null;
  if (user) chownSync(folder, user.uid, user.gid);
  const run = (program, ...args) =>
    promisify(execFile)(join(programs, program), ["-D", join(folder, "data"), ...args], {
      ...user,
      cwd: folder,
      env: {},
    });

  writeFileSync(join(folder, "password"), PASSWORD, { mode: 0o644 });
  await run(
    "initdb",
    "-U",
    "steadyhand",
    "--pwfile=password",
    "-A",
    "scram-sha-256",
    "-E",
    "UTF8",
    "--no-locale",
    "-N",
  );
  const port = await getPort({ host: "127.0.0.1" });
  const server = {
    port,
    folder,
    url: `postgres://steadyhand:${PASSWORD}@127.0.0.1:${port}/postgres`,
    start: () => run("pg_ctl", "start", "-l", join(folder, "log"), "-o", `-h 127.0.0.1 -p ${port} -k ${folder} -N 200`),
    /** As a crash does, with no checkpoint. */
    stop: () => run("pg_ctl", "stop", "-m", "immediate"),
    async remove() {
      await server.stop().catch(() => {}); // it may be stopped already
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}
