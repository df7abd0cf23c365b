// What was said in a chat so far, for an agent that has lost the conversation, or for the planner.

import type { Session } from "../core/session.ts";
import { clip, paragraphs } from "../core/words.ts";
import type { Store } from "../store/store.ts";

const MOST = { turns: 20, words: 6000, all: 50_000 };

/** `except` is a turn to leave out. Replies from before the transcript's last page are left out too. */
export async function conversationSoFar({ transcripts }: Store, session: Session, except?: string): Promise<string> {
  const { items } = await transcripts.page({ id: session.id, edition: 1 }, { goal: null });
  const turns = session.turns.filter(({ id }) => id !== except).slice(-MOST.turns);
  const said = turns.flatMap(({ id, text, adjustments }) => {
    const reply = items.filter(({ turn, kind }) => turn === id && kind === "text").map((chunk) => chunk.text);
    return [
      ...[text, ...adjustments.map((one) => one.text)].map((words) => `The user: ${clip(words, MOST.words)}`),
      reply.length > 0 && `The agent: ${clip(reply.join(""), MOST.words)}`,
    ];
  });
  return clip(paragraphs(...said), MOST.all);
}
