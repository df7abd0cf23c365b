// The repository that a Discord room is bound to.

import { homedir } from "node:os";
import { join } from "node:path";
import type { RoomConfig } from "../config/discord.ts";
import { Failure, hasCode } from "../core/errors.ts";
import type { Repository } from "../core/plan.ts";
import { findRepository } from "../git/repository.ts";
import type { Context } from "./context.ts";

export async function roomRepository({ env }: Context, { channel, repo }: RoomConfig): Promise<Repository> {
  try {
    return await findRepository(repo.startsWith("~/") ? join(env.HOME ?? homedir(), repo.slice(2)) : repo);
  } catch (error) {
    if (!hasCode(error, "NO_REPOSITORY")) throw error;
    throw new Failure(
      "NO_REPOSITORY",
      `${repo} is not a git repository. Correct "repo" for channel ${channel} under "discord.rooms" in config.json.`,
    );
  }
}
