// What can go wrong with Discord, in words that name the setting to change.

import type { DiscordConfig } from "../config/discord.ts";
import { Failure } from "../core/errors.ts";

/** What the bot needs in each room: discord.js's name for it, and the one in Discord's settings. */
export const PERMISSIONS = {
  ViewChannel: "View Channel",
  SendMessages: "Send Messages",
  CreatePublicThreads: "Create Public Threads",
  SendMessagesInThreads: "Send Messages in Threads",
  ReadMessageHistory: "Read Message History",
  AttachFiles: "Attach Files",
  PinMessages: "Pin Messages",
} as const;

export type Permission = keyof typeof PERMISSIONS;

/** Discord's own error codes. */
export const CODES = {
  unknownChannel: 10003,
  unknownMessage: 10008,
  missingAccess: 50001,
  wrongChannelType: 50024,
  archived: 50083,
  threadExists: 160004,
  locked: 160005,
} as const;

/** Only the user can mend it. */
export class SetupFault extends Failure {
  constructor(message: string) {
    super("DISCORD_FAILED", message);
  }
}

/** Discord answered, and did not do what was asked. */
export class Refusal extends Failure {
  readonly status: number;
  readonly reason: number;

  constructor(status: number, reason: number, message: string) {
    super("DISCORD_FAILED", message);
    this.status = status;
    this.reason = reason;
  }
}

/** With no codes, any refusal. */
export function isRefusal(error: unknown, ...codes: number[]): error is Refusal {
  return error instanceof Refusal && (codes.length === 0 || codes.includes(error.reason));
}

/** Someone may have put the token itself where its variable's name belongs. */
function variable({ tokenEnv }: DiscordConfig): string {
  return `${/^[A-Za-z_]\w{0,49}$/.test(tokenEnv) ? `${tokenEnv}, ` : ""}the variable that "discord.tokenEnv" names`;
}

export function missingToken(config: DiscordConfig): SetupFault {
  return new SetupFault(`there is no token in ${variable(config)}. Set it, and start \`serve\` again.`);
}

export function badToken(config: DiscordConfig): SetupFault {
  return new SetupFault(
    `it refused the token in ${variable(config)}. Get a new one in the Developer Portal (Bot, Reset Token), ` +
      "and start `serve` again.",
  );
}

export function gatewayClosed(config: DiscordConfig, code: number): SetupFault {
  if (code === 4004) return badToken(config);
  return new SetupFault(
    code === 4014
      ? 'the bot lacks an intent. Turn on "Message Content Intent" in the Developer Portal (Bot, Privileged Gateway Intents).'
      : `its gateway closed for good, with code ${code}. Check "discord.apiUrl" in config.json.`,
  );
}

export function unreachable({ apiUrl }: DiscordConfig, why: string): Failure {
  const where = apiUrl ? 'the address in "discord.apiUrl"' : "its API";
  return new Failure("DISCORD_FAILED", `could not reach ${where} (${why}). Messages wait, and it is tried again.`);
}

/** A room as the config has it. */
function nameRoom({ rooms = [] }: DiscordConfig, channel: string): string {
  const index = rooms.findIndex((room) => room.channel === channel);
  return `channel ${channel} ("discord.${index < 0 ? "" : `rooms[${index}].`}channel")`;
}

export function lacks(config: DiscordConfig, room: string, missing: readonly Permission[]): string {
  const names = missing.map((permission) => `"${PERMISSIONS[permission]}"`).join(", ");
  return `the bot lacks ${names} in ${nameRoom(config, room)}. Allow that in Edit Channel, Permissions.`;
}

/** What a request is for, so that its refusal can be explained. */
export interface Purpose {
  /** Completes "refused to …". */
  to: string;
  room?: string;
  needs?: Permission;
}

export function explain(
  config: DiscordConfig,
  { to, room, needs }: Purpose,
  { status, reason, message }: Refusal,
): Refusal {
  const said = (text: string): Refusal => new Refusal(status, reason, text);
  if (room && (reason === CODES.unknownChannel || reason === CODES.wrongChannelType)) {
    return said(`${nameRoom(config, room)} is not a text channel that it knows. Copy the channel's id again.`);
  }
  if (room && reason === CODES.missingAccess) {
    return said(`${lacks(config, room, ["ViewChannel"])} If the bot is not in that server, invite it.`);
  }
  if (room && needs && status === 403 && reason !== CODES.locked) return said(lacks(config, room, [needs]));
  return said(`it refused to ${to}: ${message} (HTTP ${status}).`);
}
