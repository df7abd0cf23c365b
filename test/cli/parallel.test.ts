import { expect, test } from "vitest";
import { gateCommand, goal } from "../support/returning.ts";
import { until, world } from "../support/world.ts";

const BRANCH = "steadyhand/work";
const brief = (...goals) => `# Work\n${goals.join("")}`;
const free = (n, check = `test -f G${n}`) => goal(`Part ${n}`, check, "none");
/** A goal whose check fails at once without its file, and otherwise goes on with `command`. */
const thenRuns = (n, command) => free(n, `test -f G${n} || exit 1; ${command}`);
const NO_REVIEWER = { reviewer: null };

/** Each owner's first turn waits at a gate named after its goal. */
const gated = async (t) => {
  if (t.n === 1) await t.gate(t.goal);
  t.write(t.goal);
};
/** Both owners write the same file, and a later turn resolves the conflict. */
const rival = async (t) => {
  if (t.n === 1) await t.gate(t.goal);
  t.write("shared", t.n === 1 ? `${t.goal}\n` : t.read("shared").replace(/^[<=>]{7}.*\n/gm, ""));
};

const states = async (w) => (await w.status()).goals.map(({ status }) => status);
const reaches = (w, n, status) => until(async () => (await states(w))[n - 1] === status);
const turnsOf = (w, role, id) => w.turns(role).filter((turn) => turn.goal === id);
const landed = (w) => w.git("log", "--reverse", "--format=%s", `main..${BRANCH}`).split("\n");
const kindsOf = async (w, id) => (await w.log("--goal", id)).map(({ kind }) => kind);

/** G1 and G2 start on the base. G1 lands, and only then does G2 finish its turn. */
async function overtake(w) {
  await Promise.all([w.reached("G1"), w.reached("G2")]);
  w.open("G1");
  await reaches(w, 1, "done");
  w.open("G2");
}

test("goals run at once up to `parallel`, each in its own checkout, and one with After waits for all it names", async () => {
  const w = world({ config: { parallel: 2 }, roles: NO_REVIEWER, owner: gated });
  const run = w.startRun(brief(free(1), free(2), free(3), goal("Last", "cat G1 G2 G3 G4", "G1, G2, G3")));
  await Promise.all([w.reached("G1"), w.reached("G2")]);
  expect(await states(w)).toEqual(["working", "working", "pending", "pending"]);
  const [one, two] = w.turns().map(({ cwd, env }) => [cwd, env.PORT, env.STEADYHAND_SLOT]);
  expect(one.filter((value, index) => value === two[index])).toEqual([]);

  w.open("G2");
  await w.reached("G3");
  w.open("G3");
  await reaches(w, 3, "done");
  expect(await states(w), "there is room, but G1 has not landed").toEqual(["working", "done", "done", "pending"]);
  w.open("G1");
  w.open("G4");
  expect((await run.result).code).toBe(0);
  expect(landed(w)).toEqual(["Part 2", "Part 3", "Part 1", "Last"]);
  expect(w.git("log", "--format=", "--name-only", `main..${BRANCH}`)).toBe("G4\nG1\nG3\nG2");
});

test("one goal's question holds up only those that come after it, even with room for one goal", async () => {
  const w = world({
    config: { parallel: 1 },
    roles: NO_REVIEWER,
    owner: (t) => {
      t.write(t.goal);
      return t.goal === "G1" && t.n === 1 && t.report("blocked", "Which colour?");
    },
  });
  const { code, json } = await w.run(brief(free(1), free(2), goal("Last", "test -f G3", "G1")));
  expect([code, ...json.goals.map(({ status }) => status)]).toEqual([3, "needs_you", "done", "pending"]);
  expect((await w.answer("Blue.")).code).toBe(0);
  expect(landed(w)).toEqual(["Part 2", "Part 1", "Last"]);
});

const held = (name) => `echo in >> $CONTROL/ran; ${gateCommand(name)}; echo out >> $CONTROL/ran`;

test("one repository's checks run one at a time, within a plan and across plans", async () => {
  const w = world({ config: { parallel: 2 }, roles: NO_REVIEWER, owner: (t) => t.write(t.goal) });
  // A plan's baseline is a check too, so the other plan gets past its own first.
  w.script({ owner: (t) => t.gate(t.env.STEADYHAND_PLAN).then(() => t.write(t.goal)) });
  const other = w.startRun(`# Other\n${thenRuns(1, held("check"))}`);
  await w.reached("other");
  const run = w.startRun(brief(thenRuns(1, held("check")), thenRuns(2, held("check"))));
  w.open("work");
  await w.reached("check");
  await until(async () => (await states(w)).every((status) => status === "checking"));
  w.open("other");
  await until(async () => (await w.status("other")).goals[0].status === "checking");
  expect(w.lines("ran")).toEqual(["in"]);

  w.open("check");
  expect([(await run.result).code, (await other.result).code]).toEqual([0, 0]);
  expect(w.lines("ran").join(" ")).toMatch(/^(in out ?){8}$/);
});

test("with parallelChecks, checks run at the same time, each with its own folder and port", async () => {
  const w = world({
    files: { "steadyhand.json": { parallelChecks: true } },
    roles: NO_REVIEWER,
    owner: (t) => t.write(t.goal),
  });
  const check = (name) => `pwd >> $CONTROL/had; echo $PORT >> $CONTROL/had; ${gateCommand(name)}`;
  const run = w.startRun(brief(thenRuns(1, check("one")), thenRuns(2, check("two"))));
  await Promise.all([w.reached("one"), w.reached("two")]);
  expect(new Set(w.lines("had")).size).toBe(4);
  w.open("one");
  w.open("two");
  expect((await run.result).code).toBe(0);
});

test("a merged commit passes the plan's checks, its own and the newcomer's before it is the tip, and keeps its approval", async () => {
  const w = world({ owner: gated });
  const noted = (name) => `echo ${name} $(git rev-parse HEAD) >> $CONTROL/ran`;
  const wide = `${noted("wide")}; ! cat G1 G2 || { ${gateCommand("merged")}; }`;
  const run = w.startRun(brief(`\nCheck: \`${wide}\`\n`, thenRuns(1, noted("G1")), thenRuns(2, noted("G2"))));
  await overtake(w);
  await w.reached("merged");
  const merged = w.lines("ran").at(-1).split(" ")[1];
  expect(w.lines("ran").filter((line) => line.endsWith(merged))).toEqual(
    ["G2", "G1", "wide"].map((name) => `${name} ${merged}`),
  );
  expect([await states(w), landed(w)]).toEqual([["done", "landing"], ["Part 1"]]);

  w.open("merged");
  const { json } = await run.result;
  expect([json.status, json.goals[1].criteria[0].evidence.commit]).toEqual(["done", merged]);
  expect([w.git("rev-parse", BRANCH), landed(w)]).toEqual([merged, ["Part 1", "Part 2"]]);
  expect([turnsOf(w, "owner", "G2").length, turnsOf(w, "reviewer", "G2").length]).toEqual([1, 1]);
});

const CLASH = "! cat G1 G2";
test.each([
  ["a plan-wide check", brief(`\nCheck: \`${CLASH}\`\n`, free(1), free(2))],
  ["the check of the goal that landed", brief(thenRuns(1, CLASH), free(2))],
  ["the goal's own check", brief(free(1), thenRuns(2, CLASH))],
])("two goals that pass alone and together fail %s never both land", async (_, text) => {
  const w = world({ owner: gated, roles: NO_REVIEWER, limits: { failedChecks: 2 } });
  const run = w.startRun(text);
  await overtake(w);
  const { code, json } = await run.result;
  expect([code, ...json.goals.map(({ status }) => status)]).toEqual([3, "done", "needs_you"]);
  expect(landed(w)).toEqual(["Part 1"]);
  expect(turnsOf(w, "owner", "G2")[1].prompt).toContain(CLASH);
});

test("work that was mended after a failed merge is reviewed again", async () => {
  const w = world({
    owner: async (t) => {
      if (t.n === 1) await t.gate(t.goal);
      t.write(t.n === 1 ? t.goal : "bridge");
    },
  });
  const run = w.startRun(brief(thenRuns(1, `${CLASH} || test -f bridge`), free(2)));
  await overtake(w);
  expect((await run.result).code).toBe(0);
  expect(turnsOf(w, "reviewer", "G2").map(({ prompt }) => prompt.includes("+++ b/bridge"))).toEqual([false, true]);
});

test("goals that finish together land one at a time, each proven on top of all before it", async () => {
  const w = world({ config: { parallel: 4 }, roles: NO_REVIEWER, limits: { failedChecks: 1 }, owner: gated });
  const ids = [1, 2, 3, 4];
  const run = w.startRun(brief("\nCheck: `test $(ls | grep -c ^G) -le 2`\n", ...ids.map((n) => free(n))));
  await Promise.all(ids.map((n) => w.reached(`G${n}`)));
  for (const n of ids) w.open(`G${n}`);
  const { json } = await run.result;
  expect(json.goals.map(({ status }) => status).sort()).toEqual(["done", "done", "needs_you", "needs_you"]);
  const done = json.goals.filter(({ status }) => status === "done").map(({ id }) => id);
  expect(w.git("diff", "--name-only", "main", BRANCH)).toBe(done.join("\n"));
});

test("a conflict goes to the owner, and its resolution is reviewed", async () => {
  const w = world({ owner: rival });
  const run = w.startRun(brief(free(1, "grep G1 shared"), free(2, "grep G2 shared")));
  await overtake(w);
  expect((await run.result).code).toBe(0);
  expect(w.git("show", `${BRANCH}:shared`)).toBe("G1\nG2");
  expect(turnsOf(w, "owner", "G2")[1].prompt).toMatch(/conflict[\s\S]*shared/);
  expect((await kindsOf(w, "G2")).filter((kind) => /reviewed|conflicted|landed/.test(kind))).toEqual([
    "goal.reviewed",
    "goal.conflicted",
    "goal.reviewed",
    "goal.landed",
  ]);
  expect(turnsOf(w, "reviewer", "G2")[1].prompt).toContain(" G1\n+G2\n");
});

test.each([
  ["leaves the markers in", (t) => t.n === 1 && t.gate(t.goal).then(() => t.write("shared", `${t.goal}\n`))],
  ["throws the other goal's work away", (t) => t.gate(t.goal).then(() => t.write("shared", `${t.goal}\n`))],
])("an owner that %s is stopped at the bound, and nothing of it lands", async (_, owner) => {
  const w = world({ owner, roles: { arbiter: "c" }, arbiter: (t) => t.rule("proceed"), limits: { failedChecks: 2 } });
  const run = w.startRun(brief(free(1, "grep G1 shared"), free(2, "grep G2 shared")));
  await overtake(w);
  const { code, json } = await run.result;
  expect([code, ...json.goals.map(({ status }) => status)]).toEqual([3, "done", "needs_you"]);
  expect(w.git("show", `${BRANCH}:shared`)).toBe("G1");
  expect(["owner", "reviewer", "arbiter"].map((role) => turnsOf(w, role, "G2").length)).toEqual([4, 1, 1]);
});

test("a conflict that leaves no marker goes to the owner and the reviewer too", async () => {
  const w = world({
    files: { old: "old\n" },
    owner: async (t) => {
      await t.gate(t.goal);
      if (t.goal === "G1" || t.n > 1) t.remove("old");
      else t.write("old", "edited\n");
      t.write(t.goal);
    },
  });
  const run = w.startRun(brief(free(1), free(2)));
  await overtake(w);
  expect((await run.result).code).toBe(0);
  expect(w.git("ls-tree", "--name-only", BRANCH)).toBe("G1\nG2\nREADME.md");
  expect(turnsOf(w, "owner", "G2")[1].prompt).toMatch(/conflict[\s\S]*old/);
  expect(turnsOf(w, "reviewer", "G2")).toHaveLength(2);
});

test("a worker killed while it checks a merged commit leaves the tip alone, and the next one lands it", async () => {
  const w = world({ owner: gated });
  const run = w.startRun(brief(free(1), thenRuns(2, `! cat G1 || { ${gateCommand("merged")}; }`)));
  await overtake(w);
  await w.reached("merged");
  run.child.kill("SIGKILL");
  await run.result;
  expect(await states(w)).toEqual(["done", "landing"]);
  w.open("merged");
  expect((await w.cli("resume")).code).toBe(0);
  expect([landed(w), w.turns().length]).toEqual([["Part 1", "Part 2"], 4]);
});

test("a goal does not owe a check that was added to another after that one landed", async () => {
  const w = world({
    roles: NO_REVIEWER,
    limits: { failedChecks: 1 },
    owner: async (t) => {
      await t.gate(t.n === 1 ? t.goal : "again");
      t.write(t.n === 1 ? t.goal : "more");
    },
  });
  const run = w.startRun(brief(free(1), free(2)));
  await Promise.all([w.reached("G1"), w.reached("G2")]);
  w.open("G1");
  await reaches(w, 1, "done");
  expect((await w.cli("steer", "criterion", "G1", "--check", "test -f more", "--reason", "More.")).code).toBe(0);
  await w.reached("again");
  w.open("G2");
  await until(async () => ["done", "needs_you"].includes((await states(w))[1]));
  expect(await states(w)).toEqual(["working", "done"]);
  w.open("again");
  expect((await run.result).code).toBe(0);
});
