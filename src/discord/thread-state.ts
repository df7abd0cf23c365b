// What is stored about a plan's thread, and how it is read.

import { type Traffic, UNUSED } from "./channel-traffic.ts";
import { type DiscordContext, digest, type StoredValue } from "./context.ts";
import type { Channel } from "./posts.ts";
import { asksOf } from "./rules/replies.ts";

export interface ThreadState extends Traffic {
  /** The thread, once it has one. */
  place: Channel | null;
  /** How many threads it had before, which were deleted or locked. */
  left: number;
  /** The ledger is in the outbox, or sent, up to this revision. */
  revision: number;
  /** The open questions and draft that are in the outbox or the thread. */
  asked: string[];
  /** Those that were asked in a thread that is gone. They have pinged already. */
  pinged: string[];
}

const NO_THREAD: ThreadState = { ...UNUSED, place: null, left: 0, revision: 0, asked: [], pinged: [] };

/** Version 0.1.0 knew a question by its words. Those that are still open get today's ids. */
export async function readThreadState(discord: DiscordContext, id: string): Promise<StoredValue<ThreadState>> {
  const kept = await discord.keep(`thread ${id}`, NO_THREAD);
  const { plan } = await discord.store.plans.read(id);
  const stored = JSON.stringify(kept.value);
  const upgraded = asksOf(plan).reduce((state, { identity, kind, goal, text, about: [subject, round] }) => {
    const byWords = JSON.stringify([plan.edition, kind, goal, text, subject === "agents" ? null : round]);
    return state.replaceAll(`"${digest(byWords)}"`, `"${digest(identity)}"`);
  }, stored);
  if (upgraded !== stored) await kept.set(JSON.parse(upgraded));
  return kept;
}
