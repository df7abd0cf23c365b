// One room: its mentions, and the pinned message that shows its plans and the agents' usage.

import { viewAgent } from "../app/agents/agents.ts";
import { viewPlan } from "../core/views/status.ts";
import { paragraphs } from "../core/words.ts";
import { ChannelTraffic, UNUSED } from "./channel-traffic.ts";
import type { DiscordContext } from "./context.ts";
import { CODES, isRefusal } from "./faults.ts";
import { Inbox } from "./inbox.ts";
import type { Job } from "./jobs.ts";
import { LiveMessage } from "./live-message.ts";
import { startFrom } from "./mention.ts";
import { describePlans, describeUsage, signed } from "./words.ts";

const FINISHED_SHOWN = 3;
const BOARD_REST_MS = 1000;

/** What the door passes on to a room or a thread. */
export interface Listener {
  inbox: Inbox;
  /** With null, the channel itself was deleted. */
  deleted(message: string | null): void;
}

export async function plansText({ store }: DiscordContext, room: string): Promise<string> {
  const plans = (await store.rooms.plansIn(room, FINISHED_SHOWN)).map(async ({ id, thread }) => {
    return { view: viewPlan(await store.plans.read(id)), thread };
  });
  return describePlans(await Promise.all(plans));
}

export async function usageText({ runtime }: DiscordContext): Promise<string> {
  const host = runtime.host();
  const found = host.agents.filter((agent) => agent.found);
  return describeUsage(await Promise.all(found.map((agent) => viewAgent(host, agent, null))));
}

export function openRoom(discord: DiscordContext, room: string): Listener & { board: Job } {
  const channel = { channel: room, room };
  const inbox = new Inbox(() => talk.hurry());
  const message = new LiveMessage(discord, `board ${room}`);
  let traffic: ChannelTraffic | undefined;

  const talk = discord.jobs.add(async () => {
    traffic ??= new ChannelTraffic(discord, channel, await discord.keep(`room ${room}`, UNUSED));
    await traffic.read(inbox, (written) => startFrom(discord, room, written));
    await traffic.send();
  });
  const board = discord.jobs.add(async () => {
    const text = signed(discord.name(), [], paragraphs(await usageText(discord), await plansText(discord, room)));
    const rest = await message.show(channel, text);
    pin.wake();
    return Math.max(rest, BOARD_REST_MS);
  });
  const pin = discord.jobs.add(async () => {
    const { id } = message;
    const kept = await discord.keep<{ id: string | null }>(`pin ${room}`, { id: null });
    if (id === null || id === kept.value.id) return;
    try {
      await discord.request(
        { method: "put", route: `/channels/${room}/messages/pins/${id}` },
        { to: "pin a message", room, needs: "PinMessages" },
      );
    } catch (error) {
      if (isRefusal(error, CODES.unknownMessage) && message.deleted(id)) board.wake();
      throw error;
    }
    await kept.set({ id });
  });

  talk.wake();
  board.wake();
  return {
    board,
    inbox,
    deleted(id: string | null): void {
      if (id !== null && message.deleted(id)) board.wake();
    },
  };
}
