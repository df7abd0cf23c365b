// Commits what the user says to a plan from Discord: a reply in its thread, a button or a slash command.

import type { APIMessage } from "discord.js";
import { answerQuestion } from "../app/plans/answer-question.ts";
import { driveHere } from "../app/plans/drive-here.ts";
import { budgetChanges } from "../app/plans/set-budget.ts";
import type { UserRequest } from "../core/plan/commands.ts";
import type { Plan } from "../core/plan/state.ts";
import type { PlanView } from "../core/views/status.ts";
import { paragraphs } from "../core/words.ts";
import type { Traffic } from "./channel-traffic.ts";
import { type DiscordContext, digest } from "./context.ts";
import { readMessageText } from "./message-text.ts";
import { isAfter, type Post } from "./posts.ts";
import { asksOf, commandFor } from "./rules/replies.ts";

/** Style 3 is green, and 4 is red. */
const BUTTONS = [
  { action: "accept", label: "Accept", style: 3 },
  { action: "cancel", label: "Cancel", style: 4 },
] as const;

function keyOf(source: string): string {
  return `discord:${source}`;
}

/** They name the draft that they stand under, so that they can never act on a later one. */
export function draftButtons({ id, actions }: PlanView, ask: string): NonNullable<Post["buttons"]> {
  return BUTTONS.flatMap(({ action, ...look }) =>
    actions.includes(action) ? { id: `${action}:${ask}:${id}`, ...look } : [],
  );
}

/** `source` is the id of the message or interaction. */
export async function commit(
  { runtime, store }: DiscordContext,
  plan: Plan,
  command: UserRequest,
  source: string,
): Promise<PlanView> {
  const budget = command.type === "accept" && { budget: budgetChanges({}, false, plan.settings.budget) };
  const whole = { ...command, ...budget, by: "user" } as const;
  if (whole.type === "answer") await answerQuestion(runtime.host(), plan.id, whole, keyOf(source));
  else await store.plans.commit(plan.id, whole, keyOf(source));
  return driveHere(runtime, plan.id);
}

/** What it did is told through the ledger. Gives what the user should know besides. */
export async function takeReply(
  discord: DiscordContext,
  id: string,
  { marks }: Traffic,
  message: APIMessage,
): Promise<string | null> {
  // After a crash the same words would stand for another command, since the plan has moved on.
  if (await discord.store.rooms.hasCommitted(id, keyOf(message.id))) return null;
  const { text: typed, files, leftOut } = await readMessageText(discord, message);
  const text = paragraphs(typed, ...files.map((file) => file.text));
  if (!text) return leftOut;
  const { plan } = await discord.store.plans.read(id);
  const open = new Map(asksOf(plan).map((ask) => [digest(ask.identity), ask]));
  const above = marks.filter((mark) => isAfter(message.id, mark.id));
  const seen = [...open].flatMap(([key, ask]) => (above.some((mark) => mark.ask === key) ? ask : []));
  const target = marks.find((mark) => mark.id === message.message_reference?.message_id);
  const ask = target?.ask ? (open.get(target.ask) ?? "closed") : null;
  await commit(discord, plan, commandFor(plan, { text, seen, to: { ask, goal: target?.goal ?? null } }), message.id);
  return leftOut;
}
