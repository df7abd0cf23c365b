// Which changes a user who is away hears of, and what is said of those that have not arrived.

import { describe, expect, test } from "vitest";
import { applySignal, UNTRIED } from "../../../src/core/capacity/login.ts";
import type { Phase, Wait } from "../../../src/core/plan/state.ts";
import { DAY, MINUTE } from "../../../src/core/time.ts";
import type { UndeliveredView } from "../../../src/core/views/status.ts";
import { isToldOnce, type News, newsOfLogin, newsOfPlan } from "../../../src/notify/rules/notifications.ts";
import { KEPT_MS, nextTry } from "../../../src/notify/rules/retries.ts";
import { describeUndelivered } from "../../../src/notify/rules/undelivered.ts";
import { quietHours } from "../../../src/system/quiet-hours.ts";
import { apart } from "../../core/plans.ts";
import { NOW, SamplePlan, stuck, WORKING } from "../../core/sample-plan.ts";

const NOTHING = { raised: [], settled: [] };
const two = (): SamplePlan =>
  new SamplePlan({ goals: apart("One", "Two") }).set({ branch: { name: "branch", at: "base" } });
const news = (before: SamplePlan, after: SamplePlan): News => newsOfPlan(before.plan, after.plan, NOW);
const told = ({ raised }: News) => raised.map(({ notification }) => notification);
const topics = ({ raised }: News): string[] => raised.map(({ topic }) => topic);

describe("a question", () => {
  const asking = (text = "Stuck."): SamplePlan => two().put("G1", { step: stuck(WORKING, text) });

  test("is told with the command that answers it, and taken back once answered", () => {
    const asked = news(two(), asking());
    const command = 'steadyhand answer --plan plan --goal G1 "…"';
    expect(told(asked)).toEqual([
      { kind: "question", plan: "plan", goal: "G1", title: "Plan needs you", text: "Stuck.", command },
    ]);
    expect(news(asking(), two())).toEqual({ raised: [], settled: topics(asked) });
  });

  test("is no news if it stood already, or came with the plan", () => {
    expect(news(asking(), asking())).toEqual(NOTHING);
    expect(newsOfPlan(undefined, asking().plan, NOW)).toEqual(NOTHING);
    expect(told(news(asking(), asking("Other.").put("G1", { attempt: 9 })))).toMatchObject([{ text: "Other." }]);
    expect(news(asking(), asking("In other words."))).toEqual(NOTHING);
  });
});

describe("a phase", () => {
  const at = (phase: Phase): SamplePlan => two().set({ phase, title: "Ship v1.2." });
  const paused = (message: string, code: "STORE_FULL" | null = null): SamplePlan =>
    at({ kind: "paused", cause: { code, message } });

  test("done is told with the branch and the goals", () => {
    expect(told(news(two(), at({ kind: "done", at: 1 })))).toEqual([
      {
        kind: "done",
        plan: "plan",
        goal: null,
        title: "Ship v1.2 is done",
        text: "Its work is on branch.\n\n- G1 One\n- G2 Two",
        command: "steadyhand report plan",
      },
    ]);
  });

  test("paused is told for each cause", () => {
    expect(told(news(paused("No disk.", "STORE_FULL"), paused("No budget.")))).toMatchObject([
      { kind: "paused", title: "Ship v1.2 has paused", text: "No budget.", command: "steadyhand status plan" },
    ]);
  });

  test.each<Phase>([{ kind: "paused", cause: null }, { kind: "cancelled", at: 1 }, { kind: "draft" }])(
    "that the user chose is no news: $kind",
    (phase) => {
      expect(news(two(), at(phase))).toEqual(NOTHING);
    },
  );

  test("draft is told once the planner has finished it", () => {
    const draft = new SamplePlan({ goals: [] }).set({ phase: { kind: "draft" }, goals: two().plan.goals });
    expect(news(two(), draft)).toEqual(NOTHING);
    expect(told(news(two(), draft.put("PLAN", { step: { kind: "done" } })))).toMatchObject([
      {
        kind: "draft",
        title: "Plan is ready to accept",
        text: "The planner proposes 2 goals:\n\n- G1 One\n- G2 Two",
        command: "steadyhand accept plan",
      },
    ]);
  });
});

describe("a wait", () => {
  const wait = (minutes: number): Wait => ({ kind: "time", until: NOW + minutes * MINUTE, text: `For ${minutes}.` });
  const waiting = (minutes: number): SamplePlan =>
    two()
      .put("G1", { wait: wait(60) })
      .put("G2", { wait: wait(minutes) });

  test("is told if the whole plan stands still for a quarter of an hour", () => {
    const [notification] = told(news(two(), waiting(15)));
    expect(notification).toMatchObject({ kind: "wait", title: "Plan is waiting", text: "For 15." });
    expect(notification).toMatchObject({ until: NOW + 15 * MINUTE, command: "steadyhand status plan" });
    expect(news(two(), waiting(14.99))).toEqual(NOTHING);
    expect(news(two(), waiting(15).put("G1", { wait: null }))).toEqual(NOTHING);
  });

  test("for a worker is told at once, and again only after one has held the plan", () => {
    const unserved = (): SamplePlan => waiting(1).put("G2", { wait: { kind: "worker", text: "No worker." } });
    expect(told(news(two(), unserved()))).toMatchObject([
      { kind: "wait", title: "Plan is waiting", text: "No worker.", command: "steadyhand status plan" },
    ]);
    expect(news(unserved(), unserved())).toEqual(NOTHING);
    expect(told(news(unserved(), unserved().set({ epoch: 1 })))).toHaveLength(1);
  });

  test("for a time is told beside the question of a goal that waits for the user", () => {
    const sample = waiting(15).put("G1", { wait: { kind: "user", agents: ["olly"], text: "Signed out." } });
    expect(told(news(two(), sample))).toMatchObject([{ text: "Signed out." }, { text: "For 15." }]);
  });

  test("is told when it grows long, and again only after some work", () => {
    expect(told(news(waiting(1), waiting(20)))).toHaveLength(1);
    expect(news(waiting(20), waiting(30))).toEqual(NOTHING);
    const worked = waiting(30).put("G1", { counters: { ...two().goal().counters, turns: 1 } });
    expect(topics(news(waiting(20), worked))).toEqual(['["wait",1,0,1]']);
    const all = told(news(two(), waiting(20).set({ question: "Well?" })));
    expect(all.filter(isToldOnce)).toMatchObject([{ kind: "wait" }]);
  });
});

test("a login that is signed out is told once for each state of its files", () => {
  const out = (stamp: string) => applySignal(UNTRIED, { kind: "signed_out", stamp, startedAt: 0, luck: 0 }, 0);
  expect(told(newsOfLogin("work", out("old"), out("new"), NOW))).toEqual([
    {
      kind: "login",
      plan: null,
      goal: null,
      title: "A login has expired",
      text: "The login work is signed out, and no turn starts on it.",
      command: "steadyhand agents",
      login: { id: "work", stamp: "new" },
    },
  ]);
  expect(newsOfLogin("work", out("old"), out("old"), NOW)).toEqual(NOTHING);
  expect(newsOfLogin("work", out("old"), UNTRIED, NOW)).toEqual({ raised: [], settled: ['["login","old"]'] });
});

test("what has not arrived is counted for each target and state, with a fix where something is wrong", () => {
  const one = (target: string, state: UndeliveredView["state"]) =>
    ({ target, state, error: "HTTP 500", nextTry: new Date(NOW).toISOString() }) as UndeliveredView;
  const all = [one("a", "waiting"), one("a", "held"), one("a", "failing"), one("b", "failing"), one("b", "given_up")];
  const fix = "Mend the target; `steadyhand notify test` then sends what it is owed.";
  expect(describeUndelivered([...all, one("a", "failing")], (at) => `${at} ms`)).toEqual([
    { message: "1 notification for a: not sent yet.", fix: null },
    { message: "1 notification for a: held by quiet hours until 5000 ms.", fix: null },
    { message: "2 notifications for a could not be delivered: HTTP 500.", fix },
    { message: "1 notification for b could not be delivered: HTTP 500.", fix },
    { message: "1 notification for b could not be delivered, and the tries have ended: HTTP 500.", fix },
  ]);
});

test("tries end at the fourth refusal, or at the twelfth failure once a day has passed", () => {
  const givenUp = (tries: number, age: number, refused = false) =>
    nextTry(DAY, tries, { error: "", refused }, DAY + age) === null;
  expect([givenUp(3, 0, true), givenUp(4, 0, true)]).toEqual([false, true]);
  expect([givenUp(11, DAY), givenUp(12, DAY - 1), givenUp(12, DAY)]).toEqual([false, false, true]);
  expect(KEPT_MS / DAY).toBe(14);
});

test("quiet hours within one day hold from their first minute to their last", () => {
  const heldUntil = quietHours("01:00-02:00", "UTC");
  expect([59, 60, 119, 120].map((minute) => heldUntil(minute * MINUTE))).toEqual([null, 7_200_000, 7_200_000, null]);
});

test("quiet hours whose end the clocks skip are over at the change, whichever minute it is now", () => {
  const heldUntil = quietHours("22:00-02:30", "Europe/Prague");
  expect(heldUntil(Date.parse("2027-03-27T22:07Z"))).toBe(Date.parse("2027-03-28T01:00Z"));
});
