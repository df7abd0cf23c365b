// Which of a ledger's entries a thread is told, and in whose voice.

import { type EventKind, isShownIn } from "../core/events.ts";
import { PLANNING } from "../core/plan/find-goals.ts";
import type { Role } from "../core/plan/settings.ts";
import type { Plan } from "../core/plan/state.ts";
import { paragraphs } from "../core/words.ts";
import type { LedgerEntry } from "../store/ledger.ts";
import type { DiscordContext } from "./context.ts";
import { signed, when } from "./words.ts";

const ROLE_OF: Partial<Record<EventKind, Role>> = {
  "goal.reported": "owner",
  "goal.reviewed": "reviewer",
  "goal.ruled": "arbiter",
};

/** Null for an entry that is not worth a message. */
export async function newsOf(discord: DiscordContext, plan: Plan, entry: LedgerEntry): Promise<string | null> {
  const { kind, goal, text, data, at } = entry;
  const say = (words: string, role = ROLE_OF[kind]): string => {
    const speaker = role?.replace(/^./, (first) => first.toUpperCase()) ?? null;
    return signed(discord.name(), [speaker, goal], words);
  };
  if (data.imported === true) return null;
  if (kind === "goal.waiting" && data.until !== null) return say(`${text} Next try ${when(data.until)}.`);
  if (!isShownIn("discord", entry)) return null;
  if (kind === "turn.ended" || kind === "turn.failed" || kind === "turn.interrupted") {
    const last = await discord.store.rooms.lastWords(plan.id, goal ?? PLANNING, data.session, at);
    const words = paragraphs(last.trim(), kind === "turn.failed" && text);
    return words ? say(words, data.role) : null;
  }
  if (kind === "message.sent") return say(`Message ${data.id} is stored for ${goal}.`);
  if (kind === "plan.done")
    return say(`${text}\nIt is on \`${plan.branch.name}\`. \`steadyhand merge ${plan.id}\` merges it.`);
  return say(text);
}
