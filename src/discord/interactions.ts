// Slash commands and buttons.

import type { APIInteraction } from "discord.js";
import { roomsOf } from "../config/discord.ts";
import { Failure, messageOf } from "../core/errors.ts";
import { viewPlan } from "../core/views/status.ts";
import { code, paragraphs } from "../core/words.ts";
import { readByStart } from "../store/plan-ids.ts";
import type { PlanReading } from "../store/plans.ts";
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

export async function registerCommands(discord: DiscordContext): Promise<undefined> {
  const route = `/applications/${discord.bot.application}/commands` as const;
  try {
    await discord.request({ method: "put", route, body: COMMANDS }, { to: "register the slash commands" });
  } catch (error) {
    if (!isRefusal(error)) throw error;
    discord.complain(`${error.message} Invite the bot with the scope "applications.commands".`);
  }
}

/** `planOf` gives the plan of a thread. */
export async function respond(
  discord: DiscordContext,
  interaction: APIInteraction,
  planOf: Map<string, string>,
): Promise<void> {
  if (interaction.type !== KIND.command && interaction.type !== KIND.button) return;
  const { id, token } = interaction;
  const obeyed = discord.obeys(interaction.member?.user ?? interaction.user);
  await discord.store.rooms.requireSpeaker(discord.holder);
  const said = obeyed
    ? perform(discord, interaction, planOf).catch(messageOf)
    : Promise.resolve('You are not in "discord.users", so nothing was done.');
  const message = said.then((text) => ({
    content: fitMessage(discord.masker.clean(signed(discord.name(), [], text))),
    ...PINGS_NOBODY,
  }));
  const early = await Promise.race([message, pause(PATIENCE_MS, discord.signal)]);
  const purpose = { to: "take the response to a command" };
  const body = { type: early ? RESPONSE.message : RESPONSE.later, data: { ...early, flags: ONLY_FOR_THEM } };
  try {
    await discord.request(
      { method: "post", route: `/interactions/${id}/${token}/callback`, body, auth: false },
      purpose,
    );
  } finally {
    await message;
  }
  if (early) return;
  const route = `/webhooks/${discord.bot.application}/${token}/messages/@original` as const;
  await discord.request({ method: "patch", route, body: await message, auth: false }, purpose);
}

async function perform(
  discord: DiscordContext,
  { id, data, channel, channel_id }: APIInteraction,
  planOf: Map<string, string>,
): Promise<string> {
  if (data && "custom_id" in data) return press(discord, data.custom_id, id);
  const name = data?.name;
  if (name === "usage") return usageText(discord);
  const here = channel?.id ?? channel_id ?? "";
  const room = roomsOf(discord.config).includes(here) ? here : discord.config.channel;
  const given = data && "options" in data ? data.options?.[0] : undefined;
  const named = given && "value" in given ? String(given.value).trim() : planOf.get(here);
  const read = (start: string): Promise<PlanReading> =>
    readByStart(discord.store, start, async () => (await discord.store.rooms.plansIn(room, 0)).map((plan) => plan.id));
  if (name === "status") {
    if (named === undefined) return plansText(discord, room);
    return describeStatus(viewPlan(await read(named)));
  }
  if (name !== "pause" && name !== "resume" && name !== "cancel")
    throw new Failure("BAD_USAGE", "That is not a command of mine.");
  const { plan } = await read(named ?? (await onlyPlan(discord, here, name)));
  const view = await commit(discord, plan, { type: name }, id);
  return paragraphs(headline(view), view.reason && plain(view.reason, 500));
}

async function onlyPlan({ store }: DiscordContext, room: string, command: string): Promise<string> {
  const [first, ...others] = (await store.rooms.plansIn(room, 0)).map(({ id }) => id);
  if (first && others.length === 0) return first;
  const openPlans = first ? `${[first, ...others].map(code).join(", ")} are open here.` : "No plan is open here.";
  throw new Failure("BAD_USAGE", `${openPlans} Use /${command} in a plan's thread, or give it the plan's id.`);
}

async function press(discord: DiscordContext, button: string, source: string): Promise<string> {
  const [type, ask, id = ""] = button.split(":");
  const { plan } = await discord.store.plans.read(id);
  if ((type !== "accept" && type !== "cancel") || !asksOf(plan).some(({ identity }) => digest(identity) === ask)) {
    throw new Failure(
      "WRONG_STATE",
      "That draft was settled or changed since, so nothing was done. /status shows the plan.",
    );
  }
  return headline(await commit(discord, plan, { type }, source));
}
