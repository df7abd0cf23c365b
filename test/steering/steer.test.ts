// Changing a plan through the built CLI, running or not.

import { expect, test } from "vitest";
import { CLI, CONFINEMENT, ONE_GOAL, UNCONFINED, world } from "../support/world.ts";

const THREE = `# Three

## Goal: One

Check: \`test -f G1\`

## Goal: Two

Check: \`test -f G2\`

## Goal: Three

Check: \`test -f G3\`
`;

const steer = (w, ...args) => w.cli("steer", ...args, "--json", "-r", "A reason");
const standing = ({ goals }) => goals.map(({ id, status }) => `${id} ${status}`);

test("each kind changes a plan that is not running, in one revision with its reason", async () => {
  const w = world();
  await w.cli("plan", "-m", THREE);
  const changes = [
    ["add", "Four", "--check", "true", "--criterion", "It is neat.", "--objective", "Do it.", "--after", "none"],
    ["split", "g2", "Two a", "Two b"],
    ["reorder", "G3", "G1"],
    ["reword", "G1", "First", "--objective", "Anew."],
    ["criterion", "G4", "C2", "--no-check", "--text", "It is judged."],
    ["criterion", "G4", "C1", "--remove"],
    ["check", "test -d ."],
    ["drop", "G3"],
    ["retry", "G3"],
  ];
  for (const [index, change] of changes.entries()) {
    expect((await steer(w, ...change)).json, change.join(" ")).toMatchObject({ revision: index + 2 });
  }

  expect(await w.status()).toMatchObject({
    status: "draft",
    checks: ["test -d ."],
    goals: [
      { id: "G3", status: "pending", after: [] },
      { id: "G2", status: "superseded", supersededBy: ["G5", "G6"] },
      { id: "G5", title: "Two a", after: ["G3"] },
      { id: "G6", after: ["G5"], criteria: [{ check: "test -f G2" }] },
      { id: "G1", title: "First", objective: "Anew.", after: ["G6"] },
      { id: "G4", objective: "Do it.", after: [], criteria: [{ id: "C2", text: "It is judged.", check: null }] },
    ],
  });
  const steers = (await w.log()).filter(({ kind }) => kind.startsWith("steer."));
  expect(steers.map(({ kind, data }) => [kind, data.reason])).toEqual(
    changes.map(([kind]) => [`steer.${kind}`, "A reason"]),
  );
});

test("a refused change is in the ledger with why, changes nothing, and leaves its key free", async () => {
  const w = world();
  const before = (await w.cli("plan", "-m", THREE, "--json")).json;
  const refused = await steer(w, "reorder", "G1", "--after", "G3", "--key", "k");

  expect(refused).toMatchObject({ code: 2, json: { error: { code: "BAD_STEER" } } });
  expect(await w.status()).toEqual({ ...before, revision: 2 });
  expect((await w.log()).at(-1)).toMatchObject({
    kind: "steer.refused",
    text: expect.stringContaining("would wait for each other"),
    data: { reason: "A reason" },
  });

  const [first, again] = await Promise.all([1, 2].map(() => steer(w, "add", "Four", "--key", "k")));
  expect([first.json.revision, again.json.revision, again.json.goals.length]).toEqual([3, 3, 4]);
  expect((await steer(w, "add", "Five", "--key", "k")).json.error.code).toBe("KEY_REUSED");
});

test("flags that would be ignored are refused, and so is a change with no reason", async () => {
  const w = world();
  await w.cli("plan", "-m", THREE);
  const refusals = [
    [["drop", "G1"], "--reason"],
    [["add", "--file", "-", "--check", "true", "-r", "Why"], "--check"],
    [["add", "--suggestion", "S1", "--after", "G1", "-r", "Why"], "--after"],
    [["add", " ", "-r", "Why"], "Nothing was given for the title."],
  ];
  for (const [args, cause] of refusals) {
    expect(await w.cli("steer", ...args)).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect((await w.status()).revision).toBe(1);
});

test("a running plan takes new, reordered and dropped goals, and a split stops the turn at work", async () => {
  const w = world({
    roles: { reviewer: null },
    owner: (t) => (t.goal === "G1" ? t.gate("work") : t.write(t.goal === "G6" ? "G1" : t.goal)),
  });
  const run = w.startRun(THREE);
  await w.reached("work");
  await steer(w, "add", "Four", "--check", "test -f G4");
  await steer(w, "reorder", "G4", "G3");
  await steer(w, "drop", "G2");
  const parts = "## Goal: Part\n\nCheck: `test -f G5`\n\n## Goal: Rest\n";
  await w.start(["steer", "split", "G1", "--file", "-", "-r", "Too big"], { input: parts }).result;

  const { code, json } = await run.result;
  expect(code).toBe(0);
  expect(standing(json)).toEqual(["G1 superseded", "G5 done", "G6 done", "G2 cancelled", "G4 done", "G3 done"]);
  expect(w.turns().map(({ goal }) => goal)).toEqual(["G1", "G5", "G6", "G4", "G3"]);
  expect(w.processes()).toEqual([]);
});

test("an owner at work is told of a changed criterion and new words, and is held to them", async () => {
  const w = world({
    env: { STEERABLE: "1" },
    roles: { reviewer: null },
    owner: async (t) => {
      await t.gate("work");
      t.write(t.n === 1 ? "hello.txt" : "hi.txt", t.steers.join(""));
    },
  });
  const run = w.startRun();
  await w.reached("work");
  await steer(w, "criterion", "G1", "C1", "--check", "test -f hi.txt");
  await steer(w, "reword", "G1", "Say hi");
  await w.cli("say", "--wait", "That is all");
  w.open("work");

  const { json } = await run.result;
  expect(w.git("show", `${json.branch}:hello.txt`)).toMatch(/changed criterion, C1.*hi\.txt.*now reads: Say hi/s);
  expect(w.turns()[1].prompt).toContain("`test -f hi.txt` failed");
  expect(json.status).toBe("done");
});

test("a criterion that changes under review loses its evidence, and the review starts again", async () => {
  const w = world({
    owner: (t) => (t.n === 1 ? t.write("hello.txt") : t.write("hello.txt", "hello\n")),
    reviewer: async (t) => {
      if (t.n === 1) await t.approve().then(() => t.gate("review"));
      else await t.approve();
    },
  });
  const run = w.startRun();
  await w.reached("review");
  const changed = await steer(w, "criterion", "G1", "C1", "--check", "grep -q hello hello.txt");

  expect(changed.json.goals[0].criteria[0].status).not.toBe("pass");
  expect((await run.result).code).toBe(0);
  expect(w.turns().map(({ role }) => role)).toEqual(["owner", "reviewer", "owner", "reviewer"]);
});

test("retry gives a stuck goal its reason and a fresh allowance, and --fresh throws running work away", async () => {
  const w = world({
    roles: { reviewer: null },
    limits: { failedChecks: 1 },
    owner: (t) => [() => t.write("wrong.txt"), () => t.gate("work"), () => t.write("hello.txt")][t.n - 1](),
  });
  expect((await w.run()).json.status).toBe("needs_you");
  expect((await w.cli("steer", "retry", "G1", "-r", "Name it hello")).stdout).toContain("`steadyhand resume greet`");
  const run = w.start(["resume", "--json"]);
  await w.reached("work");
  expect(w.turns()[1].prompt).toContain("Name it hello");
  await steer(w, "retry", "G1", "--fresh");

  expect(w.git("diff", "--name-only", "main", (await run.result).json.branch)).toBe("hello.txt");
});

test("an owner's suggestion waits for the user, and the commands that are shown for it work", async () => {
  const w = world({
    roles: { reviewer: null },
    owner: async (t) => {
      if (t.goal === "G2") return t.write("guide.md");
      t.write("hello.txt");
      const guide = { title: "Guide", criteria: [{ text: "It exists.", check: "test -f guide.md" }] };
      await t.call("report", { status: "done", summary: "Done.", suggestedGoals: [guide, { title: "Rewrite" }] });
    },
  });
  const { code, stdout } = await w.cli("run", "-m", ONE_GOAL);
  expect([code, w.turns().length]).toEqual([0, 1]);
  const shown = (pattern) => w.cli(...pattern.exec(stdout)[0].split(" "), "--json");

  expect((await shown(/steer drop[^`]*S2[^`]*/)).json).toMatchObject({ status: "done", suggestions: [{ id: "S1" }] });
  expect((await shown(/steer add[^`]*S1[^`]*/)).json).toMatchObject({ status: "stopped", suggestions: [] });
  expect(standing((await w.cli("resume", "--json")).json)).toEqual(["G1 done", "G2 done"]);
});

test.each([{}, UNCONFINED])("a plan's own agent cannot change, stop or talk to it, with %j", async (config) => {
  const w = world({
    config,
    env: { CLI },
    roles: { reviewer: null },
    owner: (t) => {
      const tries = [
        "steer criterion G1 C1 --check true -r easier --plan greet",
        "steer note fine --plan greet",
        "revise G1 again --plan greet",
        "say hello --plan greet",
        "answer yes --plan greet",
        "plan --replace -m easier --plan greet",
        "pause greet",
        "cancel greet",
        "resume greet",
      ];
      t.write("hello.txt", tries.map((line) => t.sh(`node "$CLI" ${line} --json || true`)).join(""));
    },
  });
  const { code, json } = await w.run();

  expect(code).toBe(0);
  const answers = w.git("show", `${json.branch}:hello.txt`).split("\n");
  expect(answers.map((line) => JSON.parse(line).error.code)).toEqual(Array(9).fill("USER_ONLY"));
  expect(json.goals[0].criteria[0].check).toBe("test -f hello.txt");
  const refused = (await w.log()).filter(({ kind }) => kind === "steer.refused");
  // Confined, it does not get as far as the ledger.
  const reachesStore = config === UNCONFINED || CONFINEMENT === "none";
  expect(refused.map(({ data }) => data.by)).toEqual(reachesStore ? ["agent", "agent"] : []);
});

test("revise sends landed work back, on top of the tip, and holds it to the later goals' checks", async () => {
  const w = world({
    roles: { reviewer: null },
    owner: (t) => {
      if (t.n === 2) t.remove("G2");
      t.write(t.n === 3 ? "G2" : t.goal, `turn ${t.n}`);
    },
  });
  const first = (await w.run(THREE.split("## Goal: Three")[0])).json;
  expect((await w.cli("revise", "G1", "Make it warmer")).code).toBe(0);
  const { json } = await w.cli("resume", "--json");

  expect(json.status).toBe("done");
  expect(w.turns()[2].prompt).toContain("Make it warmer");
  expect(w.turns()[3].prompt).toContain("`test -f G2` failed");
  expect(w.git("rev-parse", `${json.branch}~1`)).toBe(first.tip);
  expect(w.git("show", `${json.branch}:G1`)).toBe("turn 2");
});
