// What was said in a chat so far, for an agent that has lost the conversation, or for the planner.

import type { Session } from "../../core/chat/state.ts";
import { clip, paragraphs } from "../../core/words.ts";
import type { Store } from "../../store/store.ts";
import type { StoredChunk } from "../../store/transcripts.ts";

const MOST = { turns: 20, words: 6000, all: 50_000, pages: 50 };

/** `except` is a turn to leave out. */
export async function chatSoFar(store: Store, session: Session, except?: string): Promise<string> {
  const turns = session.turns.filter(({ id }) => id !== except).slice(-MOST.turns);
  const items = await latestReplies(store, session.id);
  const said = turns.flatMap(({ id, text, adjustments }) => {
    const reply = items.filter(({ turn }) => turn === id).map((chunk) => chunk.text);
    return [
      ...[text, ...adjustments.map((one) => one.text)].map((words) => `The user: ${clip(words, MOST.words)}`),
      reply.length > 0 && `The agent: ${clip(reply.join(""), MOST.words)}`,
    ];
  });
  return clip(paragraphs(...said), MOST.all);
}

async function latestReplies({ transcripts }: Store, id: string): Promise<StoredChunk[]> {
  const all: StoredChunk[] = [];
  for (let pages = 0, more = true; more && pages < MOST.pages; pages++) {
    const page = await transcripts.page({ id, edition: 1 }, { goal: null, kind: "text", before: all[0]?.position });
    all.unshift(...page.items);
    more = page.more;
  }
  return all;
}
