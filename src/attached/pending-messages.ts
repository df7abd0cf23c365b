// What the user has sent an attached session since it last looked: messages to its goal, and follow-ups.

import { nextFollowUp } from "../core/chat/decide.ts";
import { activeTurn } from "../core/chat/state.ts";
import { hasCode } from "../core/errors.ts";
import type { Goal } from "../core/plan/state.ts";
import { waitingMessages } from "../core/steering/messages.ts";
import { paragraphs } from "../core/words.ts";
import type { Store } from "../store/store.ts";

/** A `steer` message is delivered at any point, an `inbox` one when a turn starts, and a `queue` one between turns. */
export type PointInTurn = "start" | "middle" | "end";

/**
 * Returns the text of the messages that are due, or "", and records them as delivered. `committing` is called just
 * before that is recorded. After it the caller must not give up, or the messages are lost.
 */
export async function takePendingMessages(
  store: Store,
  plan: string,
  goal: Goal,
  session: string,
  moment: PointInTurn,
  committing: () => void = () => {},
): Promise<string> {
  if (goal.attachment?.holder?.session !== session) return "";
  const followUp = moment === "middle" ? undefined : await takeFollowUp(store, session, committing);
  const waiting = goal.step.kind === "working" ? waitingMessages(goal) : [];
  const queued = moment === "middle" ? undefined : waiting.find(({ delivery }) => delivery === "queue");
  const causesTurn =
    followUp !== undefined || queued !== undefined || waiting.some(({ delivery }) => delivery === "steer");
  const inbox = moment === "start" || (moment === "end" && causesTurn);
  const due = waiting.filter(
    (one) => one === queued || one.delivery === "steer" || (inbox && one.delivery === "inbox"),
  );
  let arrived: unknown[] = [];
  if (due.length > 0) {
    committing();
    try {
      const messages = due.map(({ id }) => id);
      const { entries } = await store.plans.attached(plan, goal.id, session, { kind: "read", messages });
      // Hooks of tools that ran side by side all saw the message, and one of them has taken it.
      arrived = entries.flatMap(({ kind, data }) => (kind === "message.arrived" ? data.id : []));
    } catch (error) {
      if (followUp === undefined) throw error; // a follow-up that was already taken must still be returned
    }
  }
  const texts = due.filter(({ id }) => arrived.includes(id)).map(({ text }) => text);
  if (followUp !== undefined) texts.push(followUp);
  return paragraphs(...texts.map((text) => `From the user, through steadyhand: ${text}`));
}

async function takeFollowUp({ sessions }: Store, id: string, committing: () => void): Promise<string | undefined> {
  const { session } = await sessions.read(id);
  const next = nextFollowUp(session);
  if (!next && !activeTurn(session)) return undefined;
  committing();
  try {
    await sessions.commit(id, { type: "pickUp", next: next?.id ?? null });
    return next?.text;
  } catch (error) {
    if (hasCode(error, "STALE_RESULT")) return undefined; // another hook took it
    throw error;
  }
}
