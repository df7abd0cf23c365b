import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openSqlite } from "../../src/system/sqlite.ts";
import { ONE_GOAL } from "../support/world.ts";
import { attachedWorld, claimed, harness } from "./support.ts";

test("work passes from a worker to a session and back, and none of it is lost", async () => {
  const w = attachedWorld({
    roles: { reviewer: null },
    owner: async (t) => {
      if (t.n > 1) return t.write("hello.txt");
      await t.write("by-worker");
      await t.gate("working");
    },
  });
  const run = w.startRun(ONE_GOAL);
  await w.reached("working");
  const s = harness(w, "first");
  expect(await s.call("claim", { goal: "G1" })).toMatch(/^LEASE_HELD.*a worker/);
  const text = await s.call("claim", { goal: "G1", force: true });
  execFileSync("/bin/sh", ["-c", /`(git --git-dir.*)`/.exec(text)[1]], { cwd: w.repo, env: w.env });
  w.write({ "by-session": "" });
  await s.call("hand_off");

  expect((await run.result).code).toBe(0);
  expect(w.git("diff", "--name-only", "main", "steadyhand/greet")).toBe("by-session\nby-worker\nhello.txt");
});

test("a goal that is retried keeps the work in the checkout, and its old holder is told", async () => {
  const { w, s } = await claimed({ roles: { reviewer: null } });
  w.write({ "hello.txt": "hello\n" });
  expect(await w.cli("steer", "retry", "G1", "--fresh", "--reason", "Once more.")).toMatchObject({ code: 0 });
  expect(await s.call("status")).toContain("You do not hold G1");
  await s.call("claim");
  expect(await s.done()).toContain("The plan is done");
});

test("naming the holder's session takes nothing, and a subagent gets none of its messages", async () => {
  const { w, s, session } = await claimed();
  const other = harness(w, "second");
  await other.call("claim", { session });
  expect(await other.edit()).toContain("holds G1");

  await w.cli("say", "Be brief.");
  expect(await s.hook("PostToolUse", { agent_id: "sub" })).toBe(null);
  expect(JSON.stringify(await s.hook("UserPromptSubmit"))).toContain("Be brief.");
  await w.cli("cancel");
  expect(await s.done()).toMatch(/^LEASE_LOST.*the plan is cancelled/);
});

test("a background worker that is killed during the review is replaced, and the stop still ends proven", async () => {
  const { w, s } = await claimed({ reviewer: (t) => (t.n === 1 ? t.gate("reviewing") : t.approve()) });
  w.write({ "hello.txt": "hello\n" });
  const stopped = s.hook("Stop");
  await w.reached("reviewing");
  const db = openSqlite(join(w.home, "store.db"), {});
  const [{ pid }] = db.prepare("SELECT pid FROM holders WHERE pid > 0").all();
  db.close();
  process.kill(pid, "SIGKILL");

  expect(await stopped).toEqual({ systemMessage: expect.stringContaining("The plan is done") });
  expect(await w.kinds()).toContain("lease.takeover");
});
