// One plan's thread. It follows the ledger with a stored cursor, asks what is open, and takes the user's replies.

import { isFinished } from "../core/plan/find-goals.ts";
import { viewPlan } from "../core/views/status.ts";
import { ChannelTraffic } from "./channel-traffic.ts";
import { type DiscordContext, digest, type StoredValue } from "./context.ts";
import { CODES, isRefusal } from "./faults.ts";
import { roomFor } from "./find-room.ts";
import { Inbox } from "./inbox.ts";
import type { Job } from "./jobs.ts";
import { newsOf } from "./ledger-posts.ts";
import { edit, LiveMessage, withUnarchivedThread } from "./live-message.ts";
import { type Channel, compose, type Post } from "./posts.ts";
import { progressOf } from "./progress.ts";
import { draftButtons, takeReply } from "./replies.ts";
import type { Listener } from "./room.ts";
import { asksOf, isAskedBy } from "./rules/replies.ts";
import { startThread } from "./start-thread.ts";
import { readThreadState, type ThreadState } from "./thread-state.ts";
import { describeDraft, signed } from "./words.ts";

export interface ThreadOptions {
  /** Nothing from before this time is told. */
  since: number;
  opened(thread: Channel): void;
}

/** The outbox is rewritten with each message, so a long history goes in several rounds. */
const POSTS_AT_ONCE = 20;
const LEAVE_MS = 60_000;
const GONE = [CODES.unknownChannel, CODES.locked];

export class PlanThread implements Listener {
  readonly #discord: DiscordContext;
  readonly #id: string;
  readonly #options: ThreadOptions;
  readonly inbox: Inbox = new Inbox(() => this.#talk.hurry());
  readonly #live: LiveMessage;
  readonly #talk: Job;
  readonly progress: Job;
  #kept: StoredValue<ThreadState> | undefined;
  #traffic: ChannelTraffic | undefined;
  /** A thread that was found deleted or locked. */
  #gone: string | null = null;
  #leftAt = Number.NEGATIVE_INFINITY;

  constructor(discord: DiscordContext, id: string, options: ThreadOptions) {
    this.#discord = discord;
    this.#id = id;
    this.#options = options;
    this.#live = new LiveMessage(discord, `progress ${id}`);
    this.#talk = discord.jobs.add(async () => {
      this.#kept ??= await readThreadState(discord, id);
      const kept = this.#kept;
      return this.#unlessGone(() => this.#converse(kept));
    });
    this.progress = discord.jobs.add(() => this.#unlessGone(() => this.#showProgress()));
  }

  changed(): void {
    this.#talk.wake();
    this.progress.wake();
  }

  deleted(message: string | null): void {
    if (message === null) this.inbox.catchUp();
    else if (this.#live.deleted(message)) this.progress.wake();
  }

  async #unlessGone(work: () => Promise<number>): Promise<number> {
    const thread = this.#kept?.value.place;
    try {
      return await work();
    } catch (error) {
      if (!thread || !isRefusal(error, ...GONE)) throw error;
      this.#gone = thread.channel;
      this.#talk.wake();
      return 0;
    }
  }

  async #converse(kept: StoredValue<ThreadState>): Promise<number> {
    const discord = this.#discord;
    if (kept.value.place?.channel === this.#gone) {
      // Something that removes each new thread at once must not make us fill the room with them.
      const wait = this.#leftAt + LEAVE_MS - performance.now();
      this.#talk.wake();
      if (wait > 0) return wait;
      this.#leftAt = performance.now();
      await this.#leave(kept);
    }
    const thread = kept.value.place;
    if (!thread) {
      await this.#open(kept);
      return 0;
    }
    this.#traffic ??= new ChannelTraffic(discord, thread, kept);
    const traffic = this.#traffic;
    // Replies come first, so that none is taken as the answer to a question that was posted after it.
    await traffic.read(this.inbox, (message) => takeReply(discord, this.#id, kept.value, message));
    await withUnarchivedThread(discord, thread, () => traffic.send());
    if (await this.#fillOutbox(kept, thread)) this.#talk.wake();
    else this.progress.wake();
    return 0;
  }

  /** What was open there is asked again in the next thread. */
  async #leave(kept: StoredValue<ThreadState>): Promise<void> {
    const { outbox, asked, pinged } = kept.value;
    const unpinged = outbox.flatMap(({ ping, ask }) => (ping && ask ? ask : []));
    await kept.set({
      place: null,
      left: kept.value.left + 1,
      outbox: outbox.filter(({ ask }) => !ask),
      asked: [],
      pinged: [...pinged, ...asked.filter((ask) => !unpinged.includes(ask))],
      marks: [],
    });
    this.#traffic = undefined;
  }

  async #open(kept: StoredValue<ThreadState>): Promise<void> {
    const discord = this.#discord;
    const { plan, revision } = await discord.store.plans.read(this.#id);
    const told = kept.value.revision === revision && kept.value.outbox.length === 0;
    if ("at" in plan.phase && (told || plan.phase.at < this.#options.since)) {
      return discord.store.rooms.mark(discord.holder, plan.id, { settled: revision });
    }
    const room = await roomFor(discord, plan);
    const channel = await startThread(discord, plan, room, kept.value.left);
    await discord.store.rooms.mark(discord.holder, plan.id, { room, thread: channel });
    await kept.set({ place: { channel, room }, read: "0", sent: null });
    this.#options.opened({ channel, room });
    this.inbox.catchUp();
    this.progress.wake();
  }

  /** True if it added anything. The cursor and the posts are stored together. */
  async #fillOutbox(kept: StoredValue<ThreadState>, thread: Channel): Promise<boolean> {
    const discord = this.#discord;
    const reading = await discord.store.plans.read(this.#id);
    const { plan } = reading;
    const open = asksOf(plan).map((ask) => ({ ...ask, id: digest(ask.identity) }));
    if (kept.value.revision === reading.revision && open.length === kept.value.asked.length) return false;
    const outbox: Post[] = [];
    let { revision, asked } = kept.value;
    for await (const entry of discord.store.ledger.entries(plan.id, revision, reading.revision)) {
      if (entry.revision > revision && outbox.length >= POSTS_AT_ONCE) {
        await kept.set({ revision, asked, outbox });
        return true;
      }
      revision = entry.revision;
      const ask = open.find((each) => isAskedBy(entry, each));
      // One that is open goes last, and anew if the same was asked and settled before.
      if (ask) asked = asked.filter((id) => id !== ask.id);
      const news = !ask && entry.at >= this.#options.since && (await newsOf(discord, plan, entry));
      if (news) outbox.push(...compose(discord, news, { goal: entry.goal ?? undefined }));
    }
    for (const { id, kind, goal, text } of open.filter(({ id }) => !asked.includes(id))) {
      const ping = kept.value.pinged.includes(id) ? [] : discord.config.users;
      const draft = kind === "draft" && viewPlan(reading);
      const [heading, words] = draft ? [["Draft"], describeDraft(draft)] : [["Question", goal], text];
      const extras = draft ? { buttons: draftButtons(draft, id) } : { goal: goal ?? undefined, ping };
      outbox.push(...compose(discord, signed(discord.name(), heading, words), { ask: id, ...extras }));
    }
    // A reply to a settled question must not answer a later one about the same thing.
    const ids = open.map(({ id }) => id);
    const settled = new Set(kept.value.marks.filter(({ ask }) => ask && !(ids.includes(ask) && asked.includes(ask))));
    const marks = kept.value.marks.map((old) => (settled.has(old) ? { ...old, ask: "settled", buttons: false } : old));
    await kept.set({ revision: reading.revision, asked: ids, pinged: [], outbox, marks });
    for (const { id, buttons } of settled)
      if (buttons) discord.jobs.once(edit(discord, thread, id, { components: [] }));
    return outbox.length > 0;
  }

  async #showProgress(): Promise<number> {
    const discord = this.#discord;
    const told = this.#kept?.value;
    if (!told?.place || told.place.channel === this.#gone) return 0;
    const reading = await discord.store.plans.read(this.#id);
    const text = signed(discord.name(), [], await progressOf(discord.store, reading));
    const rest = await this.#live.show(told.place, text);
    if (isFinished(reading.plan) && told.revision === reading.revision && told.outbox.length === 0) {
      await discord.store.rooms.mark(discord.holder, this.#id, { settled: reading.revision });
    }
    return rest;
  }
}
