// What owners learn about a repository reaches later agents, and the user has the last word on it.

import { mkdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attachedWorld, harness } from "../attached/support.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, world } from "../support/world.ts";

const KEY = "sk-live-4f9a8b7c6d5e4f3a2b1c";
const tipsOf = async (w, options = {}) => (await w.start(["tips", "--json"], options).result).json;
const textsOf = async (w, options = {}) => (await tipsOf(w, options)).map(({ text }) => text).sort();

test("tips are kept once the goal lands, masked and in no commit, and a later owner corrects one", async () => {
  const w = world({
    env: { SHOP_API_KEY: KEY },
    roles: { planner: "c" },
    planner: (t) => t.propose([{ title: "Bye", objective: "", criteria: [{ text: "So.", check: "test -f bye" }] }]),
    owner: async (t) => {
      const report = (more) => t.call("report", { status: "done", summary: "Did it.", ...more });
      if (t.env.STEADYHAND_PLAN === "greet") {
        t.write("hello.txt");
        if (t.n === 1) return report({ status: "progress", tips: ["The tests need\nTZ=UTC."] });
        await report({ status: "progress", tips: [`Log in with ${t.env.SHOP_API_KEY}.`] });
        return report({});
      }
      t.write("bye");
      const idOf = (words) => new RegExp(`\\[(\\w+)\\] .*${words}`).exec(t.prompt)[1];
      await report({ wrongTips: ["nothing"] });
      await report({ wrongTips: [idOf("Use pnpm")] });
      await report({ wrongTips: [idOf("TZ=UTC")], tips: ["The tests need TZ=Asia/Tokyo."] });
    },
    reviewer: async (t) => {
      await t.gate("review");
      await t.approve();
    },
  });
  const running = w.startRun();
  await w.reached("review");
  expect(await tipsOf(w)).toEqual([]);
  w.open("review");
  expect((await running.result).stderr).toContain("tips are kept");
  expect(await textsOf(w)).toEqual(["Log in with [secret].", "The tests need TZ=UTC."]);
  expect(await tipsOf(w)).toMatchObject(Array(2).fill({ source: { plan: "greet", goal: "G1" }, given: true }));
  expect(w.git("log", "-p", "steadyhand/greet")).not.toMatch(/TZ=UTC|Log in/);

  await w.cli("tips", "add", "Use pnpm.");
  expect((await w.run("Say bye.", "--yes")).code).toBe(0);
  for (const { prompt } of [w.turns("planner")[0], w.turns("owner").at(-1)]) {
    expect(prompt).toMatch(/These are claims.*From the user: Use pnpm\..*The tests need TZ=UTC\./s);
  }
  expect(w.turns("reviewer").at(-1).prompt).not.toContain("TZ=");
  expect(w.calls().flatMap(({ ok, text }) => (ok ? [] : text))).toEqual([
    expect.stringContaining("is the id of no tip"),
    expect.stringContaining("is the user's own tip"),
  ]);
  expect(await textsOf(w)).toEqual(["Log in with [secret].", "The tests need TZ=Asia/Tokyo.", "Use pnpm."]);
});

test("the user adds and removes tips of one repository, also before its first plan and after it has moved", async () => {
  const w = world({ env: { SHOP_API_KEY: KEY } });
  expect((await w.cli("tips")).stdout).toContain("no tips yet");
  const { json: tip } = await w.cli("tips", "add", `The key is ${KEY}.`, "--json");
  expect(tip).toMatchObject({ text: "The key is [secret].", source: null });
  expect((await w.cli("tips")).stdout).toBe(`${tip.id}  you  The key is [secret].\n`);

  const codeOf = async (args, env = {}) => (await w.start(["tips", ...args, "--json"], { env }).result).json.error.code;
  expect(await codeOf(["add", " \n"])).toBe("BAD_USAGE");
  expect(await codeOf(["add", "x".repeat(1001)])).toBe("TOO_LARGE");
  expect(await codeOf(["remove", "nothing"])).toBe("NOT_FOUND");
  expect(await codeOf(["remove", tip.id], { STEADYHAND_SESSION: "s", STEADYHAND_PLAN: "p" })).toBe("USER_ONLY");

  const [other, moved] = [join(w.root, "other"), join(w.root, "moved")];
  mkdirSync(other);
  w.git("init", "-q", other);
  expect(await tipsOf(w, { cwd: other })).toEqual([]);
  renameSync(w.repo, moved);
  expect(await tipsOf(w, { cwd: moved })).toEqual([tip]);
  expect((await w.start(["tips", "remove", tip.id], { cwd: moved }).result).code).toBe(0);
  expect(await tipsOf(w, { cwd: moved })).toEqual([]);
});

test("a prompt has room for only so many, and both the agent and the user are told", async () => {
  const w = world({ roles: { reviewer: null } });
  const api = await serve(w);
  const events = await api.events();
  for (let n = 0; n < 12; n++) await api.post("/tips", { repo: w.repo, text: `Tip ${n} ${"x".repeat(900)}` });
  const where = `?repo=${encodeURIComponent(w.repo)}`;
  const { items } = await api.get(`/tips${where}`);
  expect(items.map(({ given }) => given)).toEqual([...Array(8).fill(true), ...Array(4).fill(false)]);
  expect((await api.request("DELETE", `/tips/${items[11].id}${where}`)).status).toBe(200);
  expect((await api.request("DELETE", `/tips/${items[11].id}${where}`)).status).toBe(404);
  await expect.poll(() => events.seen.map(({ type }) => type), { timeout: 60_000 }).toContain("tips");

  await w.run();
  const [{ prompt }] = w.turns("owner");
  expect(prompt.match(/Tip \d+ x/g)).toHaveLength(8);
  expect(prompt).toContain("no room here for 3 older tips");
  expect((await w.cli("tips")).stdout).toContain("no agent gets them");
});

test("a session in the user's own harness gets tips, gives them, and attaches files", async () => {
  const w = attachedWorld();
  await w.cli("tips", "add", "Use pnpm.");
  const session = harness(w, "one");
  await session.call("plan", { brief: ONE_GOAL });
  expect(await session.call("claim")).toContain("From the user: Use pnpm.");
  w.write({ "hello.txt": "Hello.\n" });
  const report = { status: "done", summary: "Did it.", tips: ["Greetings are files."] };
  expect(await session.call("report", { ...report, attachments: [join(w.home, "config.json")] })).toMatch(/^BAD_CALL/);
  await session.call("report", { ...report, attachments: ["hello.txt"] });
  await expect.poll(() => textsOf(w), { timeout: 60_000 }).toEqual(["Greetings are files.", "Use pnpm."]);
  expect((await w.status()).goals[0].attachments).toMatchObject([{ name: "hello.txt", bytes: 7 }]);
});
