// The worker serves an agent's tools, and what the agent starts only carries its calls there.

import { once } from "node:events";
import { cpSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { CLI, UNCONFINED, world } from "../support/world.ts";
import { confined } from "./support.ts";

const failures = async (w) => (await w.log()).filter(({ kind }) => kind === "turn.failed").map(({ text }) => text);

test("a turn whose relay was killed fails and says why, and the next gets a new one", async () => {
  const w = world({
    roles: { reviewer: null },
    owner: async (t) => {
      t.write("hello.txt");
      if (t.n === 2) return t.report("done");
      await (await t.tools()).kill();
    },
  });
  expect((await w.run()).code).toBe(0);
  expect(await failures(w)).toEqual([expect.stringContaining("The relay to it is broken: its process was ended")]);
  expect(await w.kinds()).toContain("turn.called");
});

test("a goal does not land on a turn that could not reach its worker", async () => {
  const w = world({
    roles: { reviewer: null },
    limits: { failures: 1 },
    owner: async (t) => {
      t.write("hello.txt");
      await t.gate("work");
      await t.report("blocked").catch(() => {});
    },
  });
  const run = w.startRun();
  await w.reached("work");
  rmSync(`${w.turns()[0].cwd}.side/private/tools`, { recursive: true });
  w.open("work");
  expect((await run.result).json.status).toBe("needs_you");
  expect(await failures(w)).toEqual([expect.stringMatching(/The relay to it is broken: .* is gone/)]);
});

test.each([
  ["cannot load", "--require=/no/such/module.cjs", "Cannot find module '/no/such/module.cjs'"],
  ["is killed as it starts", "--import=data:text/javascript,process.kill(process.pid,9)", "had connected."],
])("a turn whose relay %s fails and says why, and the next gets a new one", async (_, options, cause) => {
  const w = world({
    roles: { reviewer: null },
    env: { OPTIONS: options },
    owner: async (t) => {
      t.write("hello.txt");
      await t.tools(t.n === 1 ? { NODE_OPTIONS: t.env.OPTIONS } : {}).catch(() => {});
    },
  });
  expect((await w.run()).code).toBe(0);
  const [failure, ...others] = await failures(w);
  expect(failure).toContain("The relay to it is broken: it ended before it had connected.");
  expect(failure).toContain(cause);
  expect([others, w.turns().length]).toEqual([[], 2]);
});

test("a relay that is still starting when the turn ends is not broken", async () => {
  const w = world({
    roles: { reviewer: null },
    owner: async (t) => {
      if (t.n > 1) return t.write("hello.txt");
      const [stall, stalled] = [`${t.control}/stall.cjs`, `${t.control}/stalled`];
      t.write(stall, `require("fs").writeFileSync("${stalled}", ""); require("child_process").execSync("sleep 600");`);
      t.tools({ NODE_OPTIONS: `--require=${stall}` }).catch(() => {});
      t.sh(`until test -e ${stalled}; do sleep 0.05; done`);
    },
  });
  expect((await w.run()).code).toBe(0);
  expect(await failures(w)).toEqual([]);
});

test("an agent that never starts its relay has not lost it", async () => {
  const w = world({ roles: { reviewer: null } });
  expect((await w.run()).code).toBe(0);
  expect(await failures(w)).toEqual([]);
});

test("an agent that closes its relay itself has not lost it", async () => {
  const w = world({ owner: async (t) => t.write("hello.txt") || (await t.tools()).close() });
  expect((await w.run()).code).toBe(0);
  expect(await failures(w)).toEqual([]);
});

test("calls arrive from a home whose path is too long for a socket's address", async () => {
  const w = world();
  w.env.STEADYHAND_HOME = join(w.root, "long".repeat(30));
  cpSync(w.home, w.env.STEADYHAND_HOME, { recursive: true });
  expect((await w.run()).code).toBe(0);
  expect(await w.kinds()).toContain("turn.called");
});

test.each(["123456789012", "12345678e901"])("a socket named %s is not taken for a port", async (name) => {
  const w = world();
  const path = join(w.control, name);
  const server = createServer((relay) => relay.resume().end("reached")).listen(path);
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const { stdout, stderr } = await w.start(["tools"], { env: { STEADYHAND_TOOLS: path } }).result;
  expect(stdout, stderr).toBe("reached");
});

test("with confinement off too, a call is masked, and is refused if it proposes a check that holds a secret", async () => {
  const KEY = "live-key-of-the-shop";
  const w = world({
    config: UNCONFINED,
    env: { SHOP_API_KEY: KEY },
    roles: { planner: "c" },
    planner: async (t) => {
      const goals = (check) => [{ title: "Greet", objective: "Greet.", criteria: [{ text: "So.", check }] }];
      await t.propose(goals(`echo ${t.env.SHOP_API_KEY}`));
      await t.propose(goals("test -f hello.txt"));
    },
    owner: (t) => t.write("hello.txt") || t.report("done", `Used ${t.env.SHOP_API_KEY}.`),
  });
  const { code, stdout } = await w.cli("run", "-m", "Say hello", "--yes");
  expect(code, stdout).toBe(0);
  expect(w.calls().map(({ ok }) => ok)).toEqual([false, true, true, true]);
  const ledger = JSON.stringify(await w.log());
  expect(ledger).toContain("Used [secret].");
  expect(ledger).not.toContain(KEY);
});

confined("a confined agent is refused every command on its plan", async () => {
  const w = world({
    env: { CLI },
    owner: (t) => t.sh('env -u STEADYHAND_SESSION node "$CLI" cancel greet --json > hello.txt; true'),
  });
  const { json } = await w.run();
  expect(JSON.parse(w.git("show", `${json.branch}:hello.txt`)).error.code).toBe("USER_ONLY");
});
