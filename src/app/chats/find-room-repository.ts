// The repository that a Discord room is bound to.

import type { RoomConfig } from "../../config/discord.ts";
import { Failure, hasCode } from "../../core/errors.ts";
import type { Repository } from "../../core/plan/state.ts";
import { findRepository } from "../../git/repository/read.ts";
import { expandHome } from "../../system/home.ts";
import type { Context } from "../process/context.ts";

/** The repository's root, or a package in it. */
export function roomFolder({ env }: Context, { repo }: RoomConfig): string {
  return expandHome(repo, env.HOME);
}

export async function roomRepository(context: Context, room: RoomConfig): Promise<Repository> {
  const { channel, repo } = room;
  try {
    return await findRepository(roomFolder(context, room));
  } catch (error) {
    if (!hasCode(error, "NO_REPOSITORY")) throw error;
    throw new Failure(
      "NO_REPOSITORY",
      `${repo} is not a git repository. Correct "repo" for channel ${channel} under "discord.rooms" in config.json.`,
    );
  }
}
