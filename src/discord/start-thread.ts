// Starts a plan's thread from a message in its room. Discord makes one thread of a message, however often it is asked.

import type { APIChannel } from "discord.js";
import type { Plan } from "../core/plan/state.ts";
import { code } from "../core/words.ts";
import type { DiscordContext } from "./context.ts";
import { CODES, isRefusal } from "./faults.ts";
import { type Single, sendSingle } from "./posts.ts";
import { oneLine, plain, signed } from "./words.ts";

const LONGEST_NAME = 100;
const WEEK_MINUTES = 10_080;

/** Gives the thread's id. `left` counts the plan's earlier threads: the same count gives the same thread. */
export async function startThread(discord: DiscordContext, plan: Plan, room: string, left: number): Promise<string> {
  const kept = await discord.keep<Single>(`starter ${plan.id} ${room} ${left}`, { id: null, sending: null });
  const title = discord.masker.clean(plan.title);
  const again = left > 0 ? ` (thread ${left + 1})` : "";
  const text = signed(discord.name(), [], `Plan ${code(plan.id)}: ${plain(title, 200)}${again}`);
  const { id: sent, sending } = kept.value;
  const id = sent !== null && !sending ? sent : (await sendSingle(discord, { channel: room, room }, kept, text)).id;
  const body = { name: oneLine(title, LONGEST_NAME) || plan.id, auto_archive_duration: WEEK_MINUTES };
  try {
    const thread = await discord.request<APIChannel>(
      { method: "post", route: `/channels/${room}/messages/${id}/threads`, body },
      { to: "start a thread", room, needs: "CreatePublicThreads" },
    );
    return thread.id;
  } catch (error) {
    if (isRefusal(error, CODES.threadExists)) return id;
    if (isRefusal(error, CODES.unknownMessage)) await kept.set({ id: null });
    throw error;
  }
}
