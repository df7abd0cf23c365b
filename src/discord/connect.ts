// Speaks to Discord for one connection: takes the lock that only one `serve` may have, connects, and opens the door.

import { setMaxListeners } from "node:events";
import { messageOf } from "../core/errors.ts";
import { CONNECTION, type Connection, DISCORD_LOCK } from "../store/discord-state.ts";
import { thisProcessAs } from "../store/holders.ts";
import { DiscordConnection } from "./connection.ts";
import { type DiscordContext, discordContextFor } from "./context.ts";
import { openDoor } from "./door.ts";

interface Connecting extends Pick<DiscordContext, "runtime" | "config" | "masker" | "complain"> {
  token: string;
  leaseSeconds: number;
  notice(text: string): void;
}

/** Counted in workers' leases. Each beat is a write that wakes every process on the store, so they are few. */
const LEASES = { betweenBeats: 4, untilLapse: 6 };
const LONGEST_LEASE_SECONDS = 60;

/** Returns at once if another `serve` has the lock, and otherwise throws why the connection ended. */
export async function connect(connecting: Connecting, stop: AbortSignal): Promise<void> {
  const { runtime, config, token, masker, notice, complain } = connecting;
  const { holders, rooms } = runtime.store;
  const lease = Math.min(connecting.leaseSeconds, LONGEST_LEASE_SECONDS);
  const holder = thisProcessAs();
  const ended = new AbortController();
  const signal = AbortSignal.any([stop, ended.signal]);
  const end = (why: unknown): void => ended.abort(why);
  setMaxListeners(0, signal); // each job listens
  const beat = (): Promise<void> => holders.beat(holder, lease * LEASES.untilLapse);
  // Not the workers' heartbeat, whose quick ticks would be most of what an idle `serve` does.
  const beats = setInterval(
    () =>
      beat()
        .then(() => rooms.requireSpeaker(holder.id))
        .catch(end),
    lease * LEASES.betweenBeats * 1000,
  );
  const record = (connection: Connection): Promise<void> => rooms.keep(holder.id, CONNECTION, connection);
  let line: DiscordConnection | undefined;
  try {
    await beat();
    if (!(await holders.tryLock(DISCORD_LOCK, holder.id))) return;
    const { entry } = await import("./client-entry.ts");
    line = new DiscordConnection(entry(), config, token, signal, end);
    const bot = await line.connected;
    await record({ holder: holder.id, bot: bot.name });
    notice(`connected as ${bot.name}.`);
    await openDoor(discordContextFor({ runtime, config, bot, line, holder: holder.id, masker, signal, end, complain }));
    signal.throwIfAborted();
  } catch (error) {
    // One that has lost the lock is refused, and the fault is then no news.
    if (!stop.aborted) await record({ fault: masker.clean(messageOf(error)) }).catch(() => {});
    throw error;
  } finally {
    end(null);
    clearInterval(beats);
    await line?.closed;
    await holders.forget(holder.id).catch(() => {}); // it lapses by itself then
  }
}
