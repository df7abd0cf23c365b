// The part of config.json that says where to reach the user on Discord.

import * as z from "zod";
import { list, object, text } from "./values.ts";

export interface DiscordConfig {
  tokenEnv: string;
  channel: string;
  users: string[];
  apiUrl?: string;
}

const discordId = z.string("a Discord id in double quotes").regex(/^\d+$/, "a Discord id, which has only digits");

export const discord = object({
  tokenEnv: text.default("DISCORD_TOKEN").describe("The name of the variable that holds the bot's token."),
  channel: discordId.describe("The id of the channel to post in."),
  users: list(discordId).describe("The ids of the users who may give commands."),
  apiUrl: z.url("a URL").optional().describe("The address of Discord's API."),
});
