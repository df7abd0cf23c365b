// What the user does to a plan as a whole: its phases, its questions and its budget.

import { describe, expect, test } from "vitest";
import { isPlainYes } from "../../../src/core/goal/questions.ts";
import { describeBudget, overBudget, totalOf } from "../../../src/core/plan/budget.ts";
import { isFinished } from "../../../src/core/plan/find-goals.ts";
import { DEFAULT_BUDGET } from "../../../src/core/plan/settings.ts";
import { questionsOf } from "../../../src/core/views/status.ts";
import { Drive, guarded, REVISE, ready, report, review, stuck } from "../plan-driver.ts";
import { apart, goal, refusal } from "../plans.ts";

const [ACCEPT, PAUSE, RESUME, CANCEL] = [
  { type: "accept" },
  { type: "pause" },
  { type: "resume" },
  { type: "cancel" },
] as const;
const toJudge = () =>
  ready({ roles: { reviewer: [] } })
    .work()
    .check([], { guarded: guarded("t") });
const signIn = (...agents: string[]) => ({ kind: "user" as const, agents, text: `Sign in ${agents}.` });

describe("phases", () => {
  test("a draft is accepted once, with a budget if one is given", () => {
    const drive = new Drive({ draft: true }).send({ type: "accept", budget: { tokens: 5 } });
    expect([drive.log[0], drive.plan.phase, drive.plan.budget.tokens]).toEqual([
      "plan.accepted: The draft was accepted.",
      { kind: "active" },
      5,
    ]);
    expect(refusal(() => drive.send(ACCEPT))).toBe(
      "WRONG_STATE: Plan plan is not a draft. `steadyhand resume plan` drives it.",
    );
  });

  test.each([
    [PAUSE, "plan.paused: Paused.", { kind: "paused", cause: null }],
    [CANCEL, "plan.cancelled: Cancelled. What has landed stays on the branch.", { kind: "cancelled", at: 1000 }],
  ])("%j is recorded once", (command, line, phase) => {
    const drive = ready().send(command);
    expect([drive.log, drive.plan.phase]).toEqual([[line], phase]);
    expect(drive.send(command).log).toEqual([]);
  });

  test("resume wakes only a paused plan, and hands an attended one over", () => {
    const drive = ready().send(PAUSE).send(RESUME);
    expect([drive.log, drive.plan.phase]).toEqual([["plan.resumed: Resumed."], { kind: "active" }]);
    expect(drive.send(RESUME).log).toEqual([]);
    expect(drive.send(CANCEL).send({ type: "resume", budget: { tokens: 5 } }).log).toEqual([]);
    for (const type of ["resume", "handOver"] as const)
      expect(ready({ attended: true }).send({ type }).kinds).toEqual(["plan.handed_over"]);
  });

  test("a refusal names the phase and the way on", () => {
    expect(refusal(() => new Drive({ draft: true }).send(PAUSE))).toBe(
      "WRONG_STATE: Plan plan is a draft, so it cannot be paused. `steadyhand accept plan` starts it.",
    );
    const fix = "`steadyhand run` makes a new one.";
    expect(refusal(() => ready().finish().final().send(CANCEL))).toBe(
      `WRONG_STATE: Plan plan is done, so it cannot be cancelled. ${fix}`,
    );
    expect(refusal(() => stuck().send(CANCEL).answer("Go."))).toBe(
      `WRONG_STATE: Plan plan is cancelled, so it cannot be answered. ${fix}`,
    );
  });

  test("only a plan that is done or cancelled is finished, which is when `clean` may take its files", () => {
    const drives = [ready(), ready().send(PAUSE), ready().finish().final(), ready().send(CANCEL)];
    expect(drives.map(({ plan }) => isFinished(plan))).toEqual([false, false, true, true]);
  });

  test("a fault pauses an active plan with its cause, and no other", () => {
    const halted = { type: "halted", code: "GIT_FAILED", message: "No git." } as const;
    const drive = ready().tell(halted);
    expect(drive.entries).toEqual([{ kind: "plan.halted", goal: null, text: "No git.", data: { code: "GIT_FAILED" } }]);
    expect(drive.send(RESUME).plan.phase.kind).toBe("active");
    expect(drive.send(CANCEL).tell(halted).plan.phase.kind).toBe("cancelled");
  });
});

describe("answers", () => {
  test("an answer becomes guidance, and gives a fresh allowance", () => {
    const drive = stuck()
      .given((goal) => (goal.approval = { commit: "c1", by: "user", accepted: [] }))
      .answer("yes", "g1");
    expect(drive.entries).toEqual([
      { kind: "question.answered", goal: "G1", text: "You answered: yes", data: { answer: "yes" } },
    ]);
    expect(drive.goal).toMatchObject({
      step: { kind: "working" },
      guidance: [{ from: "user", text: "yes" }],
      counters: { turns: 0 },
      approval: { by: "user" },
    });
  });

  test("work is accepted by a plain yes or the flag, and anything else goes to the owner", () => {
    expect(toJudge().answer("Ship it.", null, true).step).toBe("done");
    const drive = toJudge()
      .given((goal) => (goal.approval = { commit: "c1", by: "arbiter", accepted: [] }))
      .answer("Yes, but rename it.");
    expect([drive.step, drive.goal.approval]).toEqual(["working", null]);
    expect(refusal(() => stuck().answer("Go.", null, true))).toBe(
      "BAD_USAGE: G1 asks what to do, not for acceptance. Answer without --accept.",
    );
  });

  test("an answer needs one question", () => {
    const end = "has no open question. See `steadyhand status plan`.";
    expect(refusal(() => ready().answer("Go."))).toBe(`NO_QUESTION: Plan plan ${end}`);
    expect(refusal(() => ready().answer("Go.", "G1"))).toBe(`NO_QUESTION: G1 ${end}`);
    expect(refusal(() => new Drive({ draft: true }).answer("Yes."))).toBe(
      "NO_QUESTION: Plan plan has no open question. `steadyhand accept plan` starts the draft.",
    );
    const both = stuck({ goals: apart("A", "B", "C") })
      .on("G2")
      .turn(report("blocked"))
      .save();
    expect(refusal(() => both.answer("Go."))).toBe(
      "BAD_USAGE: G1, G2 each have a question. Say which you answer, as in `--goal G1`.",
    );
  });

  test.each([null, "G2"])("an answer about agents (to %s) ends every wait for the user", (id) => {
    const later = { kind: "time", until: 5, text: "Later." } as const;
    const drive = ready({ goals: apart("A", "B", "C", "D") }).tell({
      type: "waiting",
      waits: { G1: signIn("a"), G2: signIn("a", "b"), G3: later },
    });
    expect(drive.answer("Done.", id).entries).toEqual([
      {
        kind: "question.answered",
        goal: null,
        text: "You answered: Done.",
        data: { answer: "Done.", agents: ["a", "b"] },
      },
    ]);
    expect(drive.plan.goals.map(({ wait }) => wait)).toEqual([null, null, later, null]);
  });

  test("a goal's own question is answered before one about agents", () => {
    const drive = stuck({ goals: apart("A", "B") })
      .tell({ type: "waiting", waits: { G2: signIn("a") } })
      .answer("Go.");
    expect([drive.step, drive.on("G2").goal.wait]).toEqual(["working", signIn("a")]);
  });

  test.each([
    "y",
    "YES!",
    "ok",
    "okay",
    "accept",
    "Accepted.",
    "approve",
    "approved",
    "LGTM",
    "Looks good to me, thanks",
    "look fine",
    "I accept the change",
    "accept all those changes",
    "ok path paths",
  ])("%j is a plain yes", (answer) => expect(isPlainYes(answer)).toBe(true));

  test.each([
    "",
    "no",
    "thanks",
    "yes?",
    "not ok",
    "is this ok",
    "ok, changes please",
    "ok, please change that",
    "yes but",
    "yesterday",
    "today",
    "yes item",
    "yes admit",
    "yes 2",
    "ok 不",
  ])("%j is not a plain yes", (answer) => expect(isPlainYes(answer)).toBe(false));
});

describe("the budget", () => {
  const more = (flag: string) =>
    `\`steadyhand resume plan ${flag}\` gives it more, and \`--no-budget\` lifts every limit.`;
  const deadline = { at: 2000, asked: "until 07:30" };

  test.each([
    [{ tokens: 2000 }, `The plan has used 2,000 tokens, and its budget is 2,000. ${more("--max-tokens 4000")}`],
    [{ cost: 1.2 }, `The plan has cost $1.20, and its budget is $1.20. ${more("--max-cost 3")}`],
  ])("at %j the plan pauses before its next turn, until it is given more", (budget, message) => {
    const usage = { tokens: 1000, cost: 0.6 };
    const drive = ready({ budget }).work(usage).check(["one"]).work(usage);
    expect(drive.plan.phase.kind).toBe("active");
    expect(drive.check().log[1]).toBe(`budget.reached: ${message}`);
    expect(drive.plan.phase).toEqual({ kind: "paused", cause: { code: null, message } });
    expect(drive.send(RESUME).log).toEqual([]);
    expect(drive.send({ type: "resume", budget: { tokens: 9000, cost: 9 } }).kinds).toEqual([
      "budget.set",
      "plan.resumed",
    ]);
  });

  test("a plan that the user paused says so when it is resumed over its budget", () => {
    expect(ready({ budget: { deadline } }).send(PAUSE).at(2000).send(RESUME).kinds).toEqual([
      "plan.resumed",
      "budget.reached",
    ]);
  });

  test("the last goal may land over the budget, but no other starts", () => {
    const spend = (drive: Drive) => drive.work().check().turn(review("approve"), { tokens: 9, cost: null });
    expect(spend(ready({ budget: { tokens: 1 } })).final().plan.phase.kind).toBe("done");
    expect(spend(ready({ budget: { tokens: 1 }, goals: [goal("A"), goal("B")] })).plan.phase.kind).toBe("paused");
    const drive = ready({ budget: { tokens: 1 }, goals: apart("A", "B") }).turn(report("done"), {
      tokens: 9,
      cost: null,
    });
    expect(drive.plan.phase.kind).toBe("paused");
    const checking = ready({ goals: apart("A", "B") })
      .work({ tokens: 9, cost: null })
      .send({ type: "resume", budget: { tokens: 1 } });
    expect(checking.kinds).toEqual(["budget.set", "budget.reached"]);
  });

  test("spending that is unknown is not over a limit", () => {
    expect(
      ready({ budget: { tokens: 0, cost: 0 } })
        .work()
        .check()
        .turn(REVISE).plan.phase.kind,
    ).toBe("active");
  });

  test("time stops all work but keeping what is done", () => {
    const drive = ready({ budget: { deadline } }).work();
    expect(drive.at(1999).tell({ type: "ticked" }).log).toEqual([]);
    expect(drive.at(2000).tell({ type: "ticked" }).log).toEqual([
      `budget.reached: The plan's time budget is used up (until 07:30). ${more("--max-time 1h")}`,
    ]);
    expect(overBudget(new Drive({ budget: { deadline } }).baseline().turn(report("done")).plan, 2000)).toBeNull();
  });

  test("a new budget is recorded in words", () => {
    const budget = { tokens: 1000, cost: 2, deadline, reserve: 0 };
    const text =
      "Budget: 1,000 tokens, $2.00, until 07:30. Reserve: none, so a login's whole weekly window may be used.";
    expect(ready().send({ type: "resume", budget }).entries).toEqual([
      { kind: "budget.set", goal: null, text, data: budget },
    ]);
    expect(describeBudget(DEFAULT_BUDGET)).toBe(
      "Budget: none. Reserve: no turn starts on a login with under 10% of its weekly window left.",
    );
  });

  test("totals add what is known", () => {
    const row = { turns: 1, durationMs: 5, tokens: null, cost: null };
    expect(totalOf([row, { ...row, tokens: 3 }])).toEqual({
      turns: 2,
      durationMs: 10,
      tokens: 3,
      cost: null,
      atLeast: ["tokens"],
    });
    expect(totalOf([])).toEqual({ turns: 0, durationMs: 0, tokens: null, cost: null });
  });
});

describe("what the user saw", () => {
  test("an answer is taken only for the question that it names, even where the next has the same words", () => {
    const drive = stuck();
    const answerFor = (questionId, goal = null) => ({ type: "answer", goal, text: "So.", accept: false, questionId });
    const [first] = questionsOf(drive.plan);
    expect(refusal(() => drive.send(answerFor(first.id, "G9")))).toContain("NO_QUESTION");
    drive.given((goal) => goal.attempt++);
    const [second] = questionsOf(drive.plan);
    expect(second.text).toBe(first.text);
    expect(refusal(() => drive.send(answerFor(first.id)))).toContain("NO_QUESTION");
    expect(questionsOf(drive.send(answerFor(second.id)).plan)).toEqual([]);
  });

  test("a change of budget leaves a paused plan paused, and is refused for a draft", () => {
    const change = { type: "budget", budget: { cost: 2 } };
    expect(ready().send(PAUSE).send(change).plan).toMatchObject({ phase: { kind: "paused" }, budget: { cost: 2 } });
    expect(refusal(() => new Drive({ draft: true }).send(change))).toContain("WRONG_STATE");
  });
});
