// The commands, notifications and Discord on PostgreSQL, used from a machine that does none of the work.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BOT, CHANNEL, discord, TOKEN, USER } from "../discord/server.ts";
import { asksFirst, repeats } from "../discord/support.ts";
import { asksOnce, SECRET, to, webhook } from "../notify/support.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, until } from "../support/world.ts";
import { briefOf, team } from "./team.ts";

/** Runs a command that must succeed, in a new home and clone. */
function visitor(w) {
  const machine = w.machine("visitor");
  const clone = machine.clone();
  w.git("-C", clone, "config", "user.name", "Visitor");
  w.git("-C", clone, "config", "user.email", "visitor@example.invalid");
  const cli = async (...args) => {
    const result = await machine.start(args, { cwd: clone }).result;
    expect.soft(result.code, `${args.join(" ")}: ${result.stderr}${result.stdout}`).toBe(0);
    return result;
  };
  return { clone, cli };
}

test("a plan is steered, read, proven and merged from a home that had no part in it", async () => {
  const w = await team({
    owner: async (t) => {
      if (t.goal === "G1" && t.n === 1) return t.report("blocked", "Which?");
      t.write(t.goal);
    },
  });
  const { clone, cli } = visitor(w);
  await w.queue(briefOf("Two", 2));
  await cli("pause");
  await cli("steer", "drop", "G2", "-r", "Not needed.");
  await cli("steer", "add", "Third", "--check", "test -s G3", "-r", "Needed.");
  await cli("say", "--queue", "--goal", "G1", "Be brief.");
  await cli("resume", "--detach");
  await w.machine("one").worker();
  await w.logged("question.asked");
  await cli("answer", "That one.");
  await w.logged("plan.done");
  expect(w.turns().map(w.machineOf)).toEqual(["one", "one", "one"]);
  expect(w.turns()[0].prompt).toContain("Be brief.");

  const opened = (await cli("open", "--path")).stdout.trim();
  expect(readFileSync(join(opened, "G3"), "utf8")).toBe("x\n");
  expect((await cli("diff")).stdout).toContain("+++ b/G1");
  expect((await cli("report")).stdout).toContain("test -s G3");
  await cli("verify");
  await cli("export", join(w.root, "exported"));
  await cli("clean");
  expect(w.atOrigin("for-each-ref", "refs/steadyhand")).toBe("");
  await cli("merge");
  expect(w.git("-C", clone, "ls-files")).toBe("G1\nG3\nREADME.md");
});

test("each notification is delivered once, and its address stays out of the database", async () => {
  const hook = await webhook();
  const w = await team({ owner: asksOnce, config: { notify: { targets: { phone: to(hook) } } } });
  await Promise.all(["one", "two"].map((name) => w.machine(name).worker()));
  await w.queue(ONE_GOAL);
  await hook.took(1);
  await w.cli("answer", "8080");
  await hook.took(2);
  expect(hook.kinds()).toEqual(["question", "done"]);
  expect(await w.dump()).not.toContain(SECRET);
});

test("Discord takes a plan from a mention to done, and speaks once though two machines serve it", async () => {
  const d = await discord();
  const w = await team({
    env: { BUTLER: TOKEN },
    config: { discord: { tokenEnv: "BUTLER", channel: CHANNEL, users: [USER], apiUrl: d.apiUrl } },
    roles: { reviewer: "b" },
    owner: asksFirst,
    planner: (t) =>
      t.propose([
        { title: "Greet", objective: "Say hello.", criteria: [{ text: "It exists.", check: "test -f hello.txt" }] },
      ]),
  });
  await serve(w);
  await until(() => d.requests.some(({ route }) => route === "GET /channels/:/messages"));
  w.machine("one").start(["serve", "--port", "0"]);
  await until(async () => (await w.sql("select * from workers")).length === 2);
  d.write(CHANNEL, `<@${BOT}> Add a greeting`);
  const draft = await d.sees("`test -f hello.txt`");
  await d.press(draft, "Accept");
  await d.sees("Question", draft.channel_id);
  d.write(draft.channel_id, "Say ahoy.");
  await d.sees("**done**", draft.channel_id);
  expect(w.atOrigin("show", "steadyhand/add-a-greeting:hello.txt")).toBe("x");
  expect(w.turns("owner")[1].prompt).toContain("Say ahoy.");
  expect(repeats(d)).toEqual([]);
});

test("the demo runs, and leaves nothing in the database", async () => {
  const w = await team();
  const { code, json } = await w.start(["demo", "--json"], { env: { TMPDIR: w.root } }).result;
  expect([code, json.status]).toEqual([0, "done"]);
  expect(await w.sql("select tablename from pg_tables where schemaname = 'public'")).toEqual([]);
});

test("the demo with one's own agent gives its sample an origin", async () => {
  const w = await team({ owner: (t) => t.report("blocked", "Which?") });
  const { json } = await w.start(["demo", "--agent", "a", "--json"], { env: { TMPDIR: w.root } }).result;
  expect(json.questions).toMatchObject([{ text: expect.stringContaining("Which?") }]);
});
