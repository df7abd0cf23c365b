// Slash commands and buttons.

import type { APIInteraction } from "discord.js";
import { roomsOf } from "../config/discord.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { viewPlan } from "../core/views/status.ts";
import { code, paragraphs } from "../core/words.ts";
import { type DiscordContext, digest } from "./context.ts";
import { isRefusal } from "./faults.ts";
import { pause } from "./jobs.ts";
import { PINGS_NOBODY } from "./posts.ts";
import { commit } from "./replies.ts";
import { plansText, usageText } from "./room.ts";
import { asksOf } from "./rules/replies.ts";
import { fitMessage } from "./rules/split.ts";
import { describeStatus, headline, plain, signed } from "./words.ts";

const PLAN = [{ type: 3, name: "plan", description: "The plan's id. In a plan's thread, that plan." }];
const COMMANDS = [
  { name: "status", description: "Shows a plan, or this room's plans.", options: PLAN },
  { name: "pause", description: "Stops a plan's agents, and keeps their work.", options: PLAN },
  { name: "resume", description: "Carries on with a paused or stopped plan.", options: PLAN },
  { name: "cancel", description: "Ends a plan for good.", options: PLAN },
  { name: "usage", description: "Shows each agent's state and usage." },
].map((command) => ({ ...command, type: 1 }));

const KIND = { command: 2, button: 3 } as const;
const RESPONSE = { message: 4, later: 5 };
const ONLY_FOR_THEM = 1 << 6;
/** Discord gives up on an interaction that has no response after three seconds. */
const PATIENCE_MS = 1000;

export async function registerCommands(desk: DiscordContext): Promise<void> {
  try {
    await desk.request(
      { method: "put", route: `/applications/${desk.bot.application}/commands`, body: COMMANDS },
      { to: "register the slash commands" },
    );
  } catch (error) {
    if (!isRefusal(error)) throw error;
    desk.complain(`${error.message} Invite the bot with the scope "applications.commands".`);
  }
}

/** `planOf` gives the plan of a thread. */
export async function respond(
  desk: DiscordContext,
  interaction: APIInteraction,
  planOf: Map<string, string>,
): Promise<void> {
  if (interaction.type !== KIND.command && interaction.type !== KIND.button) return;
  const { id, token } = interaction;
  const obeyed = desk.obeys(interaction.member?.user ?? interaction.user);
  await desk.store.rooms.requireSpeaker(desk.holder);
  const said = obeyed
    ? perform(desk, interaction, planOf).catch(messageOf)
    : Promise.resolve('You are not in "discord.users", so nothing was done.');
  const message = said.then((text) => ({
    content: fitMessage(desk.masker.clean(signed(desk.name(), [], text))),
    ...PINGS_NOBODY,
  }));
  const early = await Promise.race([message, pause(PATIENCE_MS, desk.signal)]);
  const purpose = { to: "take the response to a command" };
  const body = { type: early ? RESPONSE.message : RESPONSE.later, data: { ...early, flags: ONLY_FOR_THEM } };
  try {
    await desk.request({ method: "post", route: `/interactions/${id}/${token}/callback`, body, auth: false }, purpose);
  } finally {
    await message;
  }
  if (early) return;
  const route = `/webhooks/${desk.bot.application}/${token}/messages/@original` as const;
  await desk.request({ method: "patch", route, body: await message, auth: false }, purpose);
}

async function perform(
  desk: DiscordContext,
  { id, data, channel, channel_id }: APIInteraction,
  planOf: Map<string, string>,
): Promise<string> {
  if (data && "custom_id" in data) return press(desk, data.custom_id, id);
  const name = data?.name;
  if (name === "usage") return usageText(desk);
  const here = channel?.id ?? channel_id ?? "";
  const room = roomsOf(desk.config).includes(here) ? here : desk.config.channel;
  const given = data && "options" in data ? data.options?.[0] : undefined;
  const named = given && "value" in given ? String(given.value).trim() : planOf.get(here);
  if (name === "status") {
    if (named === undefined) return plansText(desk, room);
    return describeStatus(viewPlan(await desk.store.plans.read(named)));
  }
  if (name !== "pause" && name !== "resume" && name !== "cancel")
    throw new Failure("BAD_USAGE", "That is not a command of mine.");
  const { plan } = await desk.store.plans.read(named ?? (await onlyPlan(desk, here, name)));
  const view = await commit(desk, plan, { type: name }, id);
  return paragraphs(headline(view), view.reason && plain(view.reason, 500));
}

async function onlyPlan({ store }: DiscordContext, room: string, command: string): Promise<string> {
  const [first, ...others] = (await store.rooms.plansIn(room, 0)).map(({ id }) => id);
  if (first && others.length === 0) return first;
  const standing = first ? `${[first, ...others].map(code).join(", ")} are open here.` : "No plan is open here.";
  throw new Failure("BAD_USAGE", `${standing} Use /${command} in a plan's thread, or give it the plan's id.`);
}

async function press(desk: DiscordContext, button: string, source: string): Promise<string> {
  const [type, ask, id = ""] = button.split(":");
  const { plan } = await desk.store.plans.read(id);
  if ((type !== "accept" && type !== "cancel") || !asksOf(plan).some(({ identity }) => digest(identity) === ask)) {
    throw new Failure(
      "WRONG_STATE",
      "That draft was settled or changed since, so nothing was done. /status shows the plan.",
    );
  }
  return headline(await commit(desk, plan, { type }, source));
}
