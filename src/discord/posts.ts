// A message that is ready to go, and how to send it so that it arrives once. It is stored, nonce and all, before it is sent.

import { randomBytes } from "node:crypto";
import type { APIMessage } from "discord.js";
import { clip } from "../core/words.ts";
import type { DiscordContext, StoredValue } from "./context.ts";
import { isRefusal } from "./faults.ts";
import { fitMessage, splitMessage } from "./rules/split.ts";

export interface Post {
  nonce: string;
  content: string;
  file?: string;
  ping?: string[];
  buttons?: { id: string; label: string; style: number }[];
  /** What a reply to it is about. */
  goal?: string;
  ask?: string;
}

/** A channel or a thread, and the room that it is or belongs to. */
export interface Channel {
  channel: string;
  room: string;
}

const LONGEST_SPLIT = 16_000;
const LONGEST_FILE = 1_000_000;
const PREVIEW = 1500;
/** Their mentions must fit the first message. */
const MOST_PINGED = 50;
const SUPPRESS_EMBEDS = 1 << 2;

/** The most messages that Discord lists at once. */
export const PAGE = 100;
export const PINGS_NOBODY = { allowed_mentions: { parse: [] } } as const;

function postOf(content: string): Post {
  return { nonce: randomBytes(12).toString("hex"), content };
}

type Extras = Omit<Post, "nonce" | "content" | "file">;

/** A text as messages or, if it is very long, as a file. */
export function compose(discord: DiscordContext, said: string, extras: Extras = {}): Post[] {
  const text = discord.masker.clean(said).trim();
  if (text.length <= LONGEST_SPLIT) return inParts(text, extras);
  const preview = inParts(fitMessage(text, PREVIEW), extras);
  return preview.map((post, index) =>
    index === preview.length - 1 ? { ...post, file: clip(text, LONGEST_FILE) } : post,
  );
}

/** The first of the messages pings, and the last has the buttons. */
export function inParts(text: string, { ping: users = [], buttons, goal, ask }: Extras): Post[] {
  const ping = [...new Set(users)].slice(0, MOST_PINGED);
  return splitMessage([...ping.map((user) => `<@${user}>`), text].join(" ")).map((content, index, { length }) => ({
    ...postOf(content),
    goal,
    ask,
    ...(index === 0 && ping.length > 0 && { ping }),
    ...(index === length - 1 && buttons && { buttons }),
  }));
}

/** Gives the message's id. */
export async function send(discord: DiscordContext, { channel, room }: Channel, post: Post): Promise<string> {
  const { nonce, content, file, ping, buttons } = post;
  const components = buttons?.map(({ id, label, style }) => ({ type: 2, custom_id: id, label, style }));
  const body = {
    content,
    nonce,
    enforce_nonce: true,
    flags: SUPPRESS_EMBEDS,
    allowed_mentions: { parse: [], ...(ping && { users: ping }) },
    ...(components && { components: [{ type: 1, components }] }),
  };
  const { id } = await discord.request<APIMessage>(
    {
      method: "post",
      route: `/channels/${channel}/messages`,
      body,
      ...(file && { file: { name: "message.md", text: file } }),
    },
    { to: "post a message", room, needs: channel === room ? "SendMessages" : "SendMessagesInThreads" },
  );
  return id;
}

/** Up to a page of messages, oldest first: the newest or, with `after`, those that follow it. */
export async function history(
  discord: DiscordContext,
  { channel, room }: Channel,
  after?: string,
): Promise<APIMessage[]> {
  const page = await discord.request<APIMessage[]>(
    { method: "get", route: `/channels/${channel}/messages`, query: { limit: String(PAGE), ...(after && { after }) } },
    { to: "list messages", room, needs: "ReadMessageHistory" },
  );
  return Array.isArray(page) ? page.toSorted(byAge) : [];
}

/** Discord forgets a nonce within minutes. So a post that may have arrived, after the message `sent`, is looked for. */
export async function findSent(
  discord: DiscordContext,
  channel: Channel,
  post: Post,
  sent: string | null,
): Promise<string | null> {
  const newest = await history(discord, channel).catch((error: unknown) => {
    if (isRefusal(error)) return []; // the nonce is all that is left
    throw error;
  });
  // Discord strips some characters that show as nothing.
  const visible = (text: string): string => text.replace(/[\s\p{C}\ufffd]/gu, "");
  const found = newest.find(
    ({ id, author, content }) =>
      author.id === discord.bot.id && isAfter(id, sent) && visible(content) === visible(post.content),
  );
  return found?.id ?? null;
}

export function isAfter(id: string, other: string | null): boolean {
  return other === null || BigInt(id) > BigInt(other);
}

export function byAge(one: APIMessage, other: APIMessage): number {
  return Number(BigInt(one.id) - BigInt(other.id));
}

/** A message that stands alone, where others go through an outbox. */
export interface Single {
  id: string | null;
  /** Set from before it is sent until its id is known. Meanwhile `id` is that of the one that it replaces. */
  sending: Post | null;
}

/** Sends the one that was being sent, if there is one, and otherwise `content`. Gives what it sent. */
export async function sendSingle(
  discord: DiscordContext,
  channel: Channel,
  kept: StoredValue<Single>,
  content: string,
): Promise<{ id: string; content: string }> {
  const { sending, id: old } = kept.value;
  const post = sending ?? postOf(content);
  if (!sending) await kept.set({ sending: post });
  const id = (sending && (await findSent(discord, channel, post, old))) ?? (await send(discord, channel, post));
  await kept.set({ id, sending: null });
  return { id, content: post.content };
}
