// A queue with two workers that die and freeze, on a forge that loses writes, while people do anything at any time.

import assert from "node:assert/strict";
import { nextOfItem } from "../../../src/core/items/next.ts";
import { hasWork } from "../../../src/core/plan/next.ts";
import { DEFAULT_BUDGET } from "../../../src/core/plan/settings.ts";
import { MINUTE } from "../../../src/core/time.ts";
import { openQuestions } from "../../../src/core/views/status.ts";
import { keepWorkers, strikeOften } from "../model/faults.ts";
import { LABEL, Tracker } from "../model/forge.ts";
import { POLL_MS, startItemWorker } from "../model/item-worker.ts";
import { itemsOracle, UNTRUSTED } from "../oracles/items.ts";
import { Process } from "../process.ts";
import type { Script, World } from "../world.ts";

export const pace = { effect: 2000, look: 4000, lease: 12_000 };

const MOST_STEPS = 200_000;
const MOST_ROUNDS = 60;

export async function run(world: World): Promise<void> {
  const { random } = world;
  const tracker = new Tracker(world);
  world.oracles.push(itemsOracle(world, tracker));
  world.mischief = random.pick([0, 0.05, 0.3]);
  for (const by of random.times(1, 3, () => random.pick(["mate", "stranger"]))) {
    label(tracker, tracker.open(by, world.name("Report ")).number, random.chance(0.9) ? "mate" : "stranger");
  }
  if (random.chance(0.3)) edit(tracker, 1);
  world.spawn(null, keepWorkers(world, 2));
  world.spawn(null, keepItemWorkers(world, tracker));
  world.spawn(null, strikeOften(world, random.int(0, 3)));
  const people = { left: random.int(5, 25) };
  world.spawn(null, act(world, tracker, people));
  await world.runUntil("people are done", () => people.left === 0, MOST_STEPS);

  world.faults = false;
  world.mischief = 0;
  for (const worker of world.workers) worker.doom = null;
  world.note("faults stop");
  await settle(world, tracker);
  for (const oracle of world.oracles) await oracle.end?.();
}

async function* keepItemWorkers(world: World, tracker: Tracker): Script {
  const workers: Process[] = [];
  for (; ; yield world.pace.look) {
    for (const index of [0, 1]) if (workers[index]?.dead !== false) workers[index] = startItemWorker(world, tracker);
  }
}

function label(tracker: Tracker, number: number, by: string): void {
  // Whoever labels an issue vouches for it as it reads then.
  const { body } = tracker.at(number);
  tracker.change(number, { labels: [LABEL], body: by === "mate" ? body.replace(UNTRUSTED, "vouched") : body });
  tracker.record(number, by, "labelled");
}

function edit(tracker: Tracker, number: number): void {
  if (tracker.at(number).author.login !== "stranger") return;
  tracker.change(number, { body: `${tracker.world.name("Edit ")} ${UNTRUSTED}`, editedAt: tracker.now });
}

async function* act(world: World, tracker: Tracker, people: { left: number }): Script {
  const { random, repo } = world;
  const commitTo = (branch: string): void => {
    const parent = tracker.branches.get(branch);
    const shared = random.chance(0.7) && { shared: world.name("mate's ") };
    tracker.branches.set(
      branch,
      repo.commit({ parent, tree: { ...repo.tree(parent), [world.name("by hand ")]: "good", ...shared } }),
    );
  };
  for (; people.left > 0; people.left--) {
    yield random.int(1, random.pick([2000, 4 * POLL_MS]));
    const issue = random.pick(tracker.issues.filter(({ isPull }) => !isPull));
    const { number, pull } = random.pick(tracker.issues.filter((one) => one.pull?.state === "open")) ?? issue;
    const onPull = pull ? { line: 6, ci: 8, push: 4, merge: 1, reject: 0.5 } : {};
    const what = random.weighted({
      request: 6,
      noise: 4,
      main: 4,
      edit: 2,
      relabel: 3,
      close: 1,
      answer: 4,
      ...onPull,
    });
    world.note(`someone: ${what}`, `${issue.number} ${number}`);
    if (what === "request") tracker.remark(number, random.pick(["mate", "me"]), `${world.name("Request ")}.`);
    if (what === "line") tracker.remark(number, "mate", `${world.name("Request ")}.`, random.pick(["a", "b"]));
    if (what === "answer") tracker.remark(number, "mate", "yes");
    if (what === "noise") {
      const body = random.pick([UNTRUSTED, `<!-- steadyhand progress -->\n${UNTRUSTED}`]);
      tracker.remark(random.pick([number, issue.number]), random.pick(["stranger", "bot"]), body);
    }
    if (what === "main") commitTo("main");
    if (what === "push") commitTo(pull.branch);
    if (what === "ci") {
      for (const commit of [pull.branch, ...random.some(["main"], 0.2)].map((branch) => tracker.branches.get(branch))) {
        const others = (tracker.jobs.get(commit) ?? []).filter(({ name }) => name !== "ci");
        tracker.jobs.set(commit, [...others, { name: "ci", state: "red", url: null, summary: "" }]);
      }
    }
    if (what === "edit") edit(tracker, issue.number);
    if (what === "relabel" && issue.labels.length === 0)
      label(tracker, issue.number, random.pick(["mate", "mate", "stranger"]));
    else if (what === "relabel") tracker.change(issue.number, { labels: [] });
    if (what === "close" && !issue.isOpen) tracker.record(issue.number, random.pick(["mate", "stranger"]), "reopened");
    if (what === "close") tracker.change(issue.number, { isOpen: !issue.isOpen });
    if (what === "merge" || what === "reject")
      tracker.change(number).pull.state = what === "merge" ? "merged" : "closed";
  }
}

/** A maintainer answers each question on the forge, until a quiet spell brings no write and no change to any plan. */
async function settle(world: World, tracker: Tracker): Promise<void> {
  const user = new Process(world);
  const standing = (): string => `${tracker.writes} ${[...world.plans.values()].map(({ revision }) => revision)}`;
  for (let rounds = 0; ; rounds++) {
    assert(rounds < MOST_ROUNDS, `The queue has not come to rest after ${MOST_ROUNDS} rounds of answers.`);
    const [before, end] = [standing(), world.now + MINUTE];
    await world.runUntil("a minute is over", () => world.now >= end, MOST_STEPS);
    let isBusy = standing() !== before;
    for (const { id } of await user.store.items.list({ unsettled: true })) {
      const state = await user.store.items.read(id);
      const { item, plan } = state;
      isBusy ||= nextOfItem(state).length > 0 || item.problem !== null || (plan !== null && hasWork(plan));
      if (item.phase.kind !== "open" || plan.phase.kind === "done") continue;
      isBusy = true;
      if (plan.phase.kind === "paused") await user.send(plan.id, { type: "resume", budget: DEFAULT_BUDGET });
      const [question] = openQuestions(plan);
      if (question)
        tracker.remark((item.pull ?? item.issue).number, "mate", question.kind === "accept" ? "yes" : "Go on.");
    }
    if (!isBusy) return;
  }
}
