import {
  appendFileSync,
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import * as sum from "../support/sum-project.ts";
import { ONE_GOAL, world } from "../support/world.ts";
import { clone, fingerprint, readLines, writeFiles } from "./support.ts";

const TWO_GOALS = `# Pair

## Goal: First

- One exists. Check: \`echo G1 >> "$CONTROL/ran"; echo looked; test -f G1.txt\`
- It reads well.

## Goal: Second

- Two exists. Check: \`echo G2 >> "$CONTROL/ran"; test -f G2.txt\`
`;

const writesItsFile = (t) => t.write(`${t.goal}.txt`);
const states = ({ status, goals }) => [status, ...goals.map((goal) => goal.status)];
const outcomes = ({ goals }) => goals.flatMap(({ criteria }) => criteria.map(({ evidence }) => evidence?.outcome));
const documentIn = (folder) => JSON.parse(readFileSync(join(folder, "goals.json"), "utf8"));

describe("a plan that is done", () => {
  const cleanups = [];
  let w = null;
  let original = null;
  let folder = null;

  beforeAll(async () => {
    w = world({ owner: writesItsFile, finished: (cleanup) => cleanups.push(cleanup) });
    original = (await w.run(TWO_GOALS)).json;
    folder = join(w.root, "saved");
    expect((await w.cli("export", folder, "--json")).json).toMatchObject({ id: "pair", revision: original.revision });
  });
  afterAll(() => Promise.all(cleanups.map((cleanup) => cleanup())));

  function copyFor(other, edit = () => {}) {
    const copy = join(other.root, "copy");
    rmSync(copy, { recursive: true, force: true });
    cpSync(folder, copy, { recursive: true });
    const document = documentIn(copy);
    edit(document, copy);
    return writeFiles(copy, { "goals.json": document });
  }

  test("its export has the brief, the status, the whole ledger, each check's output and the commits", async () => {
    expect(readdirSync(folder)).toEqual(["brief.md", "commits.bundle", "evidence.jsonl", "goals.json", "ledger.jsonl"]);
    expect(readFileSync(join(folder, "brief.md"), "utf8")).toBe(TWO_GOALS);
    expect(documentIn(folder)).toMatchObject(original);
    expect(readLines(join(folder, "ledger.jsonl"))).toEqual(await w.log("--all"));
    expect(readLines(join(folder, "evidence.jsonl")).slice(0, 2)).toMatchObject([
      { id: "1", commit: original.base, exitCode: 1, output: "looked\n" },
      { id: "2", exitCode: 0, output: "looked\n" },
    ]);
    expect(w.git("bundle", "list-heads", join(folder, "commits.bundle"))).toContain(`${original.tip} refs/heads/plan`);
  });

  test("elsewhere it is done only as a claim, and resume then runs every check", async () => {
    const other = clone(w);
    const before = fingerprint(folder);
    const [imported] = (await other.cli("import", folder, "--json")).json;

    expect(imported).toMatchObject({ id: "pair", claimed: true, tip: original.tip });
    expect(states(imported)).toEqual(["done", "done", "done"]);
    expect(imported.goals[0].criteria).toMatchObject([
      { status: "pass", evidence: { outcome: "claimed", commit: original.goals[0].commit, exitCode: 0 } },
      { status: "pass", judgedBy: null, evidence: { outcome: "claimed", commit: null, exitCode: null } },
    ]);
    expect(other.git("rev-parse", imported.branch)).toBe(original.tip);
    expect((await other.cli("status")).stdout).toMatch(/done \(claimed\)[\s\S]*\? C1 One exists. \(claimed pass/);
    const report = (await other.cli("report")).stdout;
    expect(report).toContain("Claimed: pass.");
    expect(report).not.toContain("[x]");
    expect((await other.log()).map(({ kind }) => kind)).toEqual([...(await w.kinds()), "plan.imported"]);
    expect((await other.cli("merge", "--json")).json.error.code).toBe("WRONG_STATE");
    expect(other.lines("ran")).toEqual([]);
    expect(fingerprint(folder)).toEqual(before);

    const resumed = await other.cli("resume", "--json");
    expect(resumed).toMatchObject({ code: 0, json: { status: "done", claimed: false } });
    expect(outcomes(resumed.json)).toEqual(["exited", "claimed", "exited"]);
    expect(other.lines("ran")).toEqual(["G1", "G2"]);
    expect(other.turns()).toEqual([]);
  });

  test("a pass that was forged is found out, and not reused", async () => {
    const other = clone(w, { owner: (t) => t.write("never.txt") });
    const copy = copyFor(other, (document, copy) => {
      const check = "test -f never.txt";
      document.goals[1].criteria[0].check = check;
      const forged = readLines(join(copy, "evidence.jsonl")).map((record) =>
        JSON.stringify({ ...record, command: check }),
      );
      writeFileSync(join(copy, "evidence.jsonl"), forged.join("\n"));
    });
    await other.cli("import", copy);
    expect((await other.cli("verify")).code).toBe(1);
    expect(states((await other.cli("resume", "--json")).json)).toEqual(["done", "done", "done", "done"]);
    expect(await other.kinds()).toContain("final.failed");
    expect(other.git("show", "steadyhand/pair:never.txt")).toBe("x");
  });

  test("a repository that lacks its commits gets it with no commit and a warning, and can take them later", async () => {
    const other = world({ files: { "other.txt": "Another history.\n" } });
    const [imported] = (await other.cli("import", folder, "--json")).json;
    const head = other.git("rev-parse", "HEAD");

    expect(imported).toMatchObject({ status: "done", base: head, tip: head, source: { missing: original.tip } });
    expect(imported.goals[0]).toMatchObject({ commit: null, criteria: [{ evidence: { commit: null } }, {}] });
    expect((await other.cli("status")).stdout).toContain("is not in this repository");
    expect(other.git("branch", "--list", "steadyhand/*")).toBe("");

    other.git("fetch", "-q", w.repo, "main");
    const [again] = (await other.cli("import", folder, "--again", "--json")).json;
    expect(again).toMatchObject({ id: "pair-2", tip: original.tip, source: { missing: null } });
  });

  test("the home that has the original keeps it as it is", async () => {
    const result = await w.cli("import", folder, "--json");
    expect(result.json).toEqual([original]);
    expect(result.stderr).toContain("--again");
    expect(w.git("branch", "--list", "steadyhand/*").trim()).toBe("steadyhand/pair");
  });

  test("a new home for the same repository takes over the branch, even with no bundle", async () => {
    const other = world();
    const copy = copyFor(other, (_, copy) => rmSync(join(copy, "commits.bundle")));
    const [imported] = (await other.start(["import", copy, "--json"], { cwd: w.repo }).result).json;
    expect(imported).toMatchObject({ branch: "steadyhand/pair", tip: original.tip, source: { missing: null } });
  });

  test("three imports at once make one plan and one branch, whose own export is still the same plan", async () => {
    const other = clone(w);
    const results = await Promise.all([1, 2, 3].map(() => other.cli("import", folder, "--json")));
    expect(results.map(({ json }) => json.map(({ id }) => id))).toEqual([["pair"], ["pair"], ["pair"]]);
    expect(other.git("branch", "--list", "steadyhand/*").trim()).toBe("steadyhand/pair");

    const back = join(other.root, "back");
    await other.cli("export", "pair", back);
    expect(new Set(readLines(join(back, "evidence.jsonl")).map(({ outcome }) => outcome))).toEqual(
      new Set(["claimed"]),
    );
    expect((await w.cli("import", back, "--json")).json).toEqual([original]);
  });

  test("damage is refused by name, and nothing is stored", async () => {
    const other = clone(w);
    const cut = (path) => writeFileSync(path, readFileSync(path).subarray(0, -30));
    const cases = [
      ["goals[0].id", (document) => Object.assign(document.goals[0], { id: "../G1" })],
      ["at tip", (document) => Object.assign(document, { tip: "--all" })],
      ["there is no goal G9", (document) => document.goals[1].after.push("G9")],
      ["Upgrade steadyhand", (document) => Object.assign(document, { version: 2 })],
      ["ends before revision", (document) => document.revision++],
      ["evidence.jsonl is missing", (_, copy) => rmSync(join(copy, "evidence.jsonl"))],
      ["ledger.jsonl is not JSON", (_, copy) => cut(join(copy, "ledger.jsonl"))],
      ["commits.bundle is damaged", (_, copy) => cut(join(copy, "commits.bundle"))],
      ["not on the plan's branch", (document) => Object.assign(document, { tip: document.goals[0].commit })],
    ];
    for (const [words, edit] of cases) {
      expect(await other.cli("import", copyFor(other, edit), "--json"), words).toMatchObject({
        code: 2,
        json: { error: { code: "BAD_IMPORT", message: expect.stringContaining(words) } },
      });
    }
    expect((await other.cli("list", "--json")).json).toEqual([]);
    expect(other.git("branch", "--list", "steadyhand/*")).toBe("");
  });

  test("its id is never used as a path, and ledger lines past its revision are left out", async () => {
    const other = clone(w);
    const copy = copyFor(other, (document, copy) => {
      document.id = "../../Up there";
      const [first] = readLines(join(copy, "ledger.jsonl"));
      appendFileSync(join(copy, "ledger.jsonl"), JSON.stringify({ ...first, revision: document.revision + 1 }));
    });
    expect((await other.cli("import", copy, "--json")).json).toMatchObject([
      { id: "up-there", branch: "steadyhand/up-there", revision: original.revision + 1 },
    ]);
  });

  test("files that are not its export are replaced only with --force, and each by a new file", async () => {
    const mine = writeFiles(join(w.root, "mine"), { "brief.md": "My own.\n", "other.txt": "" });
    expect(await w.cli("export", mine, "--json")).toMatchObject({ code: 2, json: { error: { code: "FILE_EXISTS" } } });
    expect(readFileSync(join(mine, "brief.md"), "utf8")).toBe("My own.\n");

    expect((await w.cli("export", mine, "--force")).code).toBe(0);
    const { ino } = statSync(join(mine, "ledger.jsonl"));
    expect((await w.cli("export", mine)).code).toBe(0);
    expect(statSync(join(mine, "ledger.jsonl")).ino).not.toBe(ino);
    expect(readdirSync(mine)).toEqual([...readdirSync(folder), "other.txt"]);
    expect((await w.cli("export", join(mine, "other.txt"), "--json")).json.error.code).toBe("EXPORT_FAILED");
    expect((await w.cli("export", "--json")).json.error.code).toBe("BAD_USAGE");
  });
});

test("a plan exported while it runs arrives paused with its unfinished work, and is finished there", async () => {
  const w = world({
    owner: writesItsFile,
    reviewer: async (t) => {
      if (t.goal === "G2") await t.gate("review");
      await t.approve();
    },
  });
  const run = w.startRun(TWO_GOALS);
  await w.reached("review");
  const folder = join(w.root, "saved");
  await w.cli("export", folder);
  w.open("review");
  expect((await run.result).code).toBe(0);
  const document = documentIn(folder);
  expect(states(document)).toEqual(["running", "done", "reviewing"]);
  expect(readLines(join(folder, "ledger.jsonl")).at(-1).revision).toBe(document.revision);

  const other = clone(w);
  expect(states((await other.cli("import", folder, "--json")).json[0])).toEqual(["paused", "done", "checking"]);
  expect([other.lines("ran"), other.processes()]).toEqual([[], []]);
  const resumed = (await other.cli("resume", "--json")).json;
  expect(states(resumed)).toEqual(["done", "done", "done"]);
  expect(resumed.goals[1].criteria[0].evidence).toMatchObject({ outcome: "exited", reused: false });
  // With its change, without it, and in the final run.
  expect(other.lines("ran")).toEqual(["G2", "G2", "G1", "G2"]);
  expect(other.turns().map(({ role, goal }) => `${role} ${goal}`)).toEqual(["reviewer G2"]);
  expect(await other.kinds()).not.toContain("lease.takeover");
  expect(resumed.tip).toBe(document.goals[1].commit);

  const stranger = world({ files: { "other.txt": "Another history.\n" } });
  expect(states((await stranger.cli("import", folder, "--json")).json[0])).toEqual(["paused", "pending", "pending"]);
});

test("a draft that replaced another arrives as a draft, with both histories", async () => {
  const w = world();
  await w.cli("plan", "-m", "# Greet\n\n## Goal: Old\n\nCheck: `false`");
  await w.cli("plan", "--replace", "-m", ONE_GOAL);
  const folder = join(w.root, "saved");
  await w.cli("export", folder);
  expect(existsSync(join(folder, "commits.bundle"))).toBe(false);

  const other = clone(w);
  expect(states((await other.cli("import", folder, "--json")).json[0])).toEqual(["draft", "pending"]);
  expect(await other.kinds()).toEqual(["plan.replaced", "plan.created", "plan.imported"]);
  expect(await other.log("--all")).toHaveLength(4);
  expect((await other.cli("accept")).code).toBe(0);
});

test("a plan-wide check that the imported commits mended is not excused by the base", async () => {
  const brief = `Check: \`test -f G1.txt\`\n\n${TWO_GOALS}`;
  const w = world({ owner: (t) => (t.goal === "G1" ? t.write("G1.txt") : t.report("blocked", "Which name?")) });
  expect((await w.run(brief)).json.status).toBe("needs_you");
  const folder = join(w.root, "saved");
  await w.cli("export", folder);

  const other = clone(w, { owner: (t) => t.sh(t.n === 1 ? "rm G1.txt; touch G2.txt" : "touch G1.txt") });
  const [imported] = (await other.cli("import", folder, "--json")).json;
  expect(imported.questions).toMatchObject([{ goal: "G2", text: expect.stringContaining("Which name?") }]);
  expect(states((await other.answer("Any.")).json)).toEqual(["done", "done", "done"]);
  expect(other.turns("owner")).toHaveLength(2);
});

test("an import keeps what may go unshown, the guarded changes that landed, and where results are", async () => {
  const w = world({
    files: { ...sum.PROJECT, "steadyhand.json": { results: ["reports/*.xml"] } },
    limits: { probes: 0 },
    owner: `(t) => t.goal === "G1" ? (${sum.writes(sum.GUTTED)})(t) : t.report("blocked", "Which way?")`,
    reviewer: (t) => t.call("review", { verdict: "approve", summary: "Fine.", acceptedChanges: ["test/sum.test.js"] }),
  });
  await w.run(
    "# Sum\n\n## Goal: Mend\n\nCheck: `node --test`\n\n## Goal: Tidy\n\nBehaviour: unchanged\n\nCheck: `node --test`\n",
  );
  const [saved, again] = [join(w.root, "saved"), join(w.root, "again")];
  await w.cli("export", saved);
  const other = clone(w);
  await other.cli("import", saved);
  await other.cli("export", again);

  const gutted = { path: "test/sum.test.js", tests: ["adds"], acceptedBy: "reviewer" };
  expect(documentIn(again)).toMatchObject({
    results: ["reports/*.xml"],
    goals: [{ unchanged: false, landedChanges: [gutted] }, { unchanged: true }],
  });
  expect((await other.cli("report")).stdout).toContain("test/sum.test.js");
});
