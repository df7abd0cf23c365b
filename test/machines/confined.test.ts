// Confinement where the store is PostgreSQL.

import { writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { briefWith, confined } from "../confine/support.ts";
import { UNCONFINED } from "../support/world.ts";
import { ask, createDatabase, PASSWORD } from "./postgres.mjs";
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

test("with confinement off too, the store's password reaches no agent or check, and no file in the home", async () => {
  const look = 'env; grep -rsh postgres: "$STEADYHAND_HOME"; true';
  const w = await team({
    config: UNCONFINED,
    env: { LOOK: look },
    owner: async (t) => {
      t.write("hello.txt");
      await t.report("done");
      t.sh('sh -c "$LOOK" > "$CONTROL/agent"');
    },
  });
  await w.machine("one").worker();
  await w.queue(briefWith('sh -c "$LOOK" > "$CONTROL/check"'));
  await w.logged("plan.done");

  expect([(await w.status()).confinement, (await w.entries("turn.called")).length]).toEqual(["none", 1]);
  for (const seen of ["agent", "check"].map((name) => w.lines(name).join("\n"))) {
    expect(seen).toContain("STEADYHAND_HOME=");
    expect(seen).not.toContain(PASSWORD);
  }
});
