// What was said in a chat so far, in order: for an agent that has lost the conversation, or for the planner.

import { type Retelling, retell, type Utterance } from "../../core/chat/retell.ts";
import { isUnderWay, type Session, type SessionTurn } from "../../core/chat/state.ts";
import { clip } from "../../core/words.ts";
import type { Store } from "../../store/store.ts";

const MOST_FOR_AGENT = 50_000;

/** A turn's reply, cut where the agent was given an adjustment, which stands there as its id. */
type Reply = (string | number)[];

/** Without what `current` is about to tell the agent, or any adjustment that never reached it. */
export async function chatForAgent(store: Store, { id, turns }: Session, current: string): Promise<string> {
  const told = turns
    .filter((turn) => turn.id !== current || isUnderWay(turn))
    .map((turn) => ({ ...turn, adjustments: turn.adjustments.filter(({ state }) => state === "arrived") }));
  return (await retellChat(store, { id, turns: told }, MOST_FOR_AGENT)).text;
}

/** In at most about `most` characters. */
export async function retellChat(
  store: Store,
  { id, turns }: Pick<Session, "id" | "turns">,
  most: number,
): Promise<Retelling> {
  const replies = await readReplies(store, id, most);
  return retell(
    turns.map((turn) => inOrder(turn, replies.get(turn.id) ?? [])),
    most,
  );
}

function inOrder({ text, images, adjustments }: SessionTurn, reply: Reply): Utterance[] {
  // An earlier release kept no place for an adjustment, and one that was never sent has none.
  const unplaced = adjustments.map(({ id }) => id).filter((id) => !reply.includes(id));
  const rest = [...reply, ...unplaced].flatMap((part, index, all): Utterance[] => {
    if (typeof part === "string") return [{ by: "agent", text: part }];
    const adjustment = adjustments.find(({ id }) => id === part);
    return adjustment && all.lastIndexOf(part) === index ? [{ by: "user", text: adjustment.text }] : [];
  });
  return [{ by: "user", text, images: images.length }, ...rest];
}

/** By turn. Of a reply that is far longer than `most`, only the two ends are held. */
async function readReplies({ transcripts }: Store, id: string, most: number): Promise<Map<string | null, Reply>> {
  const replies = new Map<string | null, Reply>();
  for (let after = 0, more = true; more; ) {
    const page = await transcripts.page({ id, edition: 1 }, { goal: null, kind: ["text", "message"], after });
    for (const { position, turn, kind, text, ref } of page.items) {
      const reply = replies.get(turn) ?? [];
      replies.set(turn, reply);
      after = position;
      const whole = kind === "text" && typeof reply.at(-1) === "string" ? reply.pop() + text : text;
      if (kind === "message") reply.push(Number(ref));
      else reply.push(whole.length > 2 * most ? clip(whole, most) : whole);
    }
    more = page.more;
  }
  return replies;
}
