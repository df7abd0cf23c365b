// A message that is edited in place, gently, and posted anew if it was deleted. No other text is ever written into it.

import { type DiscordContext, digest } from "./context.ts";
import { CODES, isRefusal, Refusal } from "./faults.ts";
import { type Channel, PINGS_NOBODY, type Single, sendSingle } from "./posts.ts";
import { fitMessage } from "./rules/split.ts";

const REST_MS = { afterEdit: 5000, afterLook: 250 };

interface Shown extends Single {
  channel: string | null;
  /** The digest of its content. */
  shown: string | null;
}

/** Runs `work` in a thread, and again after waking the thread if it was archived. */
export async function withUnarchivedThread<T>(
  discord: DiscordContext,
  { channel }: Channel,
  work: () => Promise<T>,
): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (!isRefusal(error, CODES.archived)) throw error;
    await discord
      .request(
        { method: "patch", route: `/channels/${channel}`, body: { archived: false } },
        { to: "unarchive a thread" },
      )
      .catch((refusal: unknown) => {
        throw isRefusal(refusal) && refusal.status === 403 ? new Refusal(403, CODES.locked, refusal.message) : refusal;
      });
    return work();
  }
}

export function edit(discord: DiscordContext, target: Channel, id: string, body: object): Promise<unknown> {
  return withUnarchivedThread(discord, target, () =>
    discord.request(
      { method: "patch", route: `/channels/${target.channel}/messages/${id}`, body: { ...body, ...PINGS_NOBODY } },
      { to: "edit a message", room: target.room },
    ),
  );
}

export class LiveMessage {
  /** Known once it has been shown. */
  id: string | null = null;
  readonly #discord: DiscordContext;
  readonly #name: string;
  #deleted: string | null = null;

  constructor(discord: DiscordContext, name: string) {
    this.#discord = discord;
    this.#name = name;
  }

  /** Hears that a message was deleted. True if it is this one. */
  deleted(id: string): boolean {
    if (id === this.id) this.#deleted = id;
    return id === this.id;
  }

  /** Gives how long to rest before the next call. */
  async show(target: Channel, text: string): Promise<number> {
    const discord = this.#discord;
    const content = fitMessage(discord.masker.clean(text));
    const kept = await discord.keep<Shown>(this.#name, { id: null, sending: null, channel: null, shown: null });
    if (kept.value.channel !== target.channel) await kept.set({ channel: target.channel, id: null, sending: null });
    const { id, sending, shown } = kept.value;
    let exists = id !== null && id !== this.#deleted && !sending;
    this.id = id;
    if (exists && shown === digest(content)) return REST_MS.afterLook;
    if (!exists) {
      const sent = await withUnarchivedThread(discord, target, () => sendSingle(discord, target, kept, content));
      this.id = sent.id;
      exists = sent.content !== content;
    }
    if (exists && this.id !== null) {
      // Until the edit is known to have arrived, the message may hold either text.
      await kept.set({ shown: null });
      try {
        await edit(discord, target, this.id, { content });
      } catch (error) {
        if (!isRefusal(error, CODES.unknownMessage)) throw error;
        this.id = (await withUnarchivedThread(discord, target, () => sendSingle(discord, target, kept, content))).id;
      }
    }
    await kept.set({ shown: digest(content) });
    return REST_MS.afterEdit;
  }
}
