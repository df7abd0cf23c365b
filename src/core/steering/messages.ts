// What the user says to a goal: which turn gets each message, and whether it arrived.

import { Failure } from "../errors.ts";
import type { PlanChange } from "../plan/change.ts";
import { isGoal } from "../plan/find-goals.ts";
import type { Role } from "../plan/settings.ts";
import type { Assignment, Goal, Message } from "../plan/state.ts";

export const MOST_WAITING = 20;
export const LONGEST_MESSAGE = 12_000;
const SETTLED_KEPT = 20;

export function waitingMessages(goal: Assignment): Message[] {
  return isGoal(goal) ? goal.messages.filter(({ state }) => state === "waiting") : [];
}

export function requireQueueNotFull(goal: Goal): void {
  if (waitingMessages(goal).length < MOST_WAITING) return;
  throw new Failure(
    "QUEUE_FULL",
    `${goal.id} has ${MOST_WAITING} messages waiting, which is all that its queue holds, so this one was not stored. ` +
      "Send it again once a turn has taken some.",
  );
}

export function postMessage(change: PlanChange, goal: Goal, text: string, delivery: Message["delivery"]): void {
  const id = (goal.messages.at(-1)?.id ?? 0) + 1;
  const old = goal.messages.filter(({ state }) => state !== "waiting").slice(0, -SETTLED_KEPT);
  goal.messages = goal.messages.filter((message) => !old.includes(message));
  goal.messages.push({ id, text, delivery, to: goal.turn?.role ?? "owner", state: "waiting" });
  change.log("message.sent", goal, `Message ${id} (${delivery}): ${text}`, { id, delivery, text });
}

/** What a turn that starts now is given. Each queued message gets a turn of its own, once no steer waits. */
export function messagesFor(goal: Assignment, role: Role): Message[] {
  const waiting = waitingMessages(goal);
  const queued = waiting.find(({ delivery }) => delivery === "queue");
  const steered = waiting.some(({ delivery }) => delivery === "steer");
  return waiting.filter((message) => {
    if (message.delivery === "inbox") return true;
    return message.delivery === "steer"
      ? role === "owner" || role === message.to
      : role === "owner" && !steered && message === queued;
  });
}

/** Steers that the running turn has not been given. */
export function midTurnMessagesFor(goal: Assignment): Message[] {
  const { turn } = goal;
  if (!turn) return [];
  return messagesFor(goal, turn.role).filter(({ id, delivery }) => delivery === "steer" && !turn.messages.includes(id));
}

/** True if a message calls for a turn of the owner's before that of `nextRole`, or before a step with no role. */
export function callsOwner(goal: Goal, nextRole: Role | undefined): boolean {
  return waitingMessages(goal).some(
    ({ delivery, to }) => delivery === "queue" || (delivery === "steer" && to !== nextRole),
  );
}

/** A message that arrived becomes guidance, so that every later turn of any role knows it too. */
export function markArrived(change: PlanChange, goal: Assignment, ids: readonly number[]): void {
  for (const message of waitingMessages(goal).filter(({ id }) => ids.includes(id))) {
    message.state = "arrived";
    goal.guidance.push({ from: "user", text: message.text });
    const role = goal.turn?.role ?? message.to;
    message.readBy = role;
    change.log("message.arrived", goal, `Message ${message.id} reached the ${role}.`, { id: message.id, role });
  }
}

export function markUnread(change: PlanChange, goal: Assignment): void {
  for (const message of waitingMessages(goal)) {
    message.state = "unread";
    change.log("message.unread", goal, `No turn read message ${message.id}: the goal ended first.`, { id: message.id });
  }
}
