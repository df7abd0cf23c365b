// What keeps an owner going: a new session after a failure, a wait for its background work, and the user's own files.

import { expect, test } from "vitest";
import { until, world } from "../support/world.ts";

const alone = (options) => world({ roles: { reviewer: null }, ...options });

test("after a failed turn the owner gets a new session, the same files and a hand-over", async () => {
  const w = alone({
    owner: (t) => {
      if (t.n > 1) return t.write("hello.txt", t.read("half.txt"));
      t.write("half.txt");
      throw new Error("The prompt is too long.");
    },
  });
  expect((await w.run()).code).toBe(0);
  const sessions = (await w.log()).filter(({ kind }) => kind === "session.opened").map(({ data }) => data);
  expect(new Set(sessions.map(({ id }) => id)).size).toBe(2);
  expect(w.turns()[1]).toMatchObject({ resumed: false, prompt: expect.stringContaining("Hand-over") });
});

test("an owner that ends its turn to wait for a build is woken when that has ended, and has not idled", async () => {
  const w = alone({
    limits: { idleTurns: 1 },
    owner: (t) => {
      if (t.n === 1) return void t.sh("nohup sh -c 'sleep 4; touch $CONTROL/built' > /dev/null 2>&1 &");
      if (t.has(`${t.control}/built`)) t.write("hello.txt");
    },
  });
  expect((await w.run()).code).toBe(0);
  expect(w.turns().map(({ prompt }) => prompt.includes("in the background has ended"))).toEqual([false, true]);
});

test("a job that stays busy is waited for once, up to the limit", async () => {
  const w = alone({
    limits: { backgroundSeconds: 2 },
    owner: (t) =>
      t.n === 1 ? void t.sh("nohup sh -c 'while :; do :; done' > /dev/null 2>&1 &") : t.write("hello.txt"),
  });
  expect((await w.run()).code).toBe(0);
  expect(w.turns().map(({ prompt }) => prompt.includes("is still at work"))).toEqual([false, true]);
  expect(w.processes()).toEqual([]);
});

test("a server that the owner left running does not have it woken", async () => {
  const w = alone({
    limits: { backgroundSeconds: 25 },
    owner: (t) => {
      t.sh(`nohup node -e 'require("net").createServer().listen(0, "127.0.0.1")' > /dev/null 2>&1 &`);
      t.write("hello.txt");
    },
  });
  expect((await w.run()).code).toBe(0);
  expect(w.turns()).toHaveLength(1);
});

test("a server that polls for changed files is not taken for work", async () => {
  const w = alone({
    limits: { backgroundSeconds: 25 },
    owner: (t) => {
      // Up to 80 ms of the processor in each second, which would count as work in a process that did not listen.
      const poll = "for (const end = Date.now() + 20; Date.now() < end; );";
      const listen = `require("net").createServer().listen(0, "127.0.0.1");`;
      t.write(`${t.control}/server.cjs`, `${listen} setInterval(() => { ${poll} }, 250);`);
      t.sh("nohup node $CONTROL/server.cjs > /dev/null 2>&1 &");
      t.write("hello.txt");
    },
  });
  expect((await w.run()).code).toBe(0);
  expect(w.turns()).toHaveLength(1);
});

test("an owner that reports progress after an idle turn is waited for, though its job listens and is quiet", async () => {
  const w = alone({
    limits: { idleTurns: 2 },
    owner: async (t) => {
      const [go, built] = [`${t.control}/go`, `${t.control}/built`];
      if (t.has(built)) return t.write("hello.txt");
      // It ends 6 s after the second turn, which is longer than a server is otherwise waited for.
      const job = `const fs = require("fs");
        require("net").createServer().listen(0, "127.0.0.1");
        setInterval(() => fs.existsSync("${go}") && setTimeout(() => process.exit(fs.writeFileSync("${built}", "")), 6000), 100);`;
      t.write(`${t.control}/job.cjs`, job);
      if (t.n === 1) t.sh("nohup node $CONTROL/job.cjs > /dev/null 2>&1 &");
      await t.report("progress");
      if (t.n === 2) t.write(go);
    },
  });
  expect((await w.run()).code).toBe(0);
  expect(w.turns().map(({ prompt }) => prompt.includes("in the background has ended"))).toEqual([false, false, true]);
});

test("an owner that says done waits for nothing, and a message ends a wait", async () => {
  const w = alone({
    owner: async (t) => {
      t.sh("nohup sh -c 'while :; do :; done' > /dev/null 2>&1 &");
      if (t.n === 1) return t.report("progress");
      t.write("hello.txt");
      await t.report("done");
    },
  });
  const run = w.startRun();
  await until(() => w.calls().length === 1);
  await w.cli("say", "Never mind the build.");
  expect((await run.result).code).toBe(0);
  expect(w.turns()[1].prompt).toContain("Never mind the build.");
});

test("agents get the user's ignored instructions, checks do not, and none lands", async () => {
  const w = world({
    files: { ".gitignore": "AGENTS.md\n" },
    owner: (t) => t.write("hello.txt", `${t.read("AGENTS.md")}${t.read("CLAUDE.local.md")}${t.has("GEMINI.md")}\n`),
    reviewer: (t) => (t.has("AGENTS.md") ? t.approve() : t.revise("It is missing.")),
  });
  w.write({ "AGENTS.md": "ignored\n", "CLAUDE.local.md": "local\n", "GEMINI.md": "not committed yet\n" });
  const { code, json } = await w.run("# Greet\n\n## Goal: Greet\n\nCheck: `test -f hello.txt -a ! -e AGENTS.md`\n");
  expect(code).toBe(0);
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("hello.txt");
  expect(w.git("show", `${json.branch}:hello.txt`)).toBe("ignored\nlocal\nfalse");
});
