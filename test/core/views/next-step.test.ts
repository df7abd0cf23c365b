// What the user is offered, and told to do next.

import { expect, test } from "vitest";
import { MAX_GOALS } from "../../../src/core/plan/outline.ts";
import { describeSource, stepAfterImport } from "../../../src/core/views/imported.ts";
import { nextStep } from "../../../src/core/views/next-step.ts";
import { viewPlan } from "../../../src/core/views/status.ts";
import { Drive, ready, SIGN_IN, stuck, wait } from "../plan-driver.ts";
import { apart, refusal } from "../plans.ts";

const by = "user";
const view = ({ plan }, driven = true) => viewPlan({ plan, revision: 1, driven });
const done = () => ready().finish().publish().final();
const late = { budget: { deadline: { at: 0, asked: "1h" } } };

test.each([
  ["a draft", () => view(new Drive({ draft: true })), "accept cancel", /^It is a draft\. `steadyhand accept plan`/],
  ["running", () => view(ready()), "cancel pause", /^`steadyhand resume plan` follows it, and `steadyhand pause plan`/],
  [
    "stopped",
    () => view(ready(), false),
    "cancel pause resume",
    /^Nothing is working on it\. `steadyhand resume plan`/,
  ],
  ["paused", () => view(ready().send({ type: "pause", by })), "cancel resume", /^It is paused\. `steadyhand resume/],
  ["over its budget", () => view(ready(late)), "cancel resume", null],
  ["attended", () => view(ready({ attended: true }).attach()), "cancel pause resume", /in your own harness.*--detach/],
  ["attended and checked", () => view(new Drive({ attended: true }).baseline()), "cancel pause resume", /follows it/],
  ["asking", () => view(stuck()), "answer cancel pause", null],
  ["signed out", () => view(wait(ready(), { G1: SIGN_IN })), "cancel pause resume", null],
  [
    "half done",
    () =>
      view(
        ready({ goals: apart("A", "B") })
          .finish()
          .send({ type: "cancel", by }),
      ),
    "merge",
    null,
  ],
  ["done", () => view(done()), "merge", /^Read `steadyhand report plan`, then `steadyhand merge plan`\.$/],
  ["cancelled", () => view(ready().send({ type: "cancel", by }), false), "", null],
])("a plan that is %s offers its own actions and next step", (_, make, actions, step) => {
  const shown = make();
  expect([shown.actions.toSorted().join(" "), nextStep(shown)]).toEqual([actions, step && expect.stringMatching(step)]);
});

test.each([
  [{ status: "merged" }, null],
  [{ status: "open", followed: true }, null],
  [{ status: "open", pullRequest: {} }, /^Nothing follows its pull request\. `steadyhand follow plan` does\.$/],
  [{ status: "open" }, /steadyhand merge/],
  [{ status: "closed", pullRequest: {} }, /steadyhand merge/],
])("a plan that is done, with the work item %j, has the next step %s", (item, step) => {
  expect(nextStep({ ...view(done()), item })).toEqual(step && expect.stringMatching(step));
});

test("a goal offers the steers that fit its step, and takes messages until it is over", () => {
  const drive = ready({ goals: apart("A", "B", "C", "D") })
    .finish()
    .on("G2")
    .takeLease();
  drive.send({ type: "steer", steer: { kind: "drop", goal: "G4" }, reason: "So.", by });
  const { goals } = view(drive.send({ type: "sync", branch: "main", commit: "m", by }).on("G5").takeLease());
  expect(goals.map(({ steers, takesMessages }) => [steers.toSorted().join(" "), takesMessages])).toEqual([
    ["criterion revise", false],
    ["criterion drop retry reword split", true],
    ["criterion drop reorder reword split", true],
    ["retry", false],
    ["drop retry", true],
  ]);
  for (const steer of [
    { kind: "reword", goal: "g5", title: "Mine" },
    { kind: "reorder", goals: ["G5"] },
  ])
    expect(refusal(() => drive.send({ type: "steer", steer, reason: "So.", by }))).toContain("G5 only merges a branch");
});

test("no steer is offered that would be refused: past the most goals, on the last goal, or once cancelled", () => {
  const full = view(
    ready().given((goal, plan) =>
      plan.goals.push(...Array(MAX_GOALS - 1).fill({ ...goal, step: { kind: "cancelled" } })),
    ),
  );
  expect([full.steers, full.goals[0].steers.toSorted()]).toEqual([["check"], ["criterion", "reorder", "reword"]]);
  const beside = view(ready().send({ type: "sync", branch: "main", commit: "m", by }));
  expect(beside.goals[0].steers).not.toContain("drop");
  const cancelled = view(ready().send({ type: "cancel", by }));
  expect([cancelled.steers, cancelled.goals[0].steers, cancelled.goals[0].takesMessages]).toEqual([[], [], false]);
});

test("an imported plan says whose word it is, what work it lacks, and that its checks have not run", () => {
  const source = { path: "/from", format: "ulw-loop", missing: null };
  const imported = "Imported from /from (ulw-loop). What is marked as claimed is that source's word, and is not proof.";
  expect([describeSource({ source: null }), describeSource({ source })]).toEqual(["", imported]);
  expect(describeSource({ source: { ...source, missing: "abc" }, base: "def" })).toMatch(
    /\n\nIts work, up to abc, is not in this repository, so it stands on def without it\. To get .*`--again`\.$/,
  );
  const after = (status, claimed) => stepAfterImport({ id: "plan", status, claimed });
  expect([after("done", true), after("done", false), after("paused", true)]).toEqual([
    "None of its checks has run here. `steadyhand resume plan` runs them.",
    null,
    null,
  ]);
});
