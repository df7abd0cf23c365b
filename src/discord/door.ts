// The Discord door while it is connected: it passes the store's changes and the gateway's events to rooms and threads.

import { once } from "node:events";
import { roomsOf } from "../config/discord.ts";
import type { DiscordContext } from "./context.ts";
import { lacks } from "./faults.ts";
import { repositoryOf } from "./find-room.ts";
import { registerCommands, respond } from "./interactions.ts";
import { type Listener, openRoom } from "./room.ts";
import { PlanThread } from "./thread.ts";

/** How much of what happened before the first connection ever is still told. */
const HISTORY_MS = 3_600_000;

/** Resolves once the connection's signal has aborted and nothing more runs. */
export async function openDoor(discord: DiscordContext): Promise<void> {
  const { store, config, jobs, signal } = discord;
  const first = await discord.keep("door", { since: Date.now() - HISTORY_MS });
  await first.set({});
  const planOf = await store.rooms.threads();

  for (const [room, missing] of Object.entries(discord.bot.lacks)) {
    if (missing.length > 0) discord.complain(lacks(config, room, missing));
  }
  for (const { channel } of config.rooms ?? []) jobs.once(repositoryOf(discord, channel));
  const rooms = new Map(roomsOf(config).map((room) => [room, openRoom(discord, room)]));
  const threads = new Map<string, PlanThread>();
  const threadOf = (id: string): PlanThread => {
    const thread =
      threads.get(id) ??
      new PlanThread(discord, id, {
        since: first.value.since,
        opened({ channel, room }): void {
          planOf.set(channel, id);
          rooms.get(room)?.board.wake();
        },
      });
    threads.set(id, thread);
    return thread;
  };
  const listenerIn = (channel: string): Listener | undefined => {
    const plan = planOf.get(channel);
    return plan === undefined ? rooms.get(channel) : threadOf(plan);
  };

  let position: number | null = null;
  const follow = jobs.add(async () => {
    const page = position === null ? null : await store.feed.after(position);
    if (page === null) {
      const head = await store.feed.head();
      for (const id of await store.rooms.unsettled()) threadOf(id).changed();
      position = head;
    }
    for (const { change, position: at } of page ?? []) {
      if (change.type === "plan") threadOf(change.id).changed();
      else if (change.type === "chunks") threads.get(change.id)?.progress.wake();
      position = at;
    }
    if (page?.some(({ change }) => change.type !== "chunks") ?? true)
      for (const { board } of rooms.values()) board.wake();
    if (page?.length !== 0) follow.wake();
  });
  const stopListening = discord.runtime.changes.listen(follow.wake);
  follow.wake();
  jobs.add(() => registerCommands(discord)).wake();

  let connections = 0;
  try {
    discord.line.listen((event) => {
      if (event.kind === "interaction") jobs.once(respond(discord, event.interaction, planOf));
      else if (event.kind === "deleted") listenerIn(event.channel)?.deleted(event.message);
      else if (event.kind === "message") {
        if (event.message.author.id !== discord.bot.id) listenerIn(event.message.channel_id)?.inbox.hear(event.message);
      } else if (++connections > 1) for (const each of [...rooms.values(), ...threads.values()]) each.inbox.catchUp();
    });
  } catch (error) {
    discord.end(error); // at an event that came while the door was opening
  }

  if (!signal.aborted) await once(signal, "abort");
  stopListening();
  await jobs.finished();
}
