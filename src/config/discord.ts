// The part of config.json that says where to reach the user on Discord.

import * as z from "zod";
import { list, object, roles, string, text } from "./values.ts";

export type RoomConfig = z.infer<typeof room>;
export type DiscordConfig = z.infer<typeof discord>;

const discordId = z.string("a Discord id in double quotes").regex(/^\d+$/, "a Discord id, which has only digits");

const room = object({
  channel: discordId.describe("The id of a text channel."),
  repo: string
    .regex(/^~?\/[^\0]*$/, 'the whole path of a repository, such as "~/code/shop"')
    .describe(
      "The repository whose plans have their threads there, and in which a mention starts one. It may be a package's folder.",
    ),
  roles: roles.describe("The roles of plans that are started in this room, over those of both config files."),
});

export const discord = object({
  tokenEnv: text.default("DISCORD_TOKEN").describe("The name of the variable that holds the bot's token."),
  channel: discordId.describe("The id of the channel that gets every plan that has no room."),
  users: list(discordId).describe("The ids of the users who may give commands, and whom a question pings."),
  apiUrl: z.url("a URL").optional().describe("The address of Discord's API."),
  rooms: list(room).optional().describe("Channels that are each bound to a repository."),
});

export function roomsOf({ channel, rooms = [] }: DiscordConfig): string[] {
  return [...new Set([channel, ...rooms.map((room) => room.channel)])];
}
