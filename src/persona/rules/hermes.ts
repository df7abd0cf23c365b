// What a new persona owes Hermes: which stored prompts to clear, whether that worked, and when its gateway restarts.

import type { Answer } from "./apply.ts";

const MOST_CONVERSATIONS = 500;

/** A conversation that ended for any other reason can take another turn. */
export const FINAL_END_REASONS = [
  "compression",
  "new_session",
  "session_reset",
  "session_switch",
  "idle",
  "daily",
  "suspended",
  "resume_pending_expired",
];

/** The `prompt` of every conversation in a store that keeps no trace of prompts. */
export const UNKNOWN_PROMPT = "?";

/** One that is live, and has a prompt stored. `prompt` tells that prompt from another, as its hash does. */
export interface Conversation {
  id: string;
  prompt: string;
}

/** The conversations that a refresh has tried, each with the prompt that has to be gone. */
export type Tried = ReadonlyMap<string, string>;

/** A prompt that was rebuilt since is new. One that a running gateway has stored again is not. */
export function dueOf(stored: readonly Conversation[], tried: Tried): Conversation[] {
  return stored.filter(({ id, prompt }) => (tried.get(id) ?? prompt) === prompt);
}

export interface RefreshPlan {
  batch: Conversation[];
  /** Why the refresh will be incomplete, even if the whole batch is cleared. */
  faults: string[];
}

const SAFE_ID = /^[a-z0-9][\w.:@+-]{0,199}$/i;

/** Those that were never tried go first, so that some which always fail cannot keep the others waiting. */
export function planRefresh(stored: readonly Conversation[], tried: Tried): RefreshPlan {
  const due = dueOf(stored, tried);
  const safe = due.filter(({ id }) => SAFE_ID.test(id));
  const faults = due
    .filter(({ id }) => !SAFE_ID.test(id))
    .map(({ id }) => `the id ${JSON.stringify(id.slice(0, 60))} is unsafe to pass, so end that conversation in Hermes`);
  const over = safe.length - MOST_CONVERSATIONS;
  if (over > 0) faults.push(`one apply clears ${MOST_CONVERSATIONS} conversations, which leaves ${over} for the next`);
  const ordered = [...safe.filter(({ id }) => !tried.has(id)), ...safe.filter(({ id }) => tried.has(id))];
  return { batch: ordered.slice(0, MOST_CONVERSATIONS), faults };
}

/**
 * `after` is what the store has for that id now, or null if it could not be read. `failure` is the command's.
 * `tried` is what to remember of it.
 */
export function judgeClearing(
  { id, prompt }: Conversation,
  after: readonly Conversation[] | null,
  failure: string | null,
): { fault: string | null; tried: string } {
  if (prompt === UNKNOWN_PROMPT) return { fault: failure, tried: failure ? prompt : "cleared" };
  if (!after) return { fault: failure, tried: prompt };
  const stays = after.some((now) => now.prompt === prompt);
  return { fault: stays ? (failure ?? `hermes left the prompt of ${id} as it was`) : null, tried: prompt };
}

const FAULTS_SHOWN = 3;

export function refreshAnswer(cleared: number, faults: readonly string[]): Answer {
  const done = `Stored prompts cleared: ${cleared}.`;
  if (faults.length === 0) return { state: "applied", reason: cleared > 0 ? done : "No old prompt is stored." };
  const more = faults.length > FAULTS_SHOWN ? `; and ${faults.length - FAULTS_SHOWN} more` : "";
  const why = faults.slice(0, FAULTS_SHOWN).join("; ");
  return { state: "failed", reason: `${done} The refresh is incomplete: ${why}${more}.` };
}

export interface GatewayFacts {
  startedAt: number;
  /** Its units have changed since systemd read them. */
  needsReload: boolean;
  /** When each of our files was written, and when we last had the units reread. */
  changedAt: number[];
  now: number;
}

/** A time in the future is a wrong clock's, and no restart could ever get past it. */
export function runsOnOldFiles({ startedAt, needsReload, changedAt, now }: GatewayFacts): boolean {
  return needsReload || changedAt.some((time) => time >= startedAt && time <= now);
}

export type Refresh = "none" | "incomplete" | "complete";

/** Its start time says nothing of a refresh: whoever restarted it may have done so while old prompts were stored. */
export function needsRestart(facts: GatewayFacts, refresh: Refresh): boolean {
  return refresh === "complete" || runsOnOldFiles(facts);
}
