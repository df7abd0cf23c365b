import { expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";

const goal = (title, check, after = "") =>
  `\n## Goal: ${title}\n\n${after && `After: ${after}\n\n`}Check: \`${check}\`\n`;

test("the owner is shown the failing output, and its second try lands", async () => {
  const w = world({ owner: (t) => t.write("value", t.n === 1 ? "41" : "42") });
  const { code } = await w.run(goal("Answer", 'echo "found $(cat value)"; grep -q 42 value'));
  expect(code).toBe(0);
  const [first, second] = w.turns("owner");
  expect(second.prompt).toContain("found 41");
  expect(second.pid, "one session").toBe(first.pid);
});

test("criteria run before plan-wide checks, a pass is reused for the same tree, and a failure is not", async () => {
  const w = world({ limits: { idleTurns: 1 } });
  await w.run(`Check: \`echo wide >> $CONTROL/ran\`\n${goal("G", "echo own >> $CONTROL/ran; false")}`);
  // On the base, and then after each of two turns.
  expect(w.lines("ran")).toEqual([...["wide", "own"], ...["own", "own", "wide"], ...["own", "own"]]);
});

test("a check that passes only on its second try is reported as flaky", async () => {
  const w = world();
  const { json } = await w.run(goal("G", "test -f hello.txt && { test -f $CONTROL/tried || ! touch $CONTROL/tried; }"));
  expect(json).toMatchObject({ status: "done", goals: [{ criteria: [{ evidence: { flaky: true, exitCode: 0 } }] }] });
  expect((await w.cli("report")).stdout).toMatch(/## Flaky checks\n\n- .*second try, in G1/);
});

test("a check has no stdin, has a time limit, and leaves no process behind", async () => {
  const w = world({ limits: { checkSeconds: 1, failedChecks: 1 } });
  const { json } = await w.run(
    "## Goal: G\n\n- Check: `cat`\n- Check: `nohup sleep 600 & echo $! >> $CONTROL/pids`\n- Check: `sleep 600`",
  );
  expect(json.goals[0].criteria.map(({ evidence }) => [evidence.outcome, evidence.exitCode])).toEqual([
    ["exited", 0],
    ["exited", 0],
    ["timeout", null],
  ]);
  expect(w.lines("pids"), "on the base and on the work").toHaveLength(2);
  expect(w.processes()).toEqual([]);
});

test("setup that fails on the base stops the plan before any agent starts, and resume tries it again", async () => {
  const w = world({ files: { "steadyhand.json": { setup: "cat $CONTROL/tool" } } });
  const { code, json } = await w.run();
  expect(code).toBe(1);
  expect(json.error).toMatchObject({ code: "SETUP_FAILED", message: expect.stringContaining("No such file") });
  expect(w.turns()).toEqual([]);

  w.write({ "../control/tool": "" });
  expect((await w.cli("resume")).code).toBe(0);
});

test("setup that the owner breaks is a failed check for the owner", async () => {
  const w = world({
    files: { "steadyhand.json": { setup: "test ! -f broken || ! echo cannot install" } },
    owner: (t) => t.sh(t.n === 1 ? "touch broken hello.txt" : "rm broken"),
  });
  expect((await w.run()).code).toBe(0);
  expect(w.turns("owner")[1].prompt).toMatch(/```\ncannot install/);
});

test("a check that is red on the base is held against no goal until one makes it pass", async () => {
  const w = world({
    limits: { failedChecks: 1 },
    owner: (t) => t.sh({ G1: "touch one", G2: "touch green", G3: "mv green three" }[t.goal]),
  });
  const { json, stderr } = await w.run(
    `Check: \`test -f green\`\n${goal("A", "test -f one")}${goal("B", "true")}${goal("C", "test -f three")}`,
  );
  expect(stderr).toContain("Already failing on the base: `test -f green`");
  expect(json.goals.map(({ status }) => status)).toEqual(["done", "done", "needs_you"]);
});

test("a criterion's own check is not waived for being red on the base", async () => {
  const w = world({ limits: { failedChecks: 1 } });
  const { json } = await w.run(`Check: \`test -f green\`\n${goal("A", "test -f green")}`);
  expect(json.goals[0].status).toBe("needs_you");
});

test("a check that is still red in the end gets a repair goal", async () => {
  const w = world({ owner: (t) => t.write(t.goal === "G1" ? "hello.txt" : "green") });
  const { json } = await w.run(`Check: \`cat green\`\n\n${ONE_GOAL}`);
  expect(json).toMatchObject({ status: "done", goals: [{ id: "G1" }, { id: "G2", title: "Repair the final checks" }] });
  expect(w.turns("owner")[1].prompt).toContain("green: No such file");
});

test("a goal that breaks an earlier one is caught by the final run", async () => {
  const w = world({ owner: (t) => t.sh({ G1: "touch one", G2: "mv one two", G3: "touch one" }[t.goal]) });
  const { json } = await w.run(goal("A", "test -f one") + goal("B", "test -f two"));
  expect(json.goals.map(({ status }) => status)).toEqual(["done", "done", "done"]);
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("one\ntwo");
});

test("the final run reuses nothing, and after one repair the user is asked", async () => {
  const w = world();
  // Passes in the checkout that goals are checked in, and in no fresh one until the user mends that.
  const brief = goal(
    "A",
    'test -f hello.txt || exit; test -f $CONTROL/home || pwd > $CONTROL/home; test -f $CONTROL/mended || grep -qx "$(pwd)" $CONTROL/home',
  );
  const { code, json } = await w.run(brief);
  expect(code).toBe(3);
  expect(json.goals.map(({ status }) => status)).toEqual(["done", "done"]);
  expect(json.questions).toMatchObject([{ goal: null, text: expect.stringContaining("one repair was tried") }]);

  w.write({ "../control/mended": "" });
  expect((await w.answer("I mended the machine.")).json.status).toBe("done");
  expect(w.turns("owner").at(-1).prompt).toContain("I mended the machine.");
});

test("verify runs every check again on the branch as it is now", async () => {
  const w = world();
  await w.run(`Check: \`echo >> $CONTROL/ran\`\n\n${ONE_GOAL}`);
  const before = w.lines("ran").length;
  expect(await w.cli("verify", "--json")).toMatchObject({ code: 0, json: { passed: true } });
  expect(w.lines("ran")).toHaveLength(before + 1);

  w.git("checkout", "-q", "steadyhand/greet");
  w.git("rm", "-q", "hello.txt");
  w.commit({});
  const { code, json } = await w.cli("verify", "--json");
  expect(code).toBe(1);
  expect(json.checks).toMatchObject([{ command: "test -f hello.txt", passed: false }, { passed: true }]);
});

test("with no reviewer the user is told at the start, and judges once the checks pass", async () => {
  const w = world({ roles: { reviewer: null }, owner: (t) => t.write("hello.txt", `${t.n}`) });
  const { json, stderr } = await w.run(`${ONE_GOAL}- It is polite.\n`);
  expect(stderr).toContain("you will be asked to judge the criterion");
  expect(json.questions[0].text).toContain("C2: It is polite.");
  expect(json.goals[0].criteria.map(({ status }) => status)).toEqual(["pass", "pending"]);

  expect((await w.answer("Yes, but say please.")).json.status).toBe("needs_you");
  expect(w.turns("owner")[1].prompt).toContain("Yes, but say please.");
  expect((await w.answer("Looks good!")).json.goals[0].criteria[1]).toMatchObject({ status: "pass", judgedBy: "user" });
});
