// Work that no owner wrote (a sync, the user's own changes, a pull request's rounds, a git hook's) is proven like any.

import { describe, expect, test } from "vitest";
import { commitMessage, outsideCommitsOf } from "../../../src/core/goal/commits.ts";
import { changesToHooks, hooksFor, owesHooks, waivedHookNotice } from "../../../src/core/goal/hooks.ts";
import { commitsOnBranch, syncedBase } from "../../../src/core/goal/sync-state.ts";
import { next } from "../../../src/core/plan/next.ts";
import { checksOf } from "../../../src/core/proof/evidence.ts";
import { noticesOf } from "../../../src/core/views/notices.ts";
import { Drive, proofOf, ready, report, review, rule, stuck } from "../plan-driver.ts";
import { apart, evidenceOf, goal, refusal, stale } from "../plans.ts";

const by = "user";
const done = (given = {}) => ready(given).finish().publish().final();
const owed = ({ plan }) => next(plan).map(({ goal, kind }) => (goal ? `${kind} ${goal}` : kind));
const checks = ({ plan, goal }) => checksOf(plan, goal).map(({ command }) => command);
const sync = (drive, commit = "m1", branch = "main") => drive.send({ type: "sync", branch, commit, by });
const advance = (drive, commit = "u1") => drive.send({ type: "branchAdvanced", branch: "branch", commit });
const submit = (drive, goal, more = {}) =>
  drive.send({ type: "submit", goal, commit: "h1", from: "f", paths: ["a"], by, ...more });

function combine(drive, { conflicts = [], commit = "merged", ...more } = {}) {
  const merge = { commit: "merge", tree: "both", parents: ["p", "q"], isClean: conflicts.length === 0 };
  return drive.result({
    type: "combined",
    onto: drive.plan.tip,
    merge,
    snapshot: { commit, tree: "both" },
    conflicts,
    ...more,
  });
}

describe("a sync", () => {
  test("reopens a finished plan, and lands unreviewed once every check passes on a clean merge", () => {
    const drive = sync(done()).on("G2");
    expect([drive.plan.phase.kind, drive.plan.startBranch, drive.log.at(-1)]).toEqual([
      "active",
      "main",
      "goal.added G2: Added a goal: Merge main.",
    ]);
    expect(drive.goal).toMatchObject({
      criteria: [],
      after: [],
      sync: { branch: "main", commit: "m1", isOwn: false, merge: null },
    });
    expect(drive.goal.objective).toMatch(
      /^main has new commits, up to m1\. .*markers.*\n\n.*no markers.*left out.*what main did\.\n\nResolve.*nothing else\.$/,
    );
    expect([owed(drive.takeLease()), checks(drive), syncedBase(drive.plan)]).toEqual([
      ["combine G2"],
      ["one", "suite"],
      "base",
    ]);
    expect(combine(drive).log).toEqual(["goal.merged G2: Merged with main as merged."]);
    expect([drive.data("goal.merged"), owed(drive)]).toEqual([{ commit: "merged" }, ["check G2"]]);
    expect([drive.check().plan.tip, syncedBase(drive.plan), commitsOnBranch(drive.plan)]).toEqual([
      "merged",
      "m1",
      ["base", "c1", "merged"],
    ]);
    expect(commitMessage(drive.plan, drive.goal, undefined)).toMatch(/^Merge branch 'main' into branch\n/);
  });

  test("with conflicts goes to an owner, whose resolution must have no markers and is reviewed", () => {
    const drive = combine(sync(done()).on("G2"), { conflicts: ["a b"] });
    expect([drive.log, drive.data("goal.conflicted")]).toEqual([
      ["goal.conflicted G2: It conflicts with main in `a b`."],
      { conflicts: ["a b"] },
    ]);
    expect([drive.step, checks(drive)[0]]).toEqual(["working", "! grep -snE '^(<{7}|>{7}) ' -- 'a b' | grep ."]);
    drive.turn(report("done")).result({ type: "saved", snapshot: { commit: "same", tree: "both" }, changed: false });
    expect(drive.check().step).toBe("reviewing");
  });

  test("that an owner had to mend is reviewed, though git found no conflict", () => {
    expect(combine(sync(done()).on("G2")).check(["one"]).work().check().step).toBe("reviewing");
  });

  test("that starts over is merged anew", () => {
    const drive = combine(sync(done()).on("G2"), { conflicts: ["a"] })
      .turn(report("blocked"))
      .save()
      .turn(rule("reset"));
    expect([drive.goal.sync.merge, owed(drive)]).toEqual([null, ["combine G2"]]);
  });

  test("is made once for a commit, unless that one was dropped", () => {
    const drive = sync(sync(done()));
    expect(drive.plan.goals).toHaveLength(2);
    drive.on("G2").given((goal) => Object.assign(goal, { step: { kind: "cancelled" } }));
    expect(sync(sync(drive), "m2").plan.goals).toHaveLength(4);
  });

  test("holds up other owners, who then get what it brought before their next turn", () => {
    const drive = sync(
      ready({ goals: apart("A", "B", "C") })
        .turn(report("progress"))
        .save()
        .on("G2")
        .begin(),
    );
    expect(owed(drive)).toEqual(["turn G2", "start G4"]);
    combine(drive.on("G4")).check().publish();
    expect(owed(drive)).toEqual(["combine G1", "turn G2", "start G3"]);
    expect(combine(drive.on("G1"), { commit: "moved" }).log).toEqual(["goal.merged G1: Merged with the tip as moved."]);
    expect([drive.goal.base, drive.goal.sync, owed(drive)[0]]).toEqual(["merged", undefined, "turn G1"]);
  });

  test("that waits for an answer holds up nobody, and a newer one of its branch takes its place", () => {
    const drive = sync(ready({ roles: { arbiter: [] } })).on("G2");
    combine(drive, { conflicts: ["a"] })
      .turn(report("blocked"))
      .save();
    expect(owed(drive)).toEqual(["start G1"]);
    expect(sync(drive, "o1", "other").step).toBe("needs_you");
    expect(sync(drive, "m2").log[0]).toBe(
      "goal.replaced G2: main has moved on, so a new merge takes the place of this one.",
    );
    expect(drive.step).toBe("cancelled");
  });

  test("that is stuck tells the user where its failures are, and how to bring in a fix from the other branch", () => {
    const alone = { roles: { arbiter: [] } };
    const failing = combine(sync(done(alone), "m1", "it's").on("G2"))
      .check(["one"])
      .turn(report("blocked"))
      .result({ type: "saved", snapshot: { commit: "merged", tree: "both" }, changed: false });
    expect(failing.question.split("\n\n").slice(-3, -1)).toEqual([
      `\`steadyhand report ${failing.plan.id}\` has the output of what failed.`,
      "If the cause is in `it's`, you can fix it there. Once your repository has the fix, run " +
        `\`steadyhand sync ${failing.plan.id} --from 'it'\\''s'\`.`,
    ]);
    const own = combine(advance(done(alone)).on("G2"), { conflicts: ["a"] })
      .turn(report("blocked"))
      .save();
    expect(own.question).toMatch(/Tried so far: .*\n\nWhat should the agents do\?$/);
  });

  test("of the plan's own branch goes first, and that branch is not moved until it has landed", () => {
    const drive = advance(sync(ready().finish()));
    expect([owed(drive), drive.plan.goals[2].sync.isOwn]).toEqual([["start G3"], true]);
    combine(drive.on("G3")).check();
    expect([owed(drive), commitsOnBranch(drive.plan), syncedBase(drive.plan)]).toEqual([
      ["publish", "start G2"],
      ["base", "c1", "u1", "merged"],
      "base",
    ]);
    expect(commitMessage(drive.plan, drive.goal, undefined)).toMatch(/^Merge branch 'branch'\n/);
    expect(owed(sync(ready().finish()))).toEqual(["publish", "start G2"]);
    expect(owed(advance(ready().finish()).send({ type: "cancel", by }))).toEqual(["publish"]);
  });

  test("of the plan's own branch is not made for a commit that is known, nor in a cancelled plan", () => {
    const drives = [
      advance(done(), "base"),
      advance(done(), "c1"),
      advance(ready().send({ type: "cancel", by })),
      advance(advance(done())),
    ];
    expect(drives.map(({ plan }) => plan.goals.length)).toEqual([1, 1, 1, 2]);
    expect(advance(sync(done()), "m1").plan.goals).toHaveLength(3);
  });

  test("of a branch that the plan once had is of its own, and the plan does not follow it", () => {
    const { plan } = sync(done().tell({ type: "rebranched", name: "next", because: "foreign" }), "u1", "branch");
    expect([plan.goals[1].sync.isOwn, plan.startBranch]).toEqual([true, undefined]);
  });

  test("takes no merge that is not owed, or is onto an old tip", () => {
    expect(refusal(() => combine(ready()))).toBe(stale("The merge"));
    expect(refusal(() => combine(sync(done()).on("G2"), { onto: "base" }))).toBe(stale("The merge"));
  });
});

const followUp = (drive, work, question = null) => drive.send({ type: "followUp", work, question, by });
const ROUND = { title: "Address it", objective: "Do so.", criterion: "It is met." };

test.each([
  ["a sync", (drive) => sync(drive)],
  ["the user's changes", (drive) => submit(drive, null)],
  ["a round", (drive) => followUp(drive, ROUND)],
])("only a plan that has started, and is not cancelled, takes %s", (_, send) => {
  const unstarted =
    "WRONG_STATE: Plan plan has not started. `steadyhand plan --replace --plan plan` makes it again on your latest commit.";
  const drives = [new Drive({ draft: true }), new Drive({ goals: [] }), ready().send({ type: "cancel", by })];
  expect(drives.map((drive) => refusal(() => send(drive)))).toEqual([
    unstarted,
    unstarted,
    "WRONG_STATE: Plan plan is cancelled. `steadyhand run` makes a new one.",
  ]);
});

describe("changes that the user hands in", () => {
  test("to a plan's result are a goal of their own, held to every landed check and reviewed", () => {
    const drive = submit(done(), null, { message: "Mine" }).on("G2");
    expect([drive.log.at(-1), drive.data("goal.submitted")]).toEqual([
      "goal.submitted G2: You handed in changes to `a`.",
      { commit: "h1", paths: ["a"] },
    ]);
    expect(drive.goal).toMatchObject({
      ...{ title: "Take in changes made by hand", isByHand: true, commitMessage: "Mine", step: { kind: "pending" } },
      objective: expect.stringContaining("Keep their changes"),
      guidance: [{ from: "user", text: "I changed `a` by hand. Those changes are part of this goal's work." }],
    });
    expect(combine(drive).log).toEqual(["goal.merged G2: Merged with your changes as merged."]);
    expect([checks(drive), drive.check().step]).toEqual([["one", "suite"], "reviewing"]);
  });

  test("stop an owner, whose word no longer counts, and are taken in after its files are saved", () => {
    const drive = submit(ready().begin().open().call(report("blocked")), "G1");
    expect([drive.end().goal.step, owed(drive)]).toEqual([
      { kind: "saving", end: { kind: "interrupted" } },
      ["save G1"],
    ]);
    expect(owed(drive.save())).toEqual(["combine G1"]);
    const { checkoutId } = drive.goal;
    expect([combine(drive).goal.session, drive.goal.checkoutId === checkoutId, owed(drive)]).toEqual([
      null,
      false,
      ["check G1"],
    ]);
    expect(submit(ready().turn(report("blocked")), "G1").goal.step).toEqual({
      kind: "saving",
      end: { kind: "interrupted" },
    });
  });

  test("end a review, answer a question with a fresh allowance, and reopen a goal that is done", () => {
    const drives = [ready().work().check().begin(), stuck()].map((drive) => submit(drive, "G1"));
    drives.push(submit(done(), "G1").takeLease());
    for (const drive of drives)
      expect([owed(drive), drive.goal.turn, drive.goal.counters.turns]).toEqual([["combine G1"], null, 0]);
  });

  test("are kept in order, and applied again if the goal starts over", () => {
    const drive = combine(submit(submit(ready().work(), "G1"), "G1", { commit: "h2" }));
    combine(submit(drive, "G1", { commit: "h3" }), { conflicts: ["a"] });
    expect([drive.goal.submitted, outsideCommitsOf(drive.goal)]).toEqual([undefined, ["h1", "h2", "h3"]]);
    drive.turn(report("blocked")).save().turn(rule("reset"));
    expect([drive.goal.submitted.map(({ commit }) => commit), drive.goal.takenIn, owed(drive)]).toEqual([
      ["h1", "h2", "h3"],
      undefined,
      ["combine G1"],
    ]);
  });

  test("to a sync go into it until it has landed", () => {
    const drive = combine(sync(done()).on("G2"));
    expect(outsideCommitsOf(submit(drive, "G2").goal)).toEqual(["m1", "merge", "h1"]);
    expect(submit(combine(drive).check(), "G2").plan.goals[2].isByHand).toBe(true);
  });

  test("are refused for a goal that a session holds, until that is released", () => {
    const drive = ready().attach();
    expect(refusal(() => submit(drive, "G1"))).toBe(
      "LEASE_HELD: G1 is claimed by a session in /mine. Make the change there, or run `steadyhand release G1 --plan plan` first.",
    );
    drive.send({ type: "releaseClaims", goal: "G1", by });
    expect([drive.goal.lease, submit(drive, "G1").step]).toEqual([null, "checking"]);
  });
});

test("the user can end one claim or all, and is told if there is none", () => {
  const drive = ready({ goals: apart("A", "B") });
  const release = (goal) => () => drive.send({ type: "releaseClaims", goal, by });
  drive.on("G2").attach();
  expect(refusal(release("G1"))).toBe("WRONG_STATE: No session has a claim on G1.");
  expect(release(null)().log).toEqual([expect.stringMatching(/G2: .*was released/)]);
  expect(refusal(release(null))).toBe("WRONG_STATE: No session has a claim on a goal of plan.");
});

test("a plan follows its repository, and so does a claim in it", () => {
  const moved = (from) =>
    ready({ repo: { id: "repo", path: from }, goals: apart("A", "B") })
      .attach()
      .send({ type: "moved", path: "/new" });
  const drive = moved("/mine");
  expect([drive.log, drive.data("repo.moved")]).toEqual([
    ["repo.moved: The repository is now at /new. It was at /mine."],
    { from: "/mine", path: "/new" },
  ]);
  expect([drive.plan.repo.path, drive.goal.attachment.checkout, moved("/repo").goal.attachment.checkout]).toEqual([
    "/new",
    "/new",
    "/mine",
  ]);
  expect(moved("/new").log).toEqual([]);
});

describe("a round on a pull request", () => {
  test("is held to every landed check, and its criterion is judged unless only checks decide", () => {
    const added = (given) => followUp(ready(given).work().check(), ROUND).plan.goals[1].criteria;
    const criteria = [{ id: "C1", text: "It is met.", check: null }];
    const roles = { reviewer: [] };
    expect([added({}), added({ roles }), added({ roles, checks: [] })]).toEqual([criteria, [], criteria]);
    const drive = followUp(done(), ROUND).on("G2");
    expect([checks(drive), drive.goal.title, drive.step, drive.plan.startBranch]).toEqual([
      ["one", "suite"],
      "Address it",
      "pending",
      undefined,
    ]);
  });

  test("with a question starts only after the answer", () => {
    const drive = followUp(done(), ROUND, "Go on?").on("G2");
    expect([drive.question, owed(drive)]).toEqual(["Go on?", []]);
    expect(owed(drive.answer("yes"))).toEqual(["start G2"]);
  });

  test("that brings in its base makes the plan follow that branch", () => {
    const followed = (isOwn) => followUp(done(), { branch: "origin/x", commit: "m1", isOwn }).plan;
    expect(followed(false)).toMatchObject({
      startBranch: "origin/x",
      goals: [{}, { sync: { isOwn: false }, criteria: [] }],
    });
    expect(followed(true).startBranch).toBeUndefined();
  });
});

describe("git hooks", () => {
  const hooks = { inForce: ["pre-commit", "commit-msg"], waived: [], files: [] };
  const hooked = (drive = ready().work()) => drive.given((_, plan) => Object.assign(plan, { hooks }));
  const answer = (drive, more = {}) =>
    drive.result({
      type: "hooked",
      on: "c1",
      snapshot: { commit: "c1", tree: "tree", passedHooks: true },
      formatted: [],
      refusal: null,
      ...more,
    });
  const owes = ({ plan, goal }) => owesHooks(plan, goal);

  test("are owed once on each commit that has a change", () => {
    const unchanged = hooked().given((goal) => Object.assign(goal.snapshot, { commit: "base" }));
    expect([hooked(), answer(hooked()), hooked(ready()), ready().work(), unchanged].map(owes)).toEqual([
      true,
      false,
      false,
      false,
      false,
    ]);
    expect([answer(hooked()).log, answer(hooked()).step]).toEqual([[], "checking"]);
  });

  test("on a merge that nobody edited are only that of the message, and none if it adds no commit", () => {
    const drive = hooked(combine(sync(done()).on("G2"), { commit: "merge" }));
    expect([owes(drive), hooksFor(drive.plan, drive.goal)]).toEqual([true, ["commit-msg"]]);
    expect(owes(drive.given(({ sync }) => sync.merge.parents.pop()))).toBe(false);
  });

  test("that change files make that the commit to check", () => {
    const drive = answer(hooked(), { snapshot: { commit: "tidy", tree: "t" }, formatted: ["a"] });
    expect([drive.log, drive.data("goal.formatted")]).toEqual([
      ["goal.formatted G1: The pre-commit hook changed `a`. The work is now tidy."],
      { commit: "tidy" },
    ]);
    expect(drive.goal).toMatchObject({ snapshot: { commit: "tidy" }, formattedAs: "tidy" });
  });

  test("that refuse count as a failed check", () => {
    const refused = evidenceOf("pre-commit", "c1", { exitCode: 1 });
    const { goal } = answer(hooked(), { refusal: refused });
    expect([goal.step.kind, goal.counters.failedChecks]).toEqual(["working", 1]);
    expect(goal.proof).toEqual({
      commit: "c1",
      failedSetup: refused,
      evidence: [],
      comparisons: [],
      lost: [],
      guarded: [],
      passesWithOriginals: false,
    });
  });

  test("give no result for another commit or step", () => {
    expect(refusal(() => answer(hooked(), { on: "c0" }))).toBe(stale("The hooks' result"));
    expect(refusal(() => answer(hooked().check()))).toBe(stale("The hooks' result"));
  });

  test("have their settings guarded", () => {
    const settings = [
      ".pre-commit-config.yaml",
      "a/.pre-commit-config.yml",
      "lefthook.yml",
      ".lefthook-local.toml",
      ".lintstagedrc",
      ".commitlintrc.json",
      "lint-staged.config.mjs",
    ];
    const found = changesToHooks({}, "base", [...settings, "my-lefthook.yml", "lefthook.yml.md"]);
    expect(found.map(({ path }) => path)).toEqual(settings);
    expect(found[0]).toMatchObject({ from: "base", mustBeAccepted: true, restore: { kind: "original" } });
  });

  test("that are waived are a notice, with what they said", () => {
    const text = "The repository's pre-commit hook is waived, and is not run on this plan's commits: it fails.";
    expect(waivedHookNotice("pre-commit", "it fails", " \n")).toEqual({ kind: "waived", goal: null, paths: [], text });
    expect(waivedHookNotice("pre-commit", "it fails", "\nNo.\n").text).toBe(`${text}\n\n\`\`\`\nNo.\n\`\`\``);
  });
});

test("a goal that lands with no change is a notice, and holds the goals beside it to its checks", () => {
  const drive = ready({ goals: [goal("A", { after: [], unchanged: true }), ...apart("B", "C")] });
  const { attempt } = drive.on("G2").work().goal;
  drive.on("G3").begin().on("G1").turn(report("done"));
  drive
    .result({ type: "saved", snapshot: { commit: "base", tree: "t" }, changed: false })
    .check()
    .turn(review("approve"));
  expect(drive.log).toContain("goal.landed G1: Done with no change, so no commit was made.");
  expect(noticesOf(drive.plan)).toEqual([
    { kind: "no_change", goal: "G1", paths: [], text: "It has no change to land, so no commit was made." },
  ]);
  expect([checks(drive.on("G2")), drive.goal.attempt]).toEqual([["b", "a", "suite"], attempt + 1]);
  expect([checks(drive.on("G3")), drive.call(report("done")).end().step]).toEqual([["c", "a", "suite"], "saving"]);
});

test("a goal that lands with no change leaves alone a goal that is held to its checks already, and one in review", () => {
  const drive = ready({ goals: [goal("A", { after: [], unchanged: true }), ...apart("B", "C")] });
  drive
    .on("G2")
    .work()
    .given((goal) => goal.otherChecks.push("a"));
  drive.on("G3").work().check().begin();
  const attempts = () => drive.plan.goals.slice(1).map(({ attempt }) => attempt);
  const before = attempts();
  drive
    .on("G1")
    .turn(report("done"))
    .result({ type: "saved", snapshot: { commit: "base", tree: "t" }, changed: false });
  drive.check().turn(review("approve"));
  expect([attempts(), drive.plan.goals[1].otherChecks]).toEqual([before, ["a"]]);
  // Its approval does not land work that has yet to pass the new check.
  expect(drive.on("G3").call(review("approve")).end().step).toBe("checking");
});

test("a goal that waits to land is checked again when one ahead of it lands with no change", () => {
  const drive = ready({ goals: [goal("A", { after: [], unchanged: true }), ...apart("B", "C")] });
  drive
    .on("G1")
    .turn(report("done"))
    .result({ type: "saved", snapshot: { commit: "a", tree: "t" }, changed: true });
  drive.on("G2").takeLease().on("G3").finish();
  drive.on("G1").check().turn(review("approve")).on("G2").finish();
  const { tip } = drive.plan;
  const merged = {
    onto: tip,
    snapshot: { commit: tip, tree: "t" },
    conflicts: [],
    proof: proofOf(tip, ["a", "c", "suite"]),
  };
  drive.on("G1").result({ type: "merged", ...merged });
  expect([drive.step, drive.on("G2").step, drive.plan.landing]).toEqual(["done", "checking", []]);
});

test("work is not reviewed on a proof that lacks a check, and nothing lands or is reviewed without the user's changes", () => {
  const asked = ready({ roles: { arbiter: [] } })
    .work()
    .check()
    .turn(review("blocked"));
  expect(asked.given((goal) => goal.otherChecks.push("new")).answer("Look again.").step).toBe("checking");
  const drive = ready().work().check().begin().call(review("approve"));
  drive.given((goal) => Object.assign(goal, { submitted: [{ commit: "h", from: "f" }] }));
  expect([owed(drive.end()), drive.plan.tip]).toEqual([["combine G1"], "base"]);
});

test("only a sync or the user's changes are held to every landed check from their start", () => {
  expect(
    checks(
      ready({ goals: apart("A", "B") })
        .finish()
        .on("G2")
        .takeLease(),
    ),
  ).toEqual(["b", "suite"]);
});

test("a branch that was never made is not one that the plan had", () => {
  const rename = (drive) => drive.tell({ type: "rebranched", name: "next", because: "foreign" }).plan.formerBranches;
  expect([rename(new Drive().baseline()), rename(ready())]).toEqual([undefined, [{ name: "branch", at: "base" }]]);
});

describe("beside outside work,", () => {
  test("no session of the user's can claim a sync, or a goal whose handed-in changes are not taken in yet", () => {
    expect(refusal(() => sync(done()).on("G2").attach())).toBe(
      "WRONG_STATE: G2 takes in the user's commits, which is a worker's job.",
    );
    expect(refusal(() => submit(ready(), "G1").attach())).toContain("G1 takes in the user's commits");
    expect(refusal(() => ready().send({ type: "pause", by }).attach())).toBe("WRONG_STATE: Plan plan is paused.");
  });

  test("an owner is not merged with the tip before its turn for a goal that landed as usual", () => {
    const drive = ready({ goals: apart("A", "B") })
      .takeLease()
      .on("G2")
      .finish()
      .publish();
    expect(owed(drive)).toEqual(["turn G1"]);
  });

  test("an owner keeps its session when it is merged with a tip that a sync has moved", () => {
    const drive = sync(ready().takeLease().open()).on("G2");
    combine(drive).check().publish().on("G1");
    expect([combine(drive, { commit: "moved" }).log, drive.goal.session]).toMatchObject([
      ["goal.merged G1: Merged with the tip as moved."],
      { id: "own" },
    ]);
  });

  test("handed-in changes are taken in before a message calls the owner, and keep the commit message", () => {
    const drive = ready()
      .turn({ ...report("done"), commitMessage: "Mend it" })
      .save()
      .check()
      .begin()
      .say("queue");
    expect([submit(drive, "G1").step, drive.goal.commitMessage]).toEqual(["checking", "Mend it"]);
  });

  test("a second commit on the plan's own branch is brought in too, and takes no sync's place that is under way", () => {
    const drive = advance(advance(done()), "u2");
    expect(drive.plan.goals.slice(1).map(({ sync, step }) => `${sync.commit} ${step.kind}`)).toEqual([
      "u1 pending",
      "u2 pending",
    ]);
  });

  test("each file that a hook consists of is guarded", () => {
    const changes = changesToHooks({ hooks: { files: ["one.sh", "two.sh"] } }, "base", ["two.sh", "three.sh"]);
    expect(changes.map(({ path }) => path)).toEqual(["two.sh"]);
  });
});
