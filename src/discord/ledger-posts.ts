// Which of a ledger's entries a thread is told, and in whose voice.

import { PLANNING } from "../core/plan/find-goals.ts";
import type { Plan } from "../core/plan/state.ts";
import { paragraphs } from "../core/words.ts";
import type { LedgerEntry } from "../store/ledger.ts";
import type { DiscordContext } from "./context.ts";
import { signed, when } from "./words.ts";

const ROLE_OF: Record<string, string> = {
  "goal.reported": "owner",
  "goal.reviewed": "reviewer",
  "goal.ruled": "arbiter",
};
const TURN_END = /^turn\.(ended|failed|interrupted)$/;
const TOLD =
  /^(goal\.(started|landed|conflicted|disputed|suggested|added|claimed)|plan\.(?!created|proposed)\w+|checks\.\w+|steer\.(?!refused)\w+|question\.\w+|baseline\.(red|vacuous)|final\.failed|budget\.reached|branch\.changed|role\.passed|ruling\.limited|message\.unread|note)$/;

/** Null for an entry that is not worth a message. */
export async function newsOf(desk: DiscordContext, plan: Plan, entry: LedgerEntry): Promise<string | null> {
  const { kind, goal, text, data, at } = entry;
  const say = (words: string, role?: unknown): string => {
    const speaker = typeof role === "string" ? role.replace(/^./, (first) => first.toUpperCase()) : null;
    return signed(desk.name(), [speaker, goal], words);
  };
  if (data.imported === true) return null;
  if (ROLE_OF[kind]) return say(text, ROLE_OF[kind]);
  if (TURN_END.test(kind)) {
    const last = await desk.store.rooms.lastWords(plan.id, goal ?? PLANNING, String(data.session), at);
    const words = paragraphs(last.trim(), kind === "turn.failed" && text);
    return words ? say(words, data.role) : null;
  }
  if (kind === "goal.waiting" && typeof data.until === "number") return say(`${text} Next try ${when(data.until)}.`);
  if (kind === "message.sent") return say(`Message ${data.id} is stored for ${goal}.`);
  if (kind === "plan.done")
    return say(`${text}\nIt is on \`${plan.branch.name}\`. \`steadyhand merge ${plan.id}\` merges it.`);
  return TOLD.test(kind) ? say(text) : null;
}
