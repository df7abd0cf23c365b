import { copyFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { ALONE, briefOf, team } from "./team.ts";

test("a home's plans move whole, beside one of the same name, and go on from where they were", async () => {
  const w = await team({
    owner: async (t) => {
      t.write(t.goal, "With a NUL: \0.");
      if (t.env.STEADYHAND_PLAN === "half" && t.goal === "G2" && !t.has("unsaved")) {
        t.write("unsaved");
        await t.gate("turn");
      }
    },
  });
  const alone = (args, input) => w.start(args, { ...ALONE, input });
  await alone(["run", "-"], `${briefOf("Whole", 2)}\n- It prints. Check: \`cat G2\`\n`).result;
  const killed = alone(["run", "-"], briefOf("Half", 2, ""));
  await w.reached("turn");
  const refused = await w.cli("migrate", "--json");
  expect(refused.json.error).toMatchObject({
    code: "WRONG_STATE",
    message: expect.stringContaining("half is running"),
  });
  killed.child.kill("SIGKILL");
  await killed.result;

  await w.machine("other").start(["plan", "-"], { cwd: w.repo, input: briefOf("Whole", 1) }).result;
  const reads = async (id, options) => {
    const read = async (...args) => (await w.start([...args, id], options).result).stdout;
    return [await read("log", "--json"), await read("diff"), JSON.parse(await read("status", "--json")).goals];
  };
  const before = await reads("whole", ALONE);
  const dry = await w.cli("migrate", "--dry-run", "--json");
  expect([dry.json.plans.length, (await w.sql("select from plans")).length]).toEqual([2, 1]);
  expect(w.atOrigin("for-each-ref", "refs/heads/steadyhand")).toBe("");

  expect((await w.cli("migrate", "--json")).json.plans).toMatchObject([
    { from: "whole", id: "whole-2", outcome: "moved", origin: w.origin },
    { from: "half", id: "half", outcome: "moved", branch: "steadyhand/half" },
  ]);
  expect(await reads("whole-2", { env: { STEADYHAND_HOME: w.machine("third").home } })).toEqual(before);
  expect(w.atOrigin("rev-parse", "steadyhand/whole")).toBe(w.git("rev-parse", "steadyhand/whole"));
  expect((await alone(["status", "half", "--json"]).result).json.status).toBe("paused");
  const again = await w.cli("migrate", "--json");
  expect(again.json.plans.map(({ outcome }) => outcome)).toEqual(["already_moved", "already_moved"]);

  expect((await w.cli("resume", "half")).code).toBe(0);
  expect(w.atOrigin("ls-tree", "--name-only", "steadyhand/half")).toBe("G1\nG2\nREADME.md\nunsaved");
});

test("every row of a released store arrives", async () => {
  const w = await team();
  copyFileSync(new URL("../store/releases/0.1.0.db", import.meta.url), join(w.home, "store.db"));
  expect((await w.cli("migrate")).stdout).toContain("no origin");
  const server = await serve(withChatAgents(w));
  const answers = JSON.parse(readFileSync(new URL("../store/releases/0.1.0.json", import.meta.url), "utf8"));
  expect(Object.keys(answers).length).toBeGreaterThan(3);
  for (const [path, answer] of Object.entries(answers)) expect(await server.get(path), path).toMatchObject(answer);
});
