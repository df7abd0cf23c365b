// What a user who is away hears of an issue or a pull request, and of a plan's notices.

import { expect, test } from "vitest";
import { newsOfItem, newsOfPlan } from "../../../src/notify/rules/notifications.ts";
import { done, ISSUE, PULL } from "../../core/items/item-driver.ts";
import { ready } from "../../core/plan-driver.ts";

const item = (kind, more = {}) => ({ issue: ISSUE, pull: null, phase: { kind }, problem: null, ...more });
const told = ({ raised }) => raised.map(({ notification }) => notification);

test("an issue that is not taken is told with why, though it has no plan", () => {
  expect(told(newsOfItem(undefined, item("refused", { phase: { kind: "refused", why: "No." } }), null, 0))).toEqual([
    {
      kind: "pull_request",
      plan: null,
      goal: null,
      title: "Bug was not taken",
      text: "No.\n\n/issues/7",
      command: null,
      url: "/issues/7",
    },
  ]);
});

test("each turn of a pull request is told once, and takes back the one before", () => {
  const { plan } = ready();
  const states = [
    item("open"),
    item("open", { pull: PULL }),
    item("open", { pull: PULL, problem: "Down." }),
    item("stopped", { pull: PULL, phase: { kind: "stopped", why: "Closed." } }),
    ...["closed", "merged", "cancelled"].map((kind) => item(kind, { pull: PULL })),
  ];
  const news = states.map((after, index) => newsOfItem(states[index - 1], after, plan, 0));
  expect(
    news.map((one) => [
      told(one)
        .map(({ title }) => title)
        .join(),
      one.settled.length,
    ]),
  ).toEqual([
    ["", 0],
    ["Plan has a pull request", 0],
    ["Plan is held up", 0],
    ["Plan has stopped", 2],
    ["Plan was closed without a merge", 1],
    ["Plan is merged", 1],
    ["", 1],
  ]);
  expect(told(news[1])).toMatchObject([{ plan: "plan", command: "steadyhand status plan", url: "/pulls/8" }]);
});

test("a plan that is done with notices says to read them", () => {
  const { plan } = done().given((_, plan) => plan.flaky.push({ goal: null, command: "suite" }));
  expect(told(newsOfPlan(ready().plan, plan, 0))[0].text).toContain("Read its 1 notice before you merge.");
});
