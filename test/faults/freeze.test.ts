import { readdirSync, renameSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { isRunning, ONE_GOAL, until, world } from "../support/world.ts";
import { scratchFolder } from "../system/support.ts";
import { drafted, dump, freeze, frozen, kill, midTurn, type Started, startUntil, type World } from "./support.ts";

async function follower(w: World): Promise<Started> {
  const resume = w.start(["resume", "--json"]);
  await until(() => resume.seen.stderr.includes("follows it"));
  return resume;
}

/** All that a holder could change. A heartbeat and what is known of a login are not its plan's. */
async function everything(w: World): Promise<unknown> {
  const { plans, goals, ledger, evidence, transcripts } = await dump(w.home);
  return { plans, goals, ledger, evidence, transcripts, refs: w.git("for-each-ref") };
}

async function wakeReplaced(w: World, holder: Started): Promise<void> {
  const before = await everything(w);
  holder.child.kill("SIGCONT");
  expect(await holder.result).toMatchObject({ code: 1, json: { error: { code: "LEASE_LOST" } } });
  expect(await everything(w)).toEqual(before);
}

describe("a frozen holder", () => {
  const limits = { leaseSeconds: 1, failures: 1 };

  test("is replaced, wakes, and changes nothing, nor does its agent", async () => {
    const { w, run } = await midTurn({
      limits,
      owner: async (t) => {
        if (t.n === 2) return t.gate("second").then(() => t.write("hello.txt"));
        await t.gate("work");
        await t.say("Too late.");
        t.write("hello.txt", "stale\n");
        await t.hang();
      },
    });
    const prompts = async () => (await dump(w.home)).transcripts.filter(({ kind }) => kind === "prompt").length;
    await until(prompts);
    await freeze(w, run);
    w.open("work");
    await until(async () => (await w.status()).status === "stopped");
    const successor = w.start(["resume", "--json"]);
    await w.reached("second");
    const [stale, current] = w.turns();
    expect(isRunning(stale.pid)).toBe(false);
    expect(current.cwd).not.toBe(stale.cwd);

    // A relay such as the old agent had, which no sweep has found. Its call waits for the frozen holder.
    const sockets = `${stale.cwd}.side/private/tools`;
    const call = { name: "report", arguments: { status: "done", summary: "Stale." } };
    const relay = connect(join(sockets, readdirSync(sockets)[0])).on("error", () => {});
    await new Promise((sent) =>
      relay.end(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: call })}\n`, sent),
    );

    await until(async () => (await prompts()) === 2);
    await until(async () => (await w.kinds()).includes("branch.moved"));
    // The successor runs the check on its base beside its owner's turn, and stores the result.
    await until(async () => (await dump(w.home)).evidence.length > 0);
    await wakeReplaced(w, run);
    expect(isRunning(current.pid)).toBe(true);
    w.open("second");
    const { code, json } = await successor.result;
    expect(code).toBe(0);
    expect(w.git("show", `${json.branch}:hello.txt`)).toBe("x");
    expect((await w.kinds()).filter((kind) => /takeover|called/.test(kind))).toEqual(["lease.takeover"]);
    expect((await w.cli("log", "--transcript")).stdout).not.toContain("Too late.");
    expect(w.processes()).toEqual([]);
  });

  test.each([
    "before start owner [G1: working/0] #1",
    "after commit turn.started [G1: working/0] #1",
    "before move ref greet/G1 [G1: saving done/0] #1",
    "after start check test -f hello.txt [plan: active, checking/0] #1",
    "before start git update-ref --no-deref -m steadyhand refs/heads/steadyhand/greet …  in repo [branch: 0 moves] #1",
    "before start git update-ref --no-deref -m steadyhand refs/heads/steadyhand/greet … … in repo [branch: 1 moves] #1",
  ])("changes nothing when it wakes %s", async (point) => {
    const w = world({ limits, roles: { reviewer: null } });
    const run = startUntil(w, point, "SIGSTOP", ["run", "-", "--json"], ONE_GOAL);
    await frozen(run);
    expect((await w.cli("resume")).code).toBe(0);
    const turns = w.turns().length;

    await wakeReplaced(w, run);
    expect(w.git("log", "--format=%s", "main..steadyhand/greet")).toBe("Write the greeting");
    expect(w.turns()).toHaveLength(turns);
    expect(w.processes()).toEqual([]);
  });

  test("does not bring back a branch that the user has deleted meanwhile", async () => {
    const w = world({ limits, roles: { reviewer: null } });
    const point =
      "before start git for-each-ref --format=%(refname:lstrip=2) %(objectname) refs/heads in repo [branch: 1 moves] #1";
    const run = startUntil(w, point, "SIGSTOP", ["run", "-", "--json"], ONE_GOAL);
    await frozen(run);
    expect((await w.cli("resume")).code).toBe(0);
    w.git("branch", "-D", "steadyhand/greet");
    await wakeReplaced(w, run);
  });

  test("that nobody replaced carries on", async () => {
    const { w, run } = await midTurn({ limits, owner: (t) => t.gate("work").then(() => t.write("hello.txt")) });
    run.child.kill("SIGTSTP");
    await frozen(run);
    await until(async () => (await w.status()).status === "stopped");
    run.child.kill("SIGCONT");
    await until(async () => (await w.status()).status === "running");
    w.open("work");
    expect((await run.result).code).toBe(0);
    expect(w.turns()).toHaveLength(1);
  });
});

describe("a second resume", () => {
  const owner = (t) => t.gate("work").then(() => t.write("hello.txt"));

  test("follows a live plan to its end", async () => {
    const { w, run } = await midTurn({ owner });
    const second = await follower(w);
    w.open("work");
    expect(await Promise.all([run.result, second.result])).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect(w.turns()).toHaveLength(1);
    expect(await w.kinds()).not.toContain("lease.takeover");
  });

  test("takes over when the holder dies, and of several only one does", async () => {
    const { w, run } = await midTurn();
    const followers = await Promise.all([follower(w), follower(w), follower(w)]);
    await kill(run);
    expect((await Promise.all(followers.map(({ result }) => result))).map(({ code }) => code)).toEqual([0, 0, 0]);
    expect(w.turns()).toHaveLength(2);
    expect((await w.kinds()).filter((kind) => kind === "lease.takeover")).toHaveLength(1);
  });

  test.each([
    ["forwards, as by a sleep", 8 * 3_600_000],
    ["backwards", -8 * 3_600_000],
  ])("takes nothing, and no turn times out, when the clock is moved %s", async (_, by) => {
    const file = join(scratchFolder(), "clock");
    writeFileSync(file, "0");
    const env = { CLOCK_FILE: file, NODE_OPTIONS: `--import=${new URL("../limits/clock.mjs", import.meta.url).href}` };
    const { w, run } = await midTurn({ owner, env, limits: { leaseSeconds: 3600 } });
    const second = await follower(w);
    writeFileSync(`${file}.new`, String(by));
    renameSync(`${file}.new`, file);

    await until(async () => {
      const expiries = (await dump(w.home)).holders.map(({ expires_at }) => expires_at - (Date.now() + by));
      return expiries.some((left) => left > 0 && left <= 3_600_000);
    });
    w.open("work");
    expect(await Promise.all([run.result, second.result])).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect((await w.kinds()).filter((kind) => /^turn|takeover/.test(kind))).toEqual(["turn.started", "turn.ended"]);
  });
});

describe("inside a transaction", () => {
  const POINT = "before commit note [user: first] #1";

  test("Ctrl-Z waits for the commit, so that it blocks nobody", async () => {
    const w = world();
    const run = startUntil(w, "before commit lease.taken [plan: baseline] #1", "SIGTSTP", ["run", "-"], ONE_GOAL);
    await frozen(run);
    expect((await w.cli("steer", "note", "Meanwhile.")).code).toBe(0);
    expect(await w.kinds()).toEqual(["plan.created", "lease.taken", "note"]);
    run.child.kill("SIGCONT");
    expect((await run.result).code).toBe(0);
  });

  test("a frozen process makes writers give up with the remedy, and blocks no reader", async () => {
    const w = await drafted();
    const first = startUntil(w, POINT, "SIGSTOP", ["steer", "note", "first"]);
    await frozen(first);
    const { code, json } = await w.cli("steer", "note", "second", "--json");
    expect([code, json.error]).toEqual([1, { code: "STORE_BUSY", message: expect.stringContaining("kill -CONT") }]);
    expect((await w.status()).revision).toBe(1);

    first.child.kill("SIGCONT");
    expect((await first.result).code).toBe(0);
    expect((await w.log()).slice(1).map(({ text }) => text)).toEqual(["first"]);
  });

  test("a frozen process makes a worker wait, and not drop its turn", async () => {
    const { w, run } = await midTurn({ owner: (t) => t.gate("work").then(() => t.write("hello.txt")) });
    const first = startUntil(w, POINT, "SIGSTOP", ["steer", "note", "first"]);
    await frozen(first);
    w.open("work");
    await until(() => run.seen.stderr.includes("STORE_BUSY"));
    await kill(first);

    expect((await run.result).code).toBe(0);
    expect(w.turns()).toHaveLength(1);
    expect(await w.kinds()).not.toContain("note");
  });
});
