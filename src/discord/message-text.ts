// The text of a user's message, and of the files that came with it.

import type { APIAttachment, APIMessage } from "discord.js";
import { decodeBrief, MAX_BRIEF_BYTES } from "../brief/decode.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { withTimeLimit } from "../system/time-limits.ts";
import type { DiscordContext } from "./context.ts";

const DOWNLOAD_SECONDS = 20;
const TEXT_FILE = /\.(md|markdown|txt)$/i;

export interface MessageText {
  /** Without mentions of the bot. */
  text: string;
  files: { name: string; text: string }[];
  /** Says which files were not read, if any. */
  leftOut: string | null;
}

function mentionsOf({ bot }: DiscordContext): RegExp {
  return new RegExp(`<@(?:${[`!?${bot.id}`, ...bot.roles.map((role) => `&${role}`)].join("|")})>[ \\t]*`, "g");
}

export function mentionsBot(discord: DiscordContext, { content }: APIMessage): boolean {
  return mentionsOf(discord).test(content);
}

export async function readMessageText(
  discord: DiscordContext,
  { content, attachments = [] }: APIMessage,
): Promise<MessageText> {
  const readable = attachments.filter(
    ({ filename, content_type: type }) => TEXT_FILE.test(filename) || type?.startsWith("text/"),
  );
  const others = attachments.filter((file) => !readable.includes(file)).map(({ filename }) => filename);
  return {
    text: content.replace(mentionsOf(discord), "").trim(),
    files: await Promise.all(
      readable.map(async (file) => ({ name: file.filename, text: await download(discord, file) })),
    ),
    leftOut: others.length > 0 ? `Only text files are read, so this was left out: ${others.join(", ")}.` : null,
  };
}

async function download(discord: DiscordContext, { url, filename }: APIAttachment): Promise<string> {
  const bytes = await withTimeLimit(DOWNLOAD_SECONDS, discord.signal, (signal) => fetchStart(url, signal)).catch(
    (error: unknown) => {
      throw new Failure("DISCORD_FAILED", `Could not download ${filename} (${messageOf(error)}). Send it again.`);
    },
  );
  return decodeBrief(bytes, filename);
}

/** Stops once it has more than a brief may be. */
async function fetchStart(url: string, signal: AbortSignal): Promise<Buffer> {
  const response = await fetch(url, { signal });
  if (!response.ok) throw new Error(`HTTP ${response.status}`);
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of response.body ?? []) {
    parts.push(part);
    size += part.length;
    if (size > MAX_BRIEF_BYTES) break;
  }
  return Buffer.concat(parts);
}
