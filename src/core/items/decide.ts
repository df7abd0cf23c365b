// The one way a work item changes: a command goes in, and the new item comes out with the commands for its plan.

import { produce } from "immer";
import { Failure } from "../errors.ts";
import { staleResult } from "../plan/change.ts";
import type { FollowUp } from "../plan/commands.ts";
import { goalIdAt } from "../plan/outline.ts";
import type { Plan } from "../plan/state.ts";
import { count, listOf, paragraphs, shortCommit } from "../words.ts";
import { goalForFailures, goalForRequests } from "./brief.ts";
import { addNotice, type ItemChange, type ItemCommand, type ItemDecision, type ItemResult, tell } from "./commands.ts";
import { nextOfItem, replyKey } from "./next.ts";
import { hasEnded, type ItemState, isAbandoned } from "./state.ts";
import { applyTalk } from "./talk.ts";

/** Pure. A refusal is a thrown `Failure`. */
export function decideItem(state: ItemState, command: ItemCommand, now: number): ItemDecision {
  if ("epoch" in command && state.item.lease?.epoch !== command.epoch) {
    throw new Failure("LEASE_LOST", `Another worker has taken ${state.item.id} over.`);
  }
  if (command.type === "round") requireOwed(state, command);
  const outcome: Omit<ItemDecision, "item"> = { commands: [], news: [] };
  const item = produce(state.item, (draft) => apply({ ...outcome, item: draft, plan: state.plan, now }, command));
  return { ...outcome, item };
}

/** The plan may have been sent back to work while the round's commit or logs were fetched. */
function requireOwed(state: ItemState, { round }: ItemResult & { type: "round" }): void {
  if (!nextOfItem(state).some((work) => JSON.stringify(work) === JSON.stringify(round))) throw staleResult("The round");
}

function apply(change: ItemChange, command: ItemCommand): void {
  const { item, plan, now } = change;
  switch (command.type) {
    case "takeLease":
      takeLease(change, command);
      break;
    case "release":
      item.lease = null;
      break;
    case "sawTalk":
      applyTalk(change, command);
      break;
    case "sawBranches":
      item.branches = command.branches;
      item.mergedGoals = command.mergedGoals;
      break;
    case "sawCi":
      item.ci = command.ci;
      break;
    case "abandoned":
      if (!hasEnded(item) && isAbandoned(change)) item.phase = { kind: "cancelled", at: now };
      break;
    case "named":
      item.head ??= command.head;
      item.base = command.base;
      item.mergedGoals = command.mergedGoals;
      for (const notice of command.notices) addNotice(change, notice);
      break;
    case "pushed":
      item.pushed = { commit: command.commit, edition: plan?.edition ?? 1, at: now };
      tell(change, `Pushed ${shortCommit(command.commit)} to ${item.head?.remote} as ${item.head?.branch}.`);
      break;
    case "opened":
      item.pull = { number: command.pull.number, url: command.pull.url };
      delete item.inDoubt.pull;
      tell(change, `Opened a pull request: ${command.pull.url}`);
      break;
    case "delivered":
      item.head = command.head;
      item.base = command.pull.base;
      item.pushed = { commit: command.commit, edition: plan?.edition ?? 1, at: now };
      item.pull = { number: command.pull.number, url: command.pull.url };
      break;
    case "writing":
      item.inDoubt[command.key] = { holder: item.lease?.holder ?? "", since: now };
      break;
    case "wrote":
      recordWrite(change, command);
      break;
    case "round":
      if (plan) startRound(change, plan, command);
      break;
    case "troubled":
      item.problem = command.problem;
      break;
  }
}

function takeLease({ item, now }: ItemChange, { holder, isHeld }: ItemCommand & { type: "takeLease" }): void {
  if (isHeld && item.lease?.holder !== holder) throw new Failure("LEASE_HELD", `Another worker follows ${item.id}.`);
  item.lease = { holder, epoch: ++item.epoch };
  // A write can wait long for its turn, so the last holder may have sent it only a moment ago.
  for (const doubt of Object.values(item.inDoubt)) doubt.since = now;
}

function recordWrite(change: ItemChange, { key, version, asked, notice }: ItemResult & { type: "wrote" }): void {
  const { item } = change;
  item.written[key] = version;
  delete item.inDoubt[key];
  item.requests = item.requests.filter((request) => replyKey(request) !== key);
  if (asked && item.asked?.key !== asked.key) item.asked = asked;
  if (notice) addNotice(change, notice);
}

/** At the bound the goal is still added, and waits for the user's answer. No round starts until it is over. */
function startRound(change: ItemChange, plan: Plan, { round, failures }: ItemResult & { type: "round" }): void {
  const { item, commands } = change;
  const isAtBound = item.rounds >= plan.settings.limits.followUps;
  const follow = (why: string, work: FollowUp["work"]): void => {
    const question = paragraphs(
      `The pull request has had ${count(item.rounds, "round")} of further work, and needs another. ${why}`,
      "Should the agents go on? Any answer starts that round, and reaches its owner. To end the work, close the pull request.",
    );
    tell(change, why);
    commands.push({ type: "followUp", work, question: isAtBound ? question : null, by: "user" });
    item.rounds = isAtBound ? 1 : item.rounds + 1;
  };
  if (round.kind === "sync") {
    const { branch, commit, isOwn } = round;
    follow(isOwn ? `Someone has pushed to ${branch}.` : `It needs the new commits of ${branch}.`, {
      branch,
      commit,
      isOwn,
    });
  } else if (round.kind === "chase") {
    const names = round.jobs.map(({ name }) => name);
    item.chased = [
      ...item.chased.filter((one) => one.startsWith(round.commit)),
      ...names.map((name) => `${round.commit} ${name}`),
    ];
    follow(`CI fails in ${listOf(names)}.`, goalForFailures(failures));
  } else {
    const fresh = item.requests.filter(({ goal }) => goal === null);
    follow(`${count(fresh.length, "comment")} may ask for a change.`, goalForRequests(fresh));
    for (const request of fresh) request.goal = goalIdAt(plan.goals.length);
    item.requests = item.requests.filter(({ place }) => place !== "issue");
  }
}
