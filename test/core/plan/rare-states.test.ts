// The rules hold, and the views are true, in states that a plan seldom has.

import { describe, expect, test } from "vitest";
import { decideSession } from "../../../src/core/chat/decide.ts";
import { needsWorker } from "../../../src/core/chat/state.ts";
import { baseOf, outsideCommitsOf } from "../../../src/core/goal/commits.ts";
import { owesHooks } from "../../../src/core/goal/hooks.ts";
import { isPlainYes } from "../../../src/core/goal/questions.ts";
import { isPlainMerge } from "../../../src/core/goal/sync-state.ts";
import { checksOf, currentProof } from "../../../src/core/proof/evidence.ts";
import { fullPathsIn } from "../../../src/core/proof/full-paths.ts";
import { canTellWhenDone } from "../../../src/core/steering/goal-terms.ts";
import { artifactsOfPlan } from "../../../src/core/views/artifacts.ts";
import { nextStep } from "../../../src/core/views/next-step.ts";
import { describeNotice, noticesOf } from "../../../src/core/views/notices.ts";
import { roundsOf } from "../../../src/core/views/rounds.ts";
import { viewPlan } from "../../../src/core/views/status.ts";
import { listOf, listOfTests } from "../../../src/core/words.ts";
import { asksOf, isAskedBy } from "../../../src/discord/rules/replies.ts";
import { Drive, proofOf, ready, report, review, SIGN_IN, stuck, wait } from "../plan-driver.ts";
import { apart, evidenceOf, refusal, stale } from "../plans.ts";

const view = ({ plan }, driven = true) => viewPlan({ plan, revision: 1, driven });
const done = () => ready().finish().publish().final();

describe("a plan that was stored with no list of hanging checks", () => {
  const stored = () =>
    new Drive()
      .baseline("suite")
      .publish()
      .given((_, plan) => delete plan.hanging);

  test("still runs a waived check", () => {
    const { plan, goal } = stored();
    expect(checksOf(plan, goal).at(-1)).toEqual({ command: "suite", waived: true });
  });

  test("tries to repair one that hangs in the final run", () => {
    const drive = stored().work().check(["suite"]).turn(review("approve")).publish();
    const evidence = [evidenceOf("one", "c1"), evidenceOf("suite", "c1", { outcome: "timeout", exitCode: null })];
    expect(drive.final([], { evidence }).plan.goals.at(-1).isRepair).toBe(true);
  });
});

describe("a sync that is not merged yet", () => {
  const sync = { branch: "main", commit: "theirs", isOwn: false, merge: null };
  const syncing = (more = {}) =>
    ready()
      .work()
      .given((goal) => Object.assign(goal, { sync, ...more }));

  test("stands on its base, needs only the branch's commit, and is no plain merge", () => {
    const { plan, goal } = syncing({ snapshot: { commit: "base", tree: "tree" } });
    const hooked = { ...plan, hooks: { inForce: ["commit-msg"] } };
    const answers = [baseOf(plan, goal), outsideCommitsOf(goal), isPlainMerge(goal), owesHooks(hooked, goal)];
    expect(answers).toEqual(["base", ["theirs"], false, false]);
  });

  test("has no proof, and takes no result of checks or hooks", () => {
    const [proof, snapshot] = [proofOf("c1", []), { commit: "c1", tree: "tree" }];
    const drive = syncing({ snapshot: null, proof });
    expect(currentProof(drive.goal)).toBeNull();
    expect(refusal(() => drive.result({ type: "checked", proof }))).toBe(stale("The checks' result"));
    const hooked = { type: "hooked", on: "c1", snapshot, formatted: [], refusal: null };
    expect(refusal(() => drive.result(hooked))).toBe(stale("The hooks' result"));
  });

  test("is no plain merge either while only its merge is known", () => {
    const merge = { commit: "m", tree: "t", parents: [], isClean: true };
    expect(isPlainMerge({ sync: { ...sync, merge }, snapshot: null })).toBe(false);
  });
});

test.each([
  [{ sync: {} }, true],
  [{ isByHand: true }, true],
  [{}, false],
])("with no criterion and no check, a goal with %j can be told done: %s", (more, can) => {
  expect(canTellWhenDone({ settings: { checks: [] } }, { criteria: [], ...more })).toBe(can);
});

test.each([
  ['cat "/app/a\\ b"', "/app/a\\ b"],
  ["sh -c 'A=/app,b cd /other'", "/other"],
])("%s names the full path %s", (command, path) => {
  const shell = { home: "/home/me", user: "me", exists: (one) => one === "/app" };
  expect(fullPathsIn(command, shell).map((one) => one.path)).toContain(path);
});

test("a lease that is asked for under no fence is not held to one", () => {
  expect(ready().takeLease({ fence: undefined }).goal.lease.holder).toBe("w");
});

test("in Czech, only the user's own approval is a yes", () => {
  expect(["Schvaluji", "schvaluju", "schvaluje"].map(isPlainYes)).toEqual([true, true, false]);
});

describe("a question", () => {
  test("is logged as its own goal's, though another goal's has the same words", () => {
    const blocked = () =>
      stuck({ goals: apart("A", "B") })
        .on("G2")
        .turn(report("blocked"));
    const { question } = blocked().save();
    const drive = blocked().given((_, plan) => Object.assign(plan.goals[0].step.question, { text: question }));
    expect(drive.save().data("question.asked").about).toEqual(["G2", drive.goal.attempt]);
  });

  test("about agents is told from one about others", () => {
    const drive = wait(ready({ goals: apart("A", "B") }), { G1: SIGN_IN });
    wait(drive, { G2: { ...SIGN_IN, agents: ["b"], text: "Sign b in." } });
    expect(drive.data("question.asked").about).toEqual(["agents", "b"]);
  });

  test("that was logged with only its words is known by them and its goal", () => {
    const [ask] = asksOf(stuck().plan);
    const entry = { kind: "question.asked", goal: "G1", text: ask.text, data: {} };
    const others = [{ goal: "G2" }, { text: "Other." }, { kind: "goal.disputed" }];
    expect([{}, ...others].map((more) => isAskedBy({ ...entry, ...more }, ask))).toEqual([true, false, false, false]);
  });
});

describe("what is offered", () => {
  test("for a plan that the user attended and that is over is not to resume it", () => {
    const shown = view(ready({ attended: true }).send({ type: "cancel", by: "user" }));
    expect([shown.actions, nextStep(shown)]).toEqual([[], null]);
  });

  test("for a plan that is done is to merge it, though none of its goals landed here", () => {
    expect(view(done().given((_, plan) => plan.landed.pop())).actions).toEqual(["merge"]);
  });

  test("for a cancelled plan is not to follow its pull request", () => {
    const item = { status: "open", pullRequest: { number: 1 }, followed: false };
    expect(nextStep({ ...view(ready().send({ type: "cancel", by: "user" })), item })).toBeNull();
  });
});

describe("a goal is said to have had no change", () => {
  const notices = ({ plan }) => noticesOf(plan).map(describeNotice);
  const unchanged = () => done().given((goal) => Object.assign(goal.snapshot, { commit: goal.base }));

  test("once it has landed so", () => {
    expect(notices(unchanged())).toEqual(["G1: It has no change to land, so no commit was made."]);
  });

  test("not while it is sent back, nor if only another goal landed here", () => {
    expect(notices(unchanged().given((goal) => Object.assign(goal, { step: { kind: "working" } })))).toEqual([]);
    expect(notices(unchanged().given((_, plan) => Object.assign(plan.landed[0], { goal: "G9" })))).toEqual([]);
  });
});

test("only what a check wrote is listed as a check's", () => {
  const artifacts = { files: [{ id: "f" }], leftOut: [], leftOutCount: 0 };
  const evidence = [evidenceOf("one", "c1", { artifacts }), evidenceOf("suite", "c1")];
  expect(artifactsOfPlan(ready().work().check([], { evidence }).plan)).toEqual([
    { ...artifacts, goal: "G1", from: "check", command: "one" },
  ]);
});

test("a long list says how many names it leaves out", () => {
  expect(listOf([..."abcdefghijkl"])).toMatch(/`j` and 2 others$/);
  expect(listOfTests([..."abcd", "e\n  e", "f"])).toMatch(/`e e` and 1 other$/);
});

describe("a round", () => {
  const entry = (kind, data = {}, text = "") => ({ kind, data, text, goal: "G1", at: 0 });
  const roundOf = (...entries) => roundsOf([entry("goal.started", { base: "base" }), ...entries])[0];

  test.each(["goal.merged", "checks.passed", "checks.failed"])("has the commit that %s names", (kind) => {
    expect(roundOf(entry(kind, { commit: "c", evidence: [] })).commit).toBe("c");
  });

  test("is not blocked by a report of progress, and tells of a landing that changed nothing", () => {
    expect(roundOf(entry("goal.reported", { status: "progress" })).outcome).toBe("open");
    expect(roundOf(entry("goal.landed", { commit: "base" }, "Done with no change")).steps).toEqual([
      { kind: "landed", commit: "base", changed: false },
    ]);
  });

  test("keeps a note in the ledger's words", () => {
    expect(roundOf(entry("ruling.limited", {}, "Why.")).steps).toEqual([{ kind: "note", text: "Why." }]);
  });
});

describe("a session", () => {
  const SESSION = { id: "chat", mode: "managed", turns: [], lease: { holder: "w", epoch: 1 } };

  test("gets no worker for a turn that runs in the user's own harness", () => {
    expect(needsWorker({ ...SESSION, mode: "attached", turns: [{ state: { kind: "running" } }] })).toBe(false);
  });

  test("refuses an adjustment to a turn that it does not have", () => {
    const adjust = { type: "adjust", turn: "t9", key: "k", text: "More." };
    expect(refusal(() => decideSession(SESSION, adjust, true, 0))).toBe("TURN_NOT_RUNNING: Turn t9 is not running.");
  });
});
