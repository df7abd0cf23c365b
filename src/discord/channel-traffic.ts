// Both directions of one channel or thread: each of the user's messages is handled once, and each post is sent once.

import type { APIMessage } from "discord.js";
import { Failure, messageOf } from "../core/errors.ts";
import { clip } from "../core/words.ts";
import type { DiscordContext, StoredValue } from "./context.ts";
import { CODES, isRefusal, lacks, type Refusal } from "./faults.ts";
import type { Inbox } from "./inbox.ts";
import { byAge, type Channel, compose, findSent, history, inParts, isAfter, PAGE, type Post, send } from "./posts.ts";
import { signed } from "./words.ts";

export interface Traffic {
  /** Every message up to this one has been read. Null before the first look. */
  read: string | null;
  /** The last few of the users' messages that were handled, since the gateway and the history both bring them. */
  handled: string[];
  outbox: Post[];
  /** The last message that was sent from the outbox. */
  sent: string | null;
  /** What the messages that were sent are about. */
  marks: (Pick<Post, "goal" | "ask"> & { id: string; buttons: boolean })[];
}

export const UNUSED: Traffic = { read: null, handled: [], outbox: [], sent: null, marks: [] };

/** Gives what to say in return, if anything. What it throws is said too. */
type Handler = (message: APIMessage) => Promise<string | null>;

const REMEMBERED = 100;
const LONGEST_WITHOUT_FILE = 40_000;
/** A plain message, and a reply. The rest are Discord's own notes, such as that someone pinned a message. */
const WRITTEN = [0, 19];
const REFUSED = "Discord refused a message here. `steadyhand log` and `steadyhand status` have it.";

export class ChannelTraffic {
  readonly #discord: DiscordContext;
  readonly #channel: Channel;
  readonly #kept: StoredValue<Traffic>;
  /** The first post of the outbox may have arrived already. */
  #unsure: boolean;

  constructor(discord: DiscordContext, channel: Channel, kept: StoredValue<Traffic>) {
    this.#discord = discord;
    this.#channel = channel;
    this.#kept = kept;
    this.#unsure = kept.value.outbox.length > 0;
  }

  async read(inbox: Inbox, handle: Handler): Promise<void> {
    await this.#settle();
    const { gaps } = inbox;
    const missed = gaps === inbox.filled ? [] : await this.#missedUnlessRefused(inbox);
    const live = [...inbox.messages];
    const all = [...(missed ?? []), ...live].sort(byAge);
    // The cursor must not pass a stretch that has not been read.
    const whole = missed !== null && gaps === inbox.gaps;
    const readTo = ({ id }: APIMessage): Partial<Traffic> =>
      whole && isAfter(id, this.#kept.value.read) ? { read: id } : {};
    for (const message of all.filter((each) => this.#isFromUser(each))) {
      if (this.#kept.value.handled.includes(message.id)) continue;
      await this.#discord.store.rooms.requireSpeaker(this.#discord.holder);
      const said = await handle(message).catch((error: unknown) => {
        if (isTemporary(error) || this.#discord.signal.aborted) throw error;
        return messageOf(error);
      });
      const { handled, outbox } = this.#kept.value;
      await this.#kept.set({
        ...readTo(message),
        handled: [...handled, message.id].slice(-REMEMBERED),
        outbox: said ? [...outbox, ...compose(this.#discord, signed(this.#discord.name(), [], said))] : outbox,
      });
    }
    const last = all.at(-1);
    if (last && readTo(last).read) await this.#kept.set(readTo(last));
    inbox.messages.splice(0, live.length);
    if (missed !== null) inbox.filled = gaps;
  }

  /** Empties the outbox, in order. */
  async send(): Promise<void> {
    await this.#settle();
    for (let post = this.#kept.value.outbox[0]; post; post = this.#kept.value.outbox[0]) {
      this.#unsure = true;
      try {
        await this.#arrived(post, await send(this.#discord, this.#channel, post));
      } catch (error) {
        const instead = isRefusal(error) && this.#insteadOf(post, error);
        if (!instead) throw error;
        await this.#kept.set({ outbox: [...instead, ...this.#kept.value.outbox.slice(1)] });
      }
      this.#unsure = false;
    }
  }

  #isFromUser({ author, type = 0, webhook_id: webhook }: APIMessage): boolean {
    return !webhook && WRITTEN.includes(type) && this.#discord.obeys(author);
  }

  /** A history that is refused holds nothing up: the gateway's messages are handled, and ours are sent. */
  async #missedUnlessRefused(inbox: Inbox): Promise<APIMessage[] | null> {
    if (inbox.refused) return null;
    try {
      return await this.#missed();
    } catch (error) {
      if (!isRefusal(error) || error.reason === CODES.unknownChannel) throw error;
      this.#discord.complain(error);
      inbox.tryLater();
      return null;
    }
  }

  async #missed(): Promise<APIMessage[]> {
    const { read } = this.#kept.value;
    if (read === null) {
      // What was written before the bot's first visit was not meant for it.
      await this.#kept.set({ read: (await history(this.#discord, this.#channel)).at(-1)?.id ?? "0" });
      return [];
    }
    const missed: APIMessage[] = [];
    for (;;) {
      const after = missed.at(-1)?.id ?? read;
      const page = (await history(this.#discord, this.#channel, after)).filter(({ id }) => isAfter(id, after));
      missed.push(...page);
      if (page.length < PAGE) return missed;
    }
  }

  /** Finds out whether the post that may have arrived did. */
  async #settle(): Promise<void> {
    const { outbox, sent } = this.#kept.value;
    const id = this.#unsure && outbox[0] && (await findSent(this.#discord, this.#channel, outbox[0], sent));
    if (id && outbox[0]) await this.#arrived(outbox[0], id);
    this.#unsure = false;
  }

  #arrived({ goal, ask, buttons }: Post, id: string): Promise<void> {
    const { outbox, marks } = this.#kept.value;
    const all = goal || ask ? [...marks, { id, goal, ask, buttons: buttons !== undefined }] : marks;
    return this.#kept.set({
      outbox: outbox.slice(1),
      sent: id,
      marks: all.filter((mark, index) => mark.ask || index >= all.length - REMEMBERED),
    });
  }

  /** For a post that can never go as it is, and would hold up all that follow. Null for one that may go later. */
  #insteadOf(post: Post, refusal: Refusal): Post[] | null {
    const { reason, status } = refusal;
    if (reason === CODES.archived || reason === CODES.locked || reason === CODES.wrongChannelType) return null;
    if (post.file && (status === 403 || status === 413)) {
      if (status === 403) this.#discord.complain(lacks(this.#discord.config, this.#channel.room, ["AttachFiles"]));
      return inParts(clip(post.file, LONGEST_WITHOUT_FILE), post);
    }
    if (status !== 400) return null;
    this.#discord.complain(refusal);
    return post.content.endsWith(REFUSED) ? [] : inParts(REFUSED, post);
  }
}

/** True for a failure that says nothing of the message, which must then be tried again and not refused. */
function isTemporary(error: unknown): boolean {
  return error instanceof Failure && (error.code === "LEASE_LOST" || error.code.startsWith("STORE_"));
}
