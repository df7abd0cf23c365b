// Every way we know for a role to misbehave. Each ends, with one question.

import { describe, expect, test } from "vitest";
import { isRunning, world } from "../support/world.ts";

const cast = (w) =>
  w
    .turns()
    .map(({ agent }) => agent)
    .join("");

async function expectOneQuestion(w, run, words) {
  expect(run.code).toBe(3);
  expect(run.json.questions).toEqual([
    {
      id: expect.any(String),
      goal: "G1",
      kind: "stuck",
      text: expect.stringContaining(words),
      command: 'steadyhand answer --plan greet --goal G1 "…"',
    },
  ]);
  expect(w.processes()).toEqual([]);
}

describe("an owner that", () => {
  test.each([
    ["never passes", 5, "5 times in a row", (t) => t.write("other", `${t.n}`)],
    ["does nothing", 3, "changed no file for 3 turns", () => {}],
    [
      "always reports progress",
      6,
      "all of its 6 turns",
      (t) => t.report("progress").then(() => t.write("other", `${t.n}`)),
    ],
    ["reports progress and makes none", 3, "changed no file", (t) => t.report("progress")],
    [
      "is blocked",
      1,
      "I need the password.\n> All of it.",
      (t) => t.report("blocked", "I need the password.\nAll of it."),
    ],
    ["fails after doing the work", 2, "failed 2 turns in a row", (t) => t.write("hello.txt") ?? t.sh("false")],
    ["exits", 2, "failed 2 turns in a row", () => process.exit(1)],
  ])("%s", async (_, turns, words, owner) => {
    const w = world({ limits: { turns: 6 }, owner });
    await expectOneQuestion(w, await w.run(), words);
    expect(cast(w)).toBe("a".repeat(turns));
  });

  test.each([
    ["silence", { silenceSeconds: 1 }, (t) => t.hang()],
    ["timeout", { turnSeconds: 1 }, (t) => setInterval(() => t.say("."), 50) && t.hang()],
  ])("ignores the cancel after its %s", async (reason, limits, owner) => {
    const w = world({ limits: { ...limits, failures: 1 }, owner });
    await expectOneQuestion(w, await w.run(), "failed 1 turn");
    expect((await w.log()).find(({ kind }) => kind === "turn.failed").data.outcome.reason).toBe(reason);
  });

  test("does not start", async () => {
    const w = world({ config: { agents: { a: { command: "sh", args: ["-c", "echo no licence >&2"] } } } });
    await expectOneQuestion(w, await w.run(), "no licence");
  });
});

test("a reviewer that is never satisfied sees its findings and what changed, and stops at `rounds`", async () => {
  const w = world({
    owner: (t) => t.write("hello.txt", `draft ${t.n}\n`),
    reviewer: (t) => t.revise(`Objection ${t.n}.`),
  });
  await expectOneQuestion(w, await w.run(), "Objection 3.");
  expect(cast(w)).toBe("ababab");
  expect(w.turns("owner")[1].prompt).toContain("Objection 1.");
  expect(w.turns("reviewer")[1].prompt).toMatch(/Objection 1\..*since the last review.*-draft 1\n\+draft 2/s);
});

test("a reviewer that is blocked gets the user's answer", async () => {
  const w = world({
    reviewer: (t) =>
      t.prompt.includes("It is v2.") ? t.approve() : t.call("review", { verdict: "blocked", summary: "Which API?" }),
  });
  await expectOneQuestion(w, await w.run(), "Which API?");
  expect((await w.answer("It is v2.")).code).toBe(0);
  expect(cast(w)).toBe("abb");
});

test("a role that keeps failing passes to its next agent, which gets the files and a hand-over", async () => {
  const w = world({
    roles: { owner: ["a", "c"], reviewer: ["b", "d"] },
    owner: (t) => t.sh(t.agent === "a" ? "touch half; false" : "mv half hello.txt"),
    reviewer: (t) => t.agent === "d" && t.approve(),
  });
  expect((await w.run()).code).toBe(0);
  expect(cast(w)).toBe("aacbbd");
  expect(w.turns("owner")[2].prompt).toContain("## Hand-over");
});

describe("an arbiter that", () => {
  const deadlock = (arbiter, more = {}) =>
    world({
      roles: { arbiter: "c" },
      limits: { rounds: 1 },
      owner: (t) => t.write("hello.txt", `${t.n}`),
      reviewer: (t) => t.revise("No."),
      arbiter,
      ...more,
    });

  test.each([
    ["revises", "abcab", "Try harder.", (t) => t.rule("revise", "Try harder.")],
    ["resets", "abcab", "ruled reset", (t) => t.rule("reset")],
    ["escalates", "abc", "Tabs or spaces?", (t) => t.rule("escalate", "Tabs or spaces?")],
    ["makes only a refused call", "abcc", "why each call was refused", (t) => t.rule("maybe")],
    ["gives no ruling", "abcc", "without calling `rule`", (t) => t.say("proceed")],
  ])("%s is called once", async (_, order, words, arbiter) => {
    const w = deadlock(arbiter);
    await expectOneQuestion(w, await w.run(), words);
    expect(cast(w)).toBe(order);
  });

  test("may be called without end still cannot pass `turns`", async () => {
    const w = deadlock((t) => t.rule("reset"), { limits: { rounds: 1, arbitrations: 1000, turns: 7 } });
    await expectOneQuestion(w, await w.run(), "all of its 7 turns");
    expect(cast(w)).toBe("abcabca");
  });

  test("proceeds overrules the reviewer, and the report says so", async () => {
    const w = deadlock((t) => t.rule("proceed", "A matter of taste."));
    expect((await w.run()).code).toBe(0);
    expect((await w.cli("report")).stdout).toContain("## Rulings\n\n- G1, **proceed** (c): A matter of taste.");
  });

  test("resets starts a new session on the base, and keeps the old work reachable", async () => {
    const w = deadlock((t) => t.rule("reset", "Start smaller."), {
      owner: (t) => t.sh(`touch hello.txt try-${t.n}`),
      reviewer: (t) => (t.n === 1 ? t.revise("No.") : t.approve()),
    });
    const { json } = await w.run();
    expect(w.git("diff", "--name-only", "main", json.branch)).toBe("hello.txt\ntry-2");
    const [first, second] = w.turns("owner");
    expect(second).toMatchObject({ resumed: false, prompt: expect.stringContaining("Start smaller.") });
    expect(isRunning(first.pid)).toBe(false);

    const { kept } = (await w.log()).find(({ kind }) => kind === "goal.reset").data;
    w.git("fetch", "-q", `${w.home}/repos/${json.repoId}.git`, kept);
    expect(w.git("diff", "--name-only", "main", kept)).toBe("hello.txt\ntry-1");
  });
});

test("resume resets nothing, and an answer gives a fresh allowance", async () => {
  const w = world({ limits: { turns: 2 }, owner: (t) => t.write(t.n === 3 ? "hello.txt" : "other", `${t.n}`) });
  const { json } = await w.run();
  expect(await w.cli("resume", "--json")).toMatchObject({ code: 3, json: { revision: json.revision } });
  expect(cast(w)).toBe("aa");

  expect((await w.cli("answer", "Name it hello.txt.", "--json")).json.status).not.toMatch(/stopped|needs_you/);
  expect((await w.cli("resume")).code).toBe(0);
  expect(cast(w)).toBe("aaab");
  expect(w.turns("owner")[2]).toMatchObject({ resumed: true, prompt: expect.stringContaining("Name it hello.txt.") });
});
