// Confinement where the store is PostgreSQL.

import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, inject } from "vitest";
import { briefWith, confined } from "../confine/support.ts";
import { ask, createDatabase } from "./postgres.mjs";
import { team } from "./team.ts";

confined(
  "a worker's agent has its call recorded without the store's address, and a check talks to PostgreSQL",
  async () => {
    const query = `
    const client = new (require(process.env.PG_MODULE).Client)(process.env.APP_DATABASE);
    client.connect().then(() => client.query("create table if not exists checked ()")).then(() => client.end());`;
    const w = await team({
      files: { "query.cjs": query },
      env: {
        PG_MODULE: createRequire(import.meta.url).resolve("pg"),
        APP_DATABASE: await createDatabase(inject("postgres")),
      },
      owner: async (t) => {
        t.write(
          "hello.txt",
          t
            .sh('cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline; grep -rs postgres: "$STEADYHAND_HOME"; true')
            .includes(t.read(`${t.control}/name`))
            ? "seen"
            : "unseen",
        );
        await t.report("done");
      },
    });
    writeFileSync(join(w.control, "name"), new URL(w.url).pathname);
    await w.machine("one").worker();
    await w.queue(briefWith("node query.cjs"));
    await w.logged("plan.done");

    const { confinement, branch } = await w.status();
    expect([confinement, w.atOrigin("show", `${branch}:hello.txt`)]).toEqual(["bubblewrap", "unseen"]);
    expect(await w.entries("turn.called")).toHaveLength(1);
    expect(await ask(w.env.APP_DATABASE, "select * from checked")).toEqual([]);
  },
);
