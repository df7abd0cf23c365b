// Which rooms there are, which repository a room stands for, and which room a plan belongs in.

import { roomRepository } from "../app/chats/find-room-repository.ts";
import { type RoomConfig, roomsOf } from "../config/discord.ts";
import { Failure, hasCode } from "../core/errors.ts";
import type { Plan, Repository } from "../core/plan/state.ts";
import { findRepository } from "../git/repository/read.ts";
import { type DiscordContext, digest } from "./context.ts";

/** Stored before a mention's plan is, so that after a crash the plan can still be known as that mention's. */
export interface Start {
  message: string;
  repo: string;
  /** The digest of its text. */
  brief: string;
  /** When the repository's newest plan until then was made. */
  after: number;
}

export function startsName(room: string): string {
  return `starts ${room}`;
}

export function isStartOf({ repo, brief, after }: Start, plan: Plan): boolean {
  return plan.repo.id === repo && plan.createdAt > after && digest(plan.brief.text) === brief;
}

export function roomConfig({ config }: DiscordContext, channel: string): RoomConfig | undefined {
  return config.rooms?.find((room) => room.channel === channel);
}

/** For a channel that is no room's, the repository that `serve` was started in. */
export async function repositoryOf(discord: DiscordContext, channel: string): Promise<Repository> {
  const { context } = discord.runtime;
  const room = roomConfig(discord, channel);
  if (room) return roomRepository(context, room);
  return findRepository(context.cwd).catch((error: unknown) => {
    if (!hasCode(error, "NO_REPOSITORY")) throw error;
    throw new Failure(
      "NO_REPOSITORY",
      `This channel has no repository. Add \`{ "channel": "${channel}", "repo": "…" }\` to "discord.rooms" in config.json.`,
    );
  });
}

/** Where it was started, or else the first room of its repository, or else the channel for all the rest. */
export async function roomFor(discord: DiscordContext, plan: Plan): Promise<string> {
  let latest: { room: string; message: bigint } | undefined;
  for (const room of roomsOf(discord.config)) {
    const { starts = [] } = (await discord.store.rooms.record<{ starts: Start[] }>(startsName(room))) ?? {};
    const start = starts.findLast((each) => isStartOf(each, plan));
    if (start && (!latest || BigInt(start.message) > latest.message)) latest = { room, message: BigInt(start.message) };
  }
  if (latest) return latest.room;
  for (const { channel } of discord.config.rooms ?? []) {
    const repo = await repositoryOf(discord, channel).catch(discord.complain);
    if (repo?.id === plan.repo.id) return channel;
  }
  return discord.config.channel;
}
