// What is a machine's own, and how it meets the others: its logins, and the harness that its user works in.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { harness } from "../attached/support.ts";
import { briefOf, team } from "./team.ts";

test("machines share a login's capacity only where they give it the same name", async () => {
  const w = await team();
  const named = (config) => ({ ...config, agents: { ...config.agents, b: { ...config.agents.b, login: "the-team" } } });
  for (const name of ["north", "south"]) {
    const preload = join(w.root, `${name}.cjs`);
    writeFileSync(preload, `require("node:os").hostname = () => "${name}";`);
    const { start } = w.machine(name, named);
    for (const agent of ["a", "b"]) {
      expect((await start(["agents", "reset", agent], { node: ["--require", preload] }).result).code).toBe(0);
    }
  }
  const logins = await w.sql("select login from capacity order by login");
  expect(logins.map(({ login }) => login)).toEqual(["agent:a@north", "agent:a@south", "the-team"]);
});

test("a harness's work travels to the workers, and theirs to a harness on another machine", async () => {
  const w = await team({ owner: (t) => (t.goal === "G2" ? t.write("G2", t.read("G1")) : t.report("blocked")) });
  w.hookProblems = () => [];
  const first = harness(w, "first");
  await first.call("plan", { brief: briefOf("Three", 3, "") });
  await first.call("claim");
  w.write({ G1: "From the harness." });
  expect(await first.done()).toContain("G1 is proven");
  expect(w.atOrigin("for-each-ref", "refs/steadyhand/three/attached")).not.toBe("");

  const worker = await w.machine("one").worker();
  await first.call("hand_off");
  await w.logged("question.asked");
  worker.child.kill();
  await worker.result;
  expect(w.atOrigin("show", "steadyhand/three:G2")).toBe("From the harness.");

  const other = w.machine("other");
  const cwd = other.clone();
  expect((await w.cli("answer", "I will do it myself.")).code).toBe(0);
  const second = harness({ ...w, env: { ...w.env, STEADYHAND_HOME: other.home } }, "second", { cwd });
  expect(await second.call("claim")).toMatch(/lacks G1/);
  writeFileSync(join(cwd, "G3"), "From another.");
  await w.machine("one").worker();
  await second.call("report", { status: "done", summary: "Finished." });
  await w.logged("plan.done");
  expect(w.atOrigin("show", "steadyhand/three:G3")).toBe("From another.");
});
