// Turns a chat into a brief for the planner, and says beforehand what that brief would lack.

import type { Retelling } from "../../core/chat/retell.ts";
import type { Session } from "../../core/chat/state.ts";
import { Failure } from "../../core/errors.ts";
import { LONGEST_PLANNED } from "../../core/plan/outline.ts";
import { titleOf } from "../../core/views/chat.ts";
import { block, paragraphs } from "../../core/words.ts";
import type { Store } from "../../store/store.ts";
import { retellChat } from "../../worker/chat/history.ts";

/** The rest is for what the user adds. */
const MOST_OF_CHAT = LONGEST_PLANNED - 4000;

export interface BriefPreview extends Omit<Retelling, "text"> {
  /** How many characters the user can add, with nothing more left out. */
  room: number;
}

export async function previewBrief(store: Store, session: Session): Promise<BriefPreview> {
  const { text, ...lacking } = await retellChat(store, session, MOST_OF_CHAT);
  return { ...lacking, room: Math.max(LONGEST_PLANNED - `\n\n${block(text, "text")}`.length, 0) };
}

/** Prose. The chat is fenced, so that nothing in it is read as a goal or a check. */
export async function briefFromChat(store: Store, session: Session, text: string | undefined): Promise<string> {
  const { text: said } = await retellChat(store, session, MOST_OF_CHAT);
  if (!said && !text)
    throw new Failure("BAD_BRIEF", "Nothing has been said in this chat yet. Say what you want first.");
  const ask =
    text ??
    `${titleOf(session).replace(/Check:|^[#\s`~<>-]+/gi, "")}\n\nDo the work that this conversation arrives at.`;
  return paragraphs(ask, said && block(said, "text"));
}
