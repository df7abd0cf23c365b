// What follows from the issue and the pull request as they stand: an end, a stop, an answer, or requests for change.

import { isFinished, isOver } from "../plan/find-goals.ts";
import type { Plan } from "../plan/state.ts";
import { count } from "../words.ts";
import { addNotice, type ItemChange, type NewRemark, type Talk, tell } from "./commands.ts";
import { questionToAsk } from "./messages.ts";
import { hasEnded } from "./state.ts";
import { keyOfRemark } from "./tracker.ts";
import { answerIn, asksForChange, whyUntrusted } from "./trust.ts";

export function applyTalk(change: ItemChange, { pull, stop, relabelled, remarks, asked }: Talk): void {
  const { item } = change;
  if (hasEnded(item)) return;
  if (pull) item.base = pull.base;
  if (pull && pull.state !== "open") end(change, pull.state);
  else if (stop !== null) stopWork(change, stop);
  else {
    if (relabelled) takeNewLabel(change, relabelled);
    goOn(change);
    takeRemarks(change, remarks, asked);
  }
}

function end(change: ItemChange, kind: "merged" | "closed"): void {
  const { item, plan, now, commands } = change;
  item.phase = { kind, at: now };
  item.problem = null;
  tell(change, `The pull request was ${kind}: ${item.pull?.url}`);
  if (kind === "merged" && plan) noticeWhatIsLeft(change, plan);
  if (!plan || isFinished(plan)) return;
  if (kind === "merged") commands.push({ type: "cancel", by: "user" });
  else if (plan.phase.kind === "active") commands.push({ type: "pause", by: "user" });
}

function noticeWhatIsLeft(change: ItemChange, plan: Plan): void {
  const { pushed, requests } = change.item;
  const last = plan.landed.findLastIndex(({ commit }) => commit === pushed?.commit);
  const unpushed = new Set(last < 0 ? [] : plan.landed.slice(last + 1).map(({ goal }) => goal));
  const goals = plan.goals.filter((goal) => !goal.sync && (unpushed.has(goal.id) || !isOver(goal)));
  const comments = requests.filter(({ goal }) => goal === null).length;
  const left = [...goals.map(({ id }) => id), ...(comments > 0 ? [`the work for ${count(comments, "comment")}`] : [])];
  if (left.length > 0) addNotice(change, `It was merged without ${left.join(", ")}.`);
}

function stopWork(change: ItemChange, why: string): void {
  const { item, plan, commands } = change;
  if (item.phase.kind === "stopped") {
    item.phase.why = why;
    return;
  }
  const pausedPlan = plan?.phase.kind === "active";
  item.phase = { kind: "stopped", why, pausedPlan };
  tell(change, `Stopped. ${why}`);
  if (pausedPlan) commands.push({ type: "pause", by: "user" });
}

function goOn(change: ItemChange): void {
  const { item, plan, commands } = change;
  if (item.phase.kind !== "stopped") return;
  const resumes = item.phase.pausedPlan && plan?.phase.kind === "paused" && plan.phase.cause === null;
  item.phase = { kind: "open" };
  tell(change, "The issue calls for work again.");
  if (resumes) commands.push({ type: "resume", by: "user" });
}

function takeNewLabel({ item }: ItemChange, { labelling, by, digest, text }: NonNullable<Talk["relabelled"]>): void {
  if (!item.issue) return;
  if (digest !== item.issue.digest) {
    const request = `The issue has changed. Make the work fit it as it reads now:\n\n${text}`;
    item.requests.push({ author: by, text: request, place: "issue", goal: null });
  }
  Object.assign(item.issue, { labelling, digest });
}

function takeRemarks(change: ItemChange, remarks: NewRemark[], asked: Talk["asked"]): void {
  const { item, plan, commands } = change;
  const question = plan && questionToAsk(item, plan);
  // The comment that asks it may have been made just before a crash.
  const at = question && asked[question.key];
  if (question && at && item.asked?.key !== question.key) item.asked = { key: question.key, at };
  const askedAt = question && item.asked?.key === question.key ? item.asked.at : Number.POSITIVE_INFINITY;

  const answers: string[] = [];
  for (const remark of remarks.filter((one) => !item.read.includes(keyOfRemark(one)))) {
    const { author, access, body, createdAt, thread, on } = remark;
    item.read.push(keyOfRemark(remark));
    if (access === null)
      addNotice(change, `A comment was passed over. It is by ${whyUntrusted({ actor: author }, null)}`);
    if (!access) continue;
    if (createdAt >= askedAt && answerIn(remark)) answers.push(answerIn(remark));
    else if (asksForChange(remark))
      item.requests.push({ author: author.login, text: body, place: thread ?? on, goal: null });
  }
  if (!question || answers.length === 0) return;
  tell(change, "A reply on the forge answers the question.");
  commands.push({ type: "answer", goal: question.answerTo, text: answers.join("\n\n"), accept: false, by: "user" });
}
