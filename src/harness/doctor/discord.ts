// doctor's check of the Discord bot, from the config and from what `serve` last found. It does not call Discord.

import { roomRepository } from "../../app/chats/find-room-repository.ts";
import type { Context } from "../../app/process/context.ts";
import type { DiscordConfig } from "../../config/discord.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { hasCode } from "../../core/errors.ts";
import { CONNECTION, type Connection } from "../../store/discord-state.ts";
import { type Finding, ok, warning } from "./finding.ts";
import { withStore } from "./machine.ts";

export async function checkDiscord(context: Context): Promise<Finding[]> {
  const config = loadHomeConfig(context.home).discord;
  if (!config) return [];
  const found = [await checkConnection(context, config)];
  if (config.users.length === 0) found.push(warning("Nobody can use the bot.", 'Add your id to "discord.users".'));
  for (const room of config.rooms ?? []) {
    await roomRepository(context, room).catch((error: unknown) => {
      if (!hasCode(error, "NO_REPOSITORY")) throw error;
      found.push(warning(`No plan can start in channel ${room.channel}.`, error.message));
    });
  }
  return found;
}

function checkConnection(context: Context, { tokenEnv }: DiscordConfig): Promise<Finding> {
  return withStore(context, async ({ rooms, holders }) => {
    const [speaker, last] = [await rooms.speaker(), await rooms.record<Connection>(CONNECTION)];
    if (last && "fault" in last)
      return warning(`The last connection failed: ${last.fault}`, "Mend that, and keep `steadyhand serve` running.");
    if (last && last.holder === speaker && (await holders.lives(speaker))) return ok(`Connected as ${last.bot}.`);
    const token = context.env[tokenEnv]?.trim() ? "" : ', with the token in the variable that "discord.tokenEnv" names';
    return warning("The bot is not connected.", `Start \`steadyhand serve\`${token}.`);
  });
}
