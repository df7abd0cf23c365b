// What a work item does next, and what it makes of the forge's news.

import { expect, test } from "vitest";
import { decideItem } from "../../src/core/items/decide.ts";
import { copiesAmong, nextOfItem } from "../../src/core/items/next.ts";
import { createItem } from "../../src/core/items/state.ts";
import { withMark } from "../../src/core/items/tracker.ts";
import { forgeFailure } from "../../src/delivery/forges/forge.ts";
import { lookAtCi, lookAtTalk } from "../../src/delivery/items/look.ts";
import { hostOfPlan } from "../../src/worker/host.ts";
import { ready, stuck } from "../core/plan-driver.ts";
import { goal } from "../core/plans.ts";

const HOUR = 3_600_000;
const WORK = { title: "More", objective: "Do it.", criterion: "It is done." };
const done = () =>
  ready({ goals: [goal("One")] })
    .finish()
    .publish()
    .final();

/** An item whose pull request has the plan's tip, and the commits that its worker makes to it. */
function held(plan, fields = {}, forge = {}, now = 0) {
  const item = {
    ...createItem({ id: "item", repoId: "repo", remote: "origin", plan: plan.id, base: "main" }, 0),
    head: { remote: "origin", branch: "work" },
    pushed: { commit: plan.tip, edition: plan.edition, at: 0 },
    pull: { number: 2, url: "pull 2" },
    branches: { head: plan.tip, base: plan.base, conflicting: null },
    lease: { holder: "w", epoch: 1 },
    ...fields,
  };
  const one = {
    forge,
    state: { item, plan, now },
    commands: [],
    commit(result) {
      const { item, commands } = decideItem(one.state, { ...result, epoch: 1 }, now);
      Object.assign(one, { commands, state: { ...one.state, item } });
      return one;
    },
    owed: () => nextOfItem(one.state).map(({ kind }) => kind),
  };
  return one;
}

const talk = (state, remarks = [], asked = {}) => ({
  type: "sawTalk",
  pull: { state, base: "main" },
  stop: null,
  remarks,
  asked,
});
const remark = (id, body, more = {}) => ({
  kind: "comment",
  id,
  body,
  author: { login: "mate" },
  access: true,
  on: "pull",
  thread: null,
  createdAt: 9,
  ...more,
});

test("a commit of the user's that merge --pr pushed is taken in, and not pushed over", () => {
  const { plan } = done();
  const [pushed, branches] = [
    { commit: "theirs", edition: plan.edition, at: 0 },
    { head: "theirs", base: plan.base },
  ];
  expect(nextOfItem(held(plan, { pushed, branches }).state)).toMatchObject([
    { kind: "sync", commit: "theirs", isOwn: true },
  ]);
});

test("a merge names the work that it came too early for", () => {
  const drive = done();
  const { pushed } = held(drive.plan).state.item;
  const noticesAt = (requests = []) => held(drive.plan, { pushed, requests }).commit(talk("merged")).state.item.notices;
  expect(noticesAt()).toEqual([]);
  expect(noticesAt([{ goal: null, place: "pull" }])).toEqual(["It was merged without the work for 1 comment."]);
  drive.send({ type: "followUp", work: WORK, question: null, by: "user" });
  expect(noticesAt()).toEqual(["It was merged without G2."]);
  drive.on("G2").finish().publish().final();
  expect([drive.plan.phase.kind, noticesAt()]).toEqual(["done", ["It was merged without G2."]]);
});

test("a command for a bot answers no question", () => {
  const { plan } = stuck();
  const [{ key }] = nextOfItem(held(plan).state);
  const answersTo = (body) =>
    held(plan)
      .commit(talk("open", [remark(1, body)], { [key]: 5 }))
      .commands.filter(({ type }) => type === "answer");
  expect([answersTo("/retest"), answersTo("Use blue")]).toMatchObject([[], [{ text: "Use blue" }]]);
});

test.each([
  ["green", 0, true],
  ["red", 0, false],
  ["pending", 0, false],
  ["pending", HOUR, true],
])("a red job that is %s on the base, %i ms after the push, is chased: %s", async (there, now, isChased) => {
  const { plan } = done();
  const one = held(
    plan,
    {},
    { jobs: async (commit) => [{ name: "ci", state: commit === plan.tip ? "red" : there }] },
    now,
  );
  await lookAtCi(one);
  expect(one.owed().includes("chase")).toBe(isChased);
});

test("an issue that was deleted or moved stops the work, and a repository that cannot be seen does not", async () => {
  const missing = () => Promise.reject(forgeFailure("GET", 404, "Not Found"));
  const phaseWith = async (issue, defaultBranch, state = "open") => {
    const one = held(done().plan, { issue: { number: 1 } }, { issue, defaultBranch, pull: async () => ({ state }) });
    await lookAtTalk(one);
    return one.state.item.phase;
  };
  const [main, gone] = [async () => "main", { kind: "stopped", why: "The issue is gone." }];
  expect(await phaseWith(missing, main)).toMatchObject(gone);
  expect(await phaseWith(async () => ({ number: 40, isOpen: true }), main)).toMatchObject(gone);
  expect(await phaseWith(missing, main, "merged")).toMatchObject({ kind: "merged" });
  await expect(phaseWith(missing, missing)).rejects.toThrow("404");
});

test("only a later comment of ours that repeats an earlier one is a copy", () => {
  const ours = [
    remark(3, withMark(["progress"], "Later words")),
    remark(1, withMark(["progress"], "First words")),
    remark(4, withMark(["reply:G2:pull"], "Done")),
    remark(5, withMark(["reply:G2:pull"], "Done, and a person added this")),
    remark(6, withMark(["reply:G3:pull"], "Done")),
    remark(7, withMark(["reply:G2:pull"], "Done")),
  ];
  expect(copiesAmong(ours).map(({ id }) => id)).toEqual([3, 7]);
});

test("once its pull request calls for work, a plan's agents get no forge's token, whoever drives it", () => {
  const drive = done();
  const envOf = () => hostOfPlan({ env: { GH_TOKEN: "dummy-0123456789" }, confine: { mode: "off" } }, drive.plan).env;
  expect(envOf()).toHaveProperty("GH_TOKEN");
  drive.send({ type: "followUp", work: WORK, question: null, by: "user" });
  expect(envOf()).toEqual({});
});
