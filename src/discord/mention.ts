// Makes a draft of a message that mentions the bot in a room.

import type { APIMessage } from "discord.js";
import { chooseRoles } from "../agents/catalog.ts";
import { roomFolder } from "../app/chats/find-room-repository.ts";
import { preparePlan, settingsFor, storePlan } from "../app/plans/create-plan.ts";
import { driveHere } from "../app/plans/drive-here.ts";
import { decodeBrief } from "../brief/decode.ts";
import { Failure } from "../core/errors.ts";
import { paragraphs } from "../core/words.ts";
import { type DiscordContext, digest } from "./context.ts";
import { isStartOf, repositoryOf, roomConfig, type Start, startsName } from "./find-room.ts";
import { mentionsBot, readMessageText } from "./message-text.ts";

const STARTS_KEPT = 20;

/** Gives what the user should know besides. The plan's thread shows the draft. */
export async function startFrom(discord: DiscordContext, room: string, message: APIMessage): Promise<string | null> {
  if (!mentionsBot(discord, message)) return null;
  const { store, runtime } = discord;
  const kept = await discord.keep<{ starts: Start[] }>(startsName(room), { starts: [] });
  const begun = kept.value.starts.find((start) => start.message === message.id);
  if (begun && (await wasStored(discord, begun))) return null;

  const { text, files, leftOut } = await readMessageText(discord, message);
  const [file, ...others] = files;
  if (others.length > 0)
    throw new Failure("BAD_USAGE", "A plan has one brief. Send each file with a mention of its own.");
  if (!file && !text) {
    throw new Failure(
      "BAD_USAGE",
      paragraphs(leftOut, "Mention me with what you want done, or attach a brief in Markdown."),
    );
  }
  const repo = await repositoryOf(discord, room);
  const config = roomConfig(discord, room);
  const context = config ? { ...runtime.context, cwd: roomFolder(runtime.context, config) } : runtime.context;
  const brief = file
    ? { text: file.text, source: file.name }
    : { text: decodeBrief(Buffer.from(text), "message"), source: "message" };
  const prepared = await preparePlan(context, brief);
  const roles = config?.roles;
  prepared.settings = settingsFor(context, repo.path, (agents, given) => chooseRoles(agents, { ...given, ...roles }));
  if (file && text) {
    // Parsed with the file, the words would become part of its last goal.
    prepared.text = paragraphs(prepared.text, text);
    prepared.outline.context = paragraphs(prepared.outline.context, text);
  }

  const [newest] = await store.plans.ids(repo.id);
  const after = newest === undefined ? 0 : (await store.plans.read(newest)).plan.createdAt;
  const start = { message: message.id, repo: repo.id, brief: digest(prepared.text), after };
  await kept.set({ starts: [...kept.value.starts.filter((each) => each !== begun), start].slice(-STARTS_KEPT) });
  const { id } = await storePlan(context, store, prepared, true);
  await driveHere(runtime, id);
  const unseen = prepared.dirty && `${repo.path} has changes that are not committed. \`${id}\` will not see them.`;
  return paragraphs(leftOut, unseen) || null;
}

async function wasStored({ store }: DiscordContext, start: Start): Promise<boolean> {
  for (const id of await store.plans.ids(start.repo)) {
    const { plan } = await store.plans.read(id);
    if (plan.createdAt <= start.after) break;
    if (isStartOf(start, plan)) return true;
  }
  return false;
}
