import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { foldersOfPlan } from "../../src/checkouts/pools.ts";
import { gateCommand, goal } from "../support/returning.ts";
import { serve } from "../support/serve.ts";
import { until, world } from "../support/world.ts";

const setup =
  "mkdir -p node_modules/a node_modules/b && echo a > node_modules/a/index.js && echo b > node_modules/b/index.js";
const files = { ".gitignore": "node_modules\n", "steadyhand.json": { setup } };
const brief = (title) => `# ${title}\n${goal("First", "test -f G1")}`;
const installing = (options = {}) =>
  world({ files, roles: { reviewer: null }, owner: (t) => t.write(t.goal, `${t.n}\n`), ...options });
const pool = (w) =>
  join(
    w.home,
    "checkouts",
    readdirSync(join(w.home, "checkouts")).find((name) => name.endsWith(".pool")),
  );
const checkouts = async (w, plan) => (await foldersOfPlan(w.home, plan)).map(({ path }) => basename(path));
const waitsAtGate = async (t) => {
  t.write(t.goal);
  await t.gate("work");
};

test("only the plan that was done last in each repository keeps its checkouts, and any can be sent back", async () => {
  const w = installing();
  const other = join(w.root, "other");
  w.git("clone", ".", other);
  await w.start(["run", "-"], { input: brief("Elsewhere"), cwd: other }).result;
  await w.run(brief("One"));
  const opened = (await w.cli("open", "--path")).stdout.trim();
  await w.run(brief("Two"));
  const kept = ["check-1", "work-1"];
  expect(await Promise.all(["elsewhere", "one", "two"].map((plan) => checkouts(w, plan)))).toEqual([kept, [], kept]);
  expect(existsSync(join(opened, "node_modules/a/index.js"))).toBe(true);
  expect(readdirSync(join(w.home, "unreclaimed"))).toEqual(["elsewhere", "two"]);

  await w.cli("revise", "G1", "Once more.", "--plan", "one");
  expect((await w.cli("resume", "one")).code).toBe(0);
  await until(async () => (await checkouts(w, "two")).length === 0);
  expect(await checkouts(w, "one")).toEqual(kept);
});

test("a plan with parallel goals keeps one checkout for each purpose", async () => {
  const owner = async (t) => {
    t.write(t.goal);
    await t.gate(t.goal);
  };
  const w = installing({ owner, config: { parallel: 3 } });
  const ids = ["G1", "G2", "G3"];
  const run = w.startRun(`# Wide\n${ids.map((id) => goal(id, `test -f ${id}`, "none")).join("")}`);
  await Promise.all(ids.map(w.reached));
  expect(await checkouts(w, "wide")).toContain("work-3");
  for (const id of ids) w.open(id);
  expect((await run.result).code).toBe(0);
  expect(await checkouts(w, "wide")).toEqual(["check-1", "work-1"]);
});

test("goals that land after a wait in line hand their checkouts on", async () => {
  const owner = async (t) => {
    t.write(t.goal, process.cwd());
    await t.gate(t.goal);
  };
  const w = installing({ owner, config: { parallel: 3 }, files: { "steadyhand.json": { parallelChecks: true } } });
  // It waits only once G2 is merged with G1, and so keeps G2 first in line.
  const slowToMerge = `test -f G2 && { test ! -f G1 || { ${gateCommand("merge")}; }; }`;
  const later = ["G4", "G5", "G6"];
  const run = w.startRun(
    `# Wide\n${goal("G1", "test -f G1", "none")}${goal("G2", slowToMerge, "none")}${goal("G3", "test -f G3", "none")}` +
      later.map((id) => goal(id, `test -f ${id}`, "G1, G2, G3")).join(""),
  );
  await Promise.all(["G1", "G2", "G3"].map(w.reached));
  const stepOf = async (id) => (await w.status()).goals.find((each) => each.id === id).status;
  w.open("G1");
  await until(async () => (await stepOf("G1")) === "done");
  w.open("G2");
  await w.reached("merge");
  w.open("G3");
  await until(async () => (await stepOf("G3")) === "landing");
  w.open("merge");
  await Promise.all(later.map(w.reached));
  for (const id of later) w.open(id);
  expect((await run.result).code).toBe(0);
  const used = later.map((id) => basename(w.git("show", `steadyhand/wide:${id}`)));
  expect(used.sort()).toEqual(["work-1", "work-2", "work-3"]);
});

test.for([
  ["nothing unsaved", null, "work-1"],
  ["a file that you added", "idea.txt", "work-2"],
])(
  "the checkout of a goal that was dropped during a pause, with %s, is used again or kept",
  async ([, added, next]) => {
    const owner = async (t) => {
      t.write(t.goal, process.cwd());
      if (t.goal === "G1") await t.gate("work");
    };
    const w = installing({ owner });
    const run = w.startRun(`${brief("One")}${goal("Second", "test -f G2")}`);
    await w.reached("work");
    await Promise.all([w.cli("pause"), run.result]);
    if (added) writeFileSync(join(pool(w), "work-1", added), "Mine.");
    await w.cli("steer", "drop", "G1", "--reason", "Not needed.");
    expect((await w.cli("resume")).code).toBe(0);
    expect(basename(w.git("show", "steadyhand/one:G2"))).toBe(next);
    expect(w.git("diff", "--name-only", "HEAD", "steadyhand/one")).toBe("G2");
    if (added) expect(readFileSync(join(pool(w), "work-1", added), "utf8")).toBe("Mine.");
  },
);

test("a plan that is replaced starts in the checkout that it had", async () => {
  const w = installing({ owner: waitsAtGate });
  const run = w.startRun(brief("One"));
  await w.reached("work");
  await Promise.all([w.cli("pause"), run.result]);
  w.open("work");
  await w.start(["plan", "-", "--replace"], { input: brief("One") }).result;
  expect((await w.cli("accept")).code).toBe(0);
  const opened = (await w.log()).findLast(({ kind }) => kind === "session.opened");
  expect(JSON.stringify(opened.data)).toContain(join(pool(w), "work-1"));
});

test("beside the unsaved work of a goal that was dropped in its turn, a usable checkout is kept", async () => {
  const owner = async (t) => {
    t.write(t.goal, "Unsaved.");
    if (t.goal === "G1") await t.gate("work");
  };
  const w = installing({ owner });
  const run = w.startRun(`${brief("One")}${goal("Second", "test -f G2")}`);
  await w.reached("work");
  await w.cli("steer", "drop", "G1", "--reason", "Not needed.");
  const { code, stdout, stderr } = await run.result;
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining(`${join(pool(w), "work-1")} is kept`)]);
  expect(readFileSync(join(pool(w), "work-1/G1"), "utf8")).toBe("Unsaved.");
  expect(existsSync(join(pool(w), "work-2/node_modules/a/index.js"))).toBe(true);
});

test("a checkout with the only copy of some work loses just the installed files that are unchanged", async () => {
  const w = installing({ owner: (t) => t.sh("cat node_modules/a/index.js >> G1") });
  await w.run(brief("One"));
  const work = join(pool(w), "work-1");
  writeFileSync(join(work, "idea.txt"), "Mine.");
  writeFileSync(join(work, "node_modules/b/index.js"), "Patched.");
  const { stdout, stderr } = await w.run(brief("Two"));
  expect(stdout + stderr).toContain(`${work} is kept`);
  expect(await checkouts(w, "one")).toEqual(["work-1"]);
  expect(readdirSync(join(work, "node_modules"))).toEqual(["b"]);
  expect(["idea.txt", "node_modules/b/index.js"].map((path) => readFileSync(join(work, path), "utf8"))).toEqual([
    "Mine.",
    "Patched.",
  ]);

  await w.cli("revise", "G1", "Once more.", "--plan", "one");
  expect((await w.cli("resume", "one")).code).toBe(0);
  expect(w.git("show", "steadyhand/one:G1")).toBe("a\na");
});

test.for(["running", "paused"])(
  "a plan that is cancelled while it is %s keeps no checkout, and its work",
  async (state) => {
    const w = installing({ owner: waitsAtGate });
    const run = w.startRun(brief("One"));
    await w.reached("work");
    if (state === "paused") await Promise.all([w.cli("pause"), run.result]);
    await Promise.all([w.cli("cancel"), run.result]);
    expect(await checkouts(w, "one")).toEqual([]);
    expect(readdirSync((await w.cli("open", "G1", "--path")).stdout.trim())).toContain("G1");
  },
);

test("an unfinished plan keeps its checkouts, until it is cancelled through the API", async () => {
  const w = installing({ owner: waitsAtGate });
  const run = w.startRun(brief("One"));
  await w.reached("work");
  await Promise.all([w.cli("pause"), run.result]);
  w.open("work");
  await w.run(brief("Two"));
  const server = await serve(w);
  expect(await checkouts(w, "one")).toContain("work-1");
  await server.post("/plans/one/cancel", {});
  await until(async () => (await checkouts(w, "one")).length === 0);
  expect(await checkouts(w, "two")).toContain("work-2");
});

test("plans from before there was a list are reclaimed too, and a pool that cannot be does not fail a plan", async () => {
  const w = installing();
  await w.run(brief("One"));
  rmSync(join(w.home, "unreclaimed"), { recursive: true });
  mkdirSync(join(w.home, "checkouts/one"));
  for (const name of ["work-1", "work-1.side"]) renameSync(join(pool(w), name), join(w.home, "checkouts/one", name));
  const lock = join(w.home, "checkouts/one/work-1.side/lock");
  rmSync(lock);
  mkdirSync(lock);
  const { code, stdout, stderr } = await w.run(brief("Two"));
  expect([code, stdout + stderr]).toEqual([0, expect.stringContaining("Old checkouts could not be removed")]);
  expect(await checkouts(w, "one")).toEqual(["work-1"]);

  rmSync(lock, { recursive: true });
  await w.cli("resume");
  expect(await checkouts(w, "one")).toEqual([]);
});
