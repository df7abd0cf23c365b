// The user's commits and changes reach a worker on another machine.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../support/world.ts";
import { briefOf, team } from "./team.ts";

test("a push to the plan's branch, a sync and a submit all land through the origin", async () => {
  const w = await team({
    owner: (t) => (t.goal === "G1" ? t.write("G1") : t.report("blocked")),
  });
  await w.machine("far").worker();
  await w.run(briefOf("Two", 2, ""), "--detach");
  await w.logged("question.asked");
  await until(async () => w.atOrigin("rev-parse", "steadyhand/two") === (await w.status()).tip);

  const { path } = (await w.cli("open", "G2", "--json")).json;
  writeFileSync(join(path, "G2"), "by hand\n");
  w.git("fetch", "-q", "origin", "steadyhand/two");
  w.git("switch", "-q", "--detach", "FETCH_HEAD");
  w.commit({ pushed: "x" });
  w.git("push", "-q", "origin", "HEAD:steadyhand/two");
  w.git("switch", "-q", "main");
  w.commit({ moved: "x" });
  await w.cli("pause");
  expect((await w.cli("submit", "G2")).code).toBe(0);
  expect((await w.cli("sync", "--detach")).code).toBe(0);

  await w.logged("plan.done");
  expect(w.atOrigin("ls-tree", "--name-only", "steadyhand/two").split("\n")).toEqual([
    "G1",
    "G2",
    "README.md",
    "moved",
    "pushed",
  ]);
  expect(w.turns()).toHaveLength(2);
});
