// A world whose store is PostgreSQL, whose repository has an origin, and whose workers each have a home.

import { copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { until, world } from "../support/world.ts";
import { ask, createDatabase } from "./postgres.mjs";

/** Starts a command on the home's own SQLite file. */
export const ALONE = { env: { STEADYHAND_DATABASE_URL: "" } };

export function briefOf(title, goals, after = "After: none\n\n") {
  const goal = (n) => `## Goal: Part ${n}\n\n${after}- It exists. Check: \`test -s G${n}\`\n`;
  return `# ${title}\n\n${Array.from({ length: goals }, (_, index) => goal(index + 1)).join("\n")}`;
}

export async function team({ server = inject("postgres"), ...options } = {}) {
  const url = await createDatabase(server);
  const w = world({
    owner: (t) => t.write(t.goal),
    ...options,
    roles: { reviewer: null, ...options.roles },
    env: { STEADYHAND_DATABASE_URL: url, ...options.env },
  });
  const origin = join(w.root, "origin.git");
  w.git("init", "-q", "--bare", "-b", "main", origin);
  w.git("-C", origin, "config", "core.logAllRefUpdates", "true");
  w.git("remote", "add", "origin", origin);
  w.git("push", "-q", "origin", "main");

  /** Another machine's home, with this one's config unless `edit` changes it. */
  function machine(name, edit = (config) => config) {
    const home = join(w.root, name);
    mkdirSync(home, { recursive: true });
    const config = join(home, "config.json");
    copyFileSync(join(w.home, "config.json"), config);
    writeFileSync(config, JSON.stringify(edit(JSON.parse(readFileSync(config, "utf8")))));
    const start = (args, { env, ...more } = {}) =>
      w.start(args, { cwd: home, ...more, env: { STEADYHAND_HOME: home, ...env } });
    return {
      home,
      start,
      clone() {
        w.git("clone", "-q", origin, `${home}-clone`);
        return `${home}-clone`;
      },
      async worker({ args = [], env } = {}) {
        const started = start(["worker", ...args], { env });
        await until(() => started.seen.stdout.includes("Standing by") || started.child.exitCode !== null);
        return { ...started, home };
      },
    };
  }

  const sql = (text, values) => ask(url, text, values);
  return Object.assign(w, {
    url,
    origin,
    machine,
    sql,
    atOrigin: (...args) => w.git("-C", origin, ...args),
    queue: (brief, ...args) => w.run(brief, "--detach", ...args),
    /** Ledger entries of a kind, from the database itself. */
    entries: async (kind) =>
      (await sql("select * from ledger where kind like $1 order by at, revision, position", [kind])).map((row) => ({
        ...row,
        at: Number(row.at),
        data: JSON.parse(row.data),
      })),
    /** Every row of every table, as text. */
    async dump() {
      const tables = await sql("select tablename from pg_tables where schemaname = 'public'");
      return JSON.stringify(await Promise.all(tables.map(({ tablename }) => sql(`select * from ${tablename}`))));
    },
    /** Resolves once that many entries of the kind are there. */
    logged: (kind, count = 1) => until(async () => (await w.entries(kind)).length >= count),
    /** The name of the machine on which a turn ran. */
    machineOf: ({ cwd }) => cwd.slice(w.root.length + 1).split("/")[0],
  });
}
