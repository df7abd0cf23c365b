// Status is true: what a new plan is, and what is shown of it as it goes.

import { describe, expect, test } from "vitest";
import { createGoal, createPlan, slugOf } from "../../../src/core/plan/create.ts";
import { goalOf, goalOrPlanning } from "../../../src/core/plan/find-goals.ts";
import {
  goalStatus,
  questionsOf,
  statusOf,
  viewGoal,
  viewPlan,
  withUndelivered,
} from "../../../src/core/views/status.ts";
import { Drive, JUDGED, LATER, proofOf, ready, report, SIGN_IN, stuck, wait } from "../plan-driver.ts";
import { apart, evidenceOf, goal, newPlan, ORIGIN, refusal } from "../plans.ts";

const shown = (drive: Drive) => viewGoal(drive.plan, drive.goal);
const view = (drive: Drive) => viewPlan({ plan: drive.plan, revision: 7, driven: true });

describe("a new plan", () => {
  test.each([
    [false, [goal("A")], "active", false, "Made a plan of 1 goal on base."],
    [true, [goal("A")], "draft", false, "Made a draft of 1 goal on base."],
    [false, [], "active", true, "Took a brief for the planner on base."],
    [true, [], "active", false, "Took a brief for the planner on base."],
  ])("with draft %s and the goals %j is %s", (draft, goals, kind, acceptProposal, text) => {
    const { plan, entries } = new Drive({ draft, goals });
    expect(plan).toMatchObject({ phase: { kind }, acceptProposal });
    expect(entries).toEqual([{ kind: "plan.created", goal: null, text, data: { base: "base", draft } }]);
  });

  test("keeps its brief, joins its checks with the repository's, and orders its goals", () => {
    const outline = {
      title: "T",
      context: "All.",
      checks: ["a", "suite"],
      goals: [goal("A"), goal("B"), ...apart("C")],
    };
    const { plan } = createPlan({ ...newPlan(), text: "Brief.", outline }, 0);
    expect(plan).toMatchObject({
      brief: { text: "Brief.", context: "All." },
      settings: { checks: ["a", "suite"] },
      passingOnBase: [],
      unaccepted: [],
    });
    expect(plan.goals).toMatchObject([
      { id: "G1", after: [], follows: true, summary: "", reviews: [] },
      { id: "G2", after: ["G1"], follows: true },
      { id: "G3", after: [], follows: false },
    ]);
  });

  test("gives the planner the user's checks, and nothing to prove", () => {
    const planning = { id: "PLAN", usersChecks: ["suite"], proposedChecks: [], startedAt: 0 };
    expect(new Drive({ goals: [] }).plan.planning).toMatchObject(planning);
  });

  test("gives a goal with nothing to prove a criterion to be judged by", () => {
    const goals = [goal("A", { criteria: [] })];
    expect(new Drive({ goals, checks: [] }).goal.criteria).toEqual([
      { id: "C1", text: "The work does what the goal asks.", check: null },
    ]);
    expect(new Drive({ goals }).goal.criteria).toEqual([]);
    expect(new Drive({ checks: [] }).goal.criteria).toEqual([{ id: "C1", text: "One holds.", check: "one" }]);
  });

  test.each([
    ["Crème brûlée, 2 ways!", "creme-brulee-2-ways"],
    ["Make the uploader retry failed uploads three times", "uploader-retry"],
    ["Pneumonoultramicroscopicsilicovolcanoconiosis", "pneumonoultramicrosc"],
    ["a b c d e f g", "a-b-c-d-e-f"],
    [`${"x".repeat(19)} yz`, "x".repeat(19)],
    ["計画", "plan"],
  ])("titled %j has the id %j", (title, id) => expect(slugOf(title)).toBe(id));

  test("can be edited as a draft, or replaced", () => {
    const fresh = newPlan({ goals: [goal("New")] });
    expect(new Drive({ draft: true }).send({ type: "redraft", text: "", outline: fresh.outline }).goal.title).toBe(
      "New",
    );
    expect(ready().send({ type: "replace", plan: fresh }).plan).toMatchObject({
      edition: 2,
      goals: [{ title: "New" }],
    });
  });

  test("can be given a goal later, which keeps the order that it states", () => {
    expect([["G1"], null].map((after) => createGoal("G2", goal("B", { after }), [], 0).after)).toEqual([["G1"], []]);
  });

  test("has goals that are found in either case", () => {
    const { plan } = new Drive({ goals: apart("A", "B") });
    expect(goalOf(plan, "g2").title).toBe("B");
    expect(refusal(() => goalOrPlanning(plan, "plan"))).toBe(
      "NO_GOAL: Plan plan has no goal plan. `steadyhand status plan` lists its goals.",
    );
    expect(refusal(() => goalOrPlanning(new Drive({ goals: [] }).plan, "G1"))).toMatch(/^NO_GOAL/);
  });
});

describe("a plan's status", () => {
  const two = { goals: apart("A", "B") };
  test.each<[string, string, string, () => Drive]>([
    ["work to do", "running", "stopped", () => ready()],
    ["a pause", "paused", "paused", () => ready().send({ type: "pause" })],
    ["only a question", "needs_you", "needs_you", () => stuck()],
    ["a question and other work", "running", "stopped", () => stuck(two)],
    ["every goal waiting", "waiting", "stopped", () => wait(ready(), { G1: LATER })],
    ["one of two goals waiting", "running", "stopped", () => wait(ready(two), { G1: LATER })],
    ["a goal waiting and a branch to move", "running", "stopped", () => wait(new Drive().baseline(), { G1: LATER })],
    ["a goal in the user's harness", "waiting", "stopped", () => ready().attach()],
    ["an attending user who has a goal", "waiting", "waiting", () => ready({ ...two, attended: true }).attach()],
    ["an attending user who has none", "stopped", "stopped", () => ready({ attended: true })],
    [
      "an attending user and checks to run",
      "running",
      "stopped",
      () =>
        ready()
          .work()
          .given((_, plan) => (plan.attended = true)),
    ],
    [
      "an attending user and a question",
      "needs_you",
      "needs_you",
      () => stuck().given((_, plan) => (plan.attended = true)),
    ],
  ])("with %s is %s, and with no live worker %s", (_, driven, alone, make) => {
    const { plan } = make();
    expect([statusOf(plan, true), statusOf(plan, false)]).toEqual([driven, alone]);
  });

  test("is shown whole", () => {
    const drive = ready({ budget: { deadline: { at: 9000, asked: "9s" } } }).say("inbox");
    drive
      .turn(
        { tool: "report", status: "done", summary: "Ok.", suggestedGoals: [{ title: "More" }] },
        { tokens: 3, cost: 1 },
      )
      .save()
      .check();
    const spent = { turns: 1, durationMs: 0, tokens: 3, cost: 1 };
    expect(view(drive)).toEqual({
      ...{ actions: ["pause", "cancel"], pausedFor: null, confinement: null, progress: { done: 0, total: 1 } },
      ...{ steers: ["add", "check"], mergeable: { whole: false, through: [] } },
      ...{
        id: "plan",
        title: "Plan",
        revision: 7,
        branch: "branch",
        status: "running",
        reason: null,
        source: null,
        claimed: false,
        attended: false,
      },
      ...{
        repo: "/repo",
        repoId: "repo",
        base: "base",
        tip: "base",
        createdAt: "1970-01-01T00:00:00.000Z",
        setup: null,
        checks: ["suite"],
      },
      ...{ planning: null, assumptions: [], questions: [], notices: [], spent },
      suggestions: [{ id: "S1", from: "G1", title: "More", objective: "", criteria: [] }],
      budget: { tokens: null, cost: null, reserve: 10, until: "1970-01-01T00:00:09.000Z" },
      goals: [
        {
          ...{
            id: "G1",
            title: "One",
            objective: "",
            status: "reviewing",
            steers: ["reword", "criterion", "split", "retry"],
            takesMessages: true,
            strength: "shown",
            shown: { tests: [], count: 0, checks: ["one", "suite"], weakly: false },
            unchanged: false,
            unshownBecause: null,
            shortfall: null,
            probing: null,
            after: [],
            supersededBy: [],
            source: null,
            claimed: false,
            waiting: null,
            claim: null,
            commit: "c1",
          },
          messages: [{ id: 1, text: "Hello.", delivery: "inbox", state: "arrived", readBy: "owner" }],
          criteria: [
            {
              id: "C1",
              text: "One holds.",
              check: "one",
              status: "pass",
              strength: "shown",
              evidence: { ...evidenceOf("one", "c1"), before: "failed", tests: null },
              sourceId: null,
              judgedBy: null,
              passedOnBase: false,
            },
          ],
          counters: { turns: 1, arbitrations: 0, rounds: 0, failedChecks: 0, idleTurns: 0 },
          spent: [{ role: "owner", agent: "olly", ...spent }],
        },
      ],
    });
  });

  test("says why steadyhand paused it, who attends it, and what the planner waits for", () => {
    expect(view(ready().tell({ type: "halted", code: "GIT_FAILED", message: "No git." })).reason).toBe("No git.");
    expect(view(ready().send({ type: "pause" })).reason).toBeNull();
    expect(view(new Drive({ attended: true }))).toMatchObject({ attended: true, claimed: false });
    expect(view(wait(ready({ goals: [] }), { PLAN: SIGN_IN })).planning).toEqual({
      status: "waiting",
      waiting: { reason: "Sign in.", until: null },
      spent: [],
    });
  });

  test("lists undelivered notifications only while there are some", () => {
    const plain = view(ready());
    const held = { target: "t", kind: "k", at: "", state: "held", tries: 0, error: null, nextTry: null } as const;
    expect([withUndelivered(plain, []), withUndelivered(plain, [held])]).toEqual([
      plain,
      { ...plain, undelivered: [held] },
    ]);
  });

  test("gives each question the command that answers it, until the plan is cancelled", () => {
    const drive = wait(stuck({ goals: [...JUDGED, ...apart("B")] }), { G2: SIGN_IN }).given(
      (_, plan) => (plan.question = "What?"),
    );
    const id = expect.any(String);
    expect(questionsOf(drive.plan)).toEqual([
      { id, goal: null, kind: "stuck", text: "What?", command: 'steadyhand answer --plan plan "…"' },
      { id, goal: null, kind: "agents", text: "Sign in.", command: "steadyhand resume plan" },
      { id, goal: "G1", kind: "stuck", text: drive.question, command: 'steadyhand answer --plan plan --goal G1 "…"' },
    ]);
    expect(questionsOf(drive.send({ type: "cancel" }).plan)).toEqual([]);
    expect(
      questionsOf(
        ready({ goals: JUDGED, roles: { reviewer: [] } })
          .work()
          .check().plan,
      )[0]?.command,
    ).toBe("steadyhand answer --plan plan --goal G1 yes");
    const text = expect.stringContaining("Tried so far: no turn has ended.");
    expect(
      questionsOf(
        ready({ goals: [], limits: { turns: 1 } })
          .takeLease()
          .takeLease().plan,
      ),
    ).toEqual([{ id, goal: null, kind: "stuck", text, command: 'steadyhand answer --plan plan "…"' }]);
  });
});

describe("a goal's status", () => {
  test("is working while its files are saved, and waiting only while the plan is active", () => {
    expect(shown(ready().turn(report("done"))).status).toBe("working");
    const drive = wait(ready(), { G1: LATER });
    expect(shown(drive)).toMatchObject({
      status: "waiting",
      waiting: { reason: "Later.", until: "1970-01-01T00:00:00.005Z" },
    });
    expect(shown(drive.send({ type: "pause" }))).toMatchObject({ status: "pending", waiting: null });
  });

  test("stays done in a cancelled plan", () => {
    const { plan } = ready({ goals: apart("A", "B") })
      .finish()
      .send({ type: "cancel" });
    expect(plan.goals.map((each) => goalStatus(plan, each))).toEqual(["done", "cancelled"]);
  });

  test("shows nothing as checked in a repair that has not begun", () => {
    expect(shown(ready().finish().final(["one"]).on("G2")).criteria).toMatchObject([
      { status: "pending", evidence: null },
    ]);
  });

  test("has no evidence for a criterion that was judged, even once the plan is done", () => {
    expect(shown(ready({ goals: JUDGED }).finish().final())).toMatchObject({
      claimed: false,
      criteria: [{ status: "pass" }, { status: "pass", evidence: null }],
    });
  });

  test("names its successors, and the session that has it", () => {
    expect(shown(ready().given((goal) => (goal.step = { kind: "superseded", by: ["G2"] }))).supersededBy).toEqual([
      "G2",
    ]);
    expect(shown(ready().attach()).claim).toEqual({
      holder: expect.objectContaining({ session: "mine" }),
      checkout: "/mine",
      delegates: [],
      history: [],
    });
  });

  test("shows a criterion as passed only by evidence or a verdict on the present commit", () => {
    const drive = ready({ goals: JUDGED }).given((_, plan) => (plan.passingOnBase = ["one"]));
    const statuses = () => shown(drive).criteria.map(({ status }) => status);
    drive.work().check(["one"]);
    expect(statuses()).toEqual(["fail", "pending"]);
    drive.work();
    expect(statuses()).toEqual(["pending", "pending"]);
    drive.check([], { failedSetup: evidenceOf("setup", "c2"), evidence: [] });
    expect(statuses()).toEqual(["blocked", "pending"]);
    expect(shown(drive.finish()).criteria).toMatchObject([
      { status: "pass", judgedBy: null, passedOnBase: true },
      { status: "pass", judgedBy: "reviewer", passedOnBase: false, evidence: null },
    ]);
  });
});

describe("an imported plan", () => {
  const claim = { outcome: "claimed", command: null, commit: null, exitCode: null, said: "Fine." } as const;
  const imported = (goals = JUDGED, kind: "done" | "pending" = "done") =>
    new Drive({ goals }).send({ type: "pause" }).given((goal, plan) => {
      plan.origin = ORIGIN;
      goal.step = { kind };
      const criteria = goal.criteria.map((each) => ({
        ...each,
        sourceId: `s${each.id}`,
        status: "pass" as const,
        evidence: claim,
      }));
      goal.origin = { id: "g", status: "complete", criteria };
    });
  const checked = (drive: Drive) => drive.send({ type: "resume" }).baseline().final();

  test("is done only by its source's word, until its checks have run here", () => {
    const drive = imported([goal("One")]);
    expect(view(drive)).toMatchObject({
      status: "done",
      claimed: true,
      source: { format: "ulw-loop", path: "/from", missing: null },
    });
    expect(shown(drive)).toMatchObject({
      claimed: true,
      source: { id: "g", status: "complete" },
      criteria: [{ status: "pass", evidence: claim }],
    });
    expect(view(checked(drive))).toMatchObject({
      claimed: false,
      goals: [{ claimed: false, criteria: [{ evidence: { outcome: "exited" } }] }],
    });
  });

  test("keeps a goal claimed while a criterion has no check, or the final run fails", () => {
    expect(shown(checked(imported()))).toMatchObject({
      claimed: true,
      criteria: [{ sourceId: "sC1" }, { sourceId: "sC2", evidence: claim }],
    });
    const failing = imported([goal("One")])
      .send({ type: "resume" })
      .baseline()
      .final(["one"]);
    expect(shown(failing)).toMatchObject({ claimed: true, criteria: [{ status: "fail" }] });
  });

  test("does not show an open goal as claimed or checked, and has no source for a new criterion", () => {
    const drive = imported([goal("One")], "pending").given((goal, plan) => {
      goal.criteria.push({ id: "C2", text: "New.", check: "new" });
      plan.final = proofOf("base", ["new"]);
    });
    expect(shown(drive)).toMatchObject({
      claimed: false,
      criteria: [{ sourceId: "sC1" }, { sourceId: null, status: "pending" }],
    });
  });
});
