import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";
import { AT, fingerprint, lines, ulwCriterion, ulwGoal, ulwPlan, ulwRecord, writeFiles } from "./support.ts";

const session = (w, name, files) => writeFiles(join(w.repo, ".omo/ulw-loop", name), files);
const imported = async (w, ...args) => (await w.cli("import", ...args, "--json")).json;
const sourceIds = ({ goals }) => goals.map(({ source }) => source.id);

test("goals keep their order and states, and all evidence is claimed", async () => {
  const w = world();
  const criteria = ["pass", "fail", "blocked"].map((status, n) =>
    ulwCriterion(`C00${n + 1}`, status, `It is a ${status}`),
  );
  session(w, "one", {
    "brief.md": "# Tidy the shed\n",
    "goals.json": ulwPlan([
      ulwGoal("G001-sweep", "complete", { successCriteria: [...criteria, ulwCriterion("C009")] }),
      ulwGoal("G002-sort", "pending", { steeringStatus: "superseded", supersededBy: ["G004", "G005"] }),
      ulwGoal("G004", "failed", { failureReason: "No shelves" }),
      ulwGoal("G005", "in_progress"),
      ulwGoal("G003"),
      ...["blocked", "review_blocked", "needs_user_decision"].map((status) => ulwGoal(status, status)),
      ulwGoal("held", "pending", { steeringStatus: "blocked" }),
    ]),
  });
  const [plan] = await imported(w, ".");

  expect(plan).toMatchObject({ id: "tidy-the-shed", status: "paused", source: { format: "ulw-loop" } });
  expect(plan.goals.map(({ id, status, source, after }) => [id, status, source.id, source.status, ...after])).toEqual([
    ["G1", "done", "G001-sweep", "complete"],
    ["G2", "superseded", "G002-sort", "pending", "G1"],
    ["G3", "needs_you", "G004", "failed", "G1"],
    ["G4", "working", "G005", "in_progress", "G3"],
    ["G5", "pending", "G003", "pending", "G4"],
    ["G6", "needs_you", "blocked", "blocked", "G5"],
    ["G7", "needs_you", "review_blocked", "review_blocked", "G6"],
    ["G8", "needs_you", "needs_user_decision", "needs_user_decision", "G7"],
    ["G9", "needs_you", "held", "pending", "G8"],
  ]);
  expect(plan.goals[1].supersededBy).toEqual(["G3", "G4"]);
  const claim = { outcome: "claimed", commit: null, exitCode: null };
  expect(plan.goals[0].criteria).toMatchObject([
    { text: "Scenario C001", check: null, status: "pass", evidence: { ...claim, said: "It is a pass" } },
    { status: "fail", evidence: claim },
    { status: "blocked", evidence: claim },
    { id: "C4", sourceId: "C009", status: "pending", evidence: null },
  ]);
  expect(plan.questions[0].text).toContain("No shelves");
  expect((await w.cli("status")).stdout).toContain("G1 Title G001-sweep: done (claimed) (was G001-sweep, complete)");
  expect((await w.cli("report")).stdout).toContain("> It is a fail");
});

test("it starts nothing, and resume carries it on under the repository's own checks", async () => {
  const w = world({ files: { "steadyhand.json": { checks: ['echo x >> "$CONTROL/ran"'] } } });
  const claimed = { successCriteria: [ulwCriterion("C001", "pass", "Trust me")] };
  session(w, "", {
    "goals.json": ulwPlan([
      ulwGoal("A", "complete", claimed),
      ulwGoal("B", "in_progress", claimed),
      ulwGoal("C", "failed"),
    ]),
  });
  await imported(w, ".");
  expect([w.turns(), w.lines("ran"), w.processes()]).toEqual([[], [], []]);

  expect((await w.cli("resume", "--json")).json.status).toBe("needs_you");
  const { status, goals } = (await w.answer("Try again.")).json;
  expect(status).toBe("done");
  expect(goals.map(({ claimed, criteria: [{ judgedBy }] }) => [claimed, judgedBy])).toEqual([
    [true, null],
    [false, "reviewer"],
    [false, "reviewer"],
  ]);
  expect(w.turns("owner").map(({ goal }) => goal)).toEqual(["G2", "G3"]);
  expect(w.turns("owner")[0].prompt).toContain("Output for C001");
  expect(w.lines("ran").length).toBeGreaterThan(0);
});

test("every level of the folder finds the same sessions, each once, and the source is not changed", async () => {
  const w = world();
  session(w, "", { "goals.json": ulwPlan([ulwGoal("top")]), "tmp/goals.json": "{", ".state.lock": "" });
  session(w, "a", { "goals.json": ulwPlan([ulwGoal("same", "complete")]) });
  const b = session(w, "b", { "goals.json": ulwPlan([ulwGoal("same")]) });
  mkdirSync(join(w.repo, ".omo/ulw-loop/empty"));
  const before = fingerprint(w.repo);

  const [first, second] = await Promise.all([imported(w, "."), imported(w, ".omo/ulw-loop")]);
  expect(first.map(({ id, status }) => `${id} ${status}`)).toEqual([
    "title-top paused",
    "title-same done",
    "title-same-2 paused",
  ]);
  expect(second).toEqual(first);
  expect((await w.start(["import", b, "--json"], { cwd: w.root }).result).json).toEqual([first[2]]);
  expect((await w.cli("list", "--json")).json).toHaveLength(3);
  expect(fingerprint(w.repo)).toEqual(before);
});

test("a source that has changed is said to have, and becomes a second plan only with --again", async () => {
  const w = world();
  session(w, "s", { "goals.json": ulwPlan([ulwGoal("A")]) });
  const first = await imported(w, ".");
  expect(await imported(w, ".", "--again")).toEqual(first);
  session(w, "s", { "goals.json": ulwPlan([ulwGoal("A"), ulwGoal("B")]) });

  expect(await w.cli("import", ".", "--json")).toMatchObject({
    json: first,
    stderr: expect.stringContaining("has changed"),
  });
  expect((await imported(w, ".", "--again")).map(sourceIds)).toEqual([["A", "B"]]);
  expect((await w.cli("list", "--json")).json).toHaveLength(2);
});

test("version 5: the newest readable record wins, unless goals.json is ahead or has gained a goal", async () => {
  const w = world();
  const plan = (ids, more) =>
    ulwPlan(
      [...ids].map((id) => ulwGoal(id)),
      more,
    );
  const records = { ...ulwRecord(9, plan("A")), ...ulwRecord(10, plan("AB", { brief: "# From the record" })) };
  const cases = {
    "1-missing": [{}, "AB"],
    "2-stale": [{ "goals.json": plan("AXY", { revision: 9 }) }, "AB"],
    "3-torn": [
      { "goals.json": '{"version": 1, "goa', "revisions/00000011.json": '{"ver', "revisions/00000012.json": {} },
      "AB",
    ],
    "4-ahead": [{ "goals.json": plan("A", { revision: 11 }) }, "A"],
    "5-equal": [{ "goals.json": plan("B", { revision: 10 }) }, "AB"],
    "6-gained": [{ "goals.json": plan("ABC", { revision: 10 }) }, "ABC"],
    "7-unnumbered": [{ "goals.json": plan("CAB") }, "CAB"],
  };
  for (const [name, [files]] of Object.entries(cases))
    session(w, name, { ...records, ...files, "brief.md": "# Stale" });
  const result = await w.cli("import", ".", "--json");

  expect(result.json.map((one) => sourceIds(one).join(""))).toEqual(Object.values(cases).map(([, ids]) => ids));
  expect(new Set(result.json.map(({ title }) => title))).toEqual(new Set(["From the record"]));
  expect(result.stderr).toMatch(/00000011.json, which is not JSON[\s\S]*3-torn\/goals.json, which is not JSON/);
});

test("a replaced plan: log shows the new history, and log --all also the old, which only the records have", async () => {
  const w = world();
  const fresh = ulwPlan([ulwGoal("A")], { ledgerResetRevision: 3 });
  session(w, "s", {
    ...ulwRecord(1, ulwPlan([ulwGoal("A")])),
    ...ulwRecord(2, ulwPlan([ulwGoal("A")]), { goalId: "A" }),
    ...ulwRecord(3, fresh),
    ...ulwRecord(4, fresh, { goalId: "A" }),
    "ledger.jsonl": lines({ kind: "overlaid", revision: 3, id: "3-0" }, { kind: "plan.replaced" }),
  });
  await imported(w, ".");
  const history = async (...args) => (await w.log(...args)).map(({ kind, goal }) => (goal ? `${kind} ${goal}` : kind));

  const current = ["plan.replaced", "kind_3", "ulw.plan.replaced", "kind_4 G1", "plan.imported"];
  expect(await history()).toEqual(current);
  expect(await history("--all")).toEqual(["kind_1", "kind_2", ...current]);
});

test("a torn last line is passed over, and a huge line and an unknown kind are kept", async () => {
  const w = world();
  const evidence = "é".repeat(3_000_000);
  const whole = lines({ at: AT, kind: "never_seen", extra: [1] }, { at: "soon", kind: "evidence_captured", evidence });
  session(w, "s", { "goals.json": ulwPlan([ulwGoal("A")]), "ledger.jsonl": `${whole}\n{"at":"2025-03-01T08:0` });

  expect((await w.cli("import", ".")).stdout).toContain("1 torn or unreadable line");
  const log = await w.log();
  expect(log.map(({ revision, kind }) => `${revision} ${kind}`)).toEqual([
    "1 never_seen",
    "2 evidence_captured",
    "3 plan.imported",
  ]);
  expect(log[0]).toMatchObject({ at: AT, data: { extra: [1], imported: true } });
  expect(log[1].data.evidence === evidence).toBe(true);
  expect((await w.cli("log")).stdout.length).toBeLessThan(5000);
});

test("a file edited by hand imports with no agent installed, and nothing in it reaches the terminal raw", async () => {
  const w = world();
  writeFileSync(join(w.home, "config.json"), "{}");
  const goals = [
    { id: 7, status: "finished", successCriteria: [{ scenario: "It holds", status: "PASS?" }] },
    { id: "../\u001b[2J", title: "Red \u001b[31m\u0000text", supersededBy: 3, successCriteria: null },
    { objective: "No id" },
  ];
  session(w, "s", { "goals.json": `\ufeff${JSON.stringify({ goals }, null, 2).replaceAll("\n", "\r\n")}` });
  const { code, stdout } = await w.cli("import", ".");

  expect([code, stdout.includes("\u001b")]).toEqual([0, false]);
  expect(stdout).toContain('unknown status "finished"');
  expect((await w.status()).goals).toMatchObject([
    { id: "G1", title: "7", status: "pending", criteria: [{ status: "pending", evidence: null }] },
    { id: "G2", criteria: [{ text: "The work does what the goal asks." }] },
    { id: "G3", title: "No id" },
  ]);
});

test("a folder with no plan, or with one broken session, is refused and nothing is imported", async () => {
  const w = world();
  const refused = async (path, words) =>
    expect(await w.cli("import", path, "--json")).toMatchObject({
      code: 2,
      json: { error: { code: "BAD_IMPORT", message: expect.stringContaining(words) } },
    });
  await refused("nowhere", "does not exist");
  await refused("README.md", "is not a folder");
  await refused(".", "holds no plan");
  session(w, "good", { "goals.json": ulwPlan([ulwGoal("A")]) });
  session(w, "bad", { "goals.json": ulwPlan([ulwGoal("A"), 5]) });
  await refused(".", "bad/goals.json is not valid at goals[1]");
  expect((await w.cli("list", "--json")).json).toEqual([]);
});
