// Makes this `serve` the one that speaks to Discord, or has it stand by, and connects again after a fault.

import { randomBytes } from "node:crypto";
import { setMaxListeners } from "node:events";
import type { Resident } from "../app/resident.ts";
import type { DiscordConfig } from "../config/discord.ts";
import { hasCode, messageOf } from "../core/errors.ts";
import { thisProcessAs } from "../store/holders.ts";
import { CONNECTION, type Connection, DISCORD_LOCK } from "../store/rooms.ts";
import { createMasker } from "../system/secrets.ts";
import { deskFor } from "./desk.ts";
import { openDoor } from "./door.ts";
import { missingToken, SetupFault } from "./faults.ts";
import { pause } from "./jobs.ts";
import { Line } from "./line.ts";

const STAND_BY_MS = 10_000;
/** Discord resets the token of a bot that logs in 1,000 times in a day. */
const RETRY_MS = { first: 1000, setup: 60_000, longest: 300_000 };
const SAME_NOTICE_MS = 600_000;
/** In workers' leases. Each beat is a write that wakes every process on the store, so they are few. */
const LEASES = { betweenBeats: 4, untilLapse: 6 };
const LONGEST_LEASE_SECONDS = 60;

/** Resolves when `stop` aborts. Throws only if there is no token, which no retry can change. */
export async function keepDuty(
  resident: Resident,
  config: DiscordConfig,
  leaseSeconds: number,
  stop: AbortSignal,
): Promise<void> {
  const { holders, rooms } = resident.store;
  const token = resident.context.env[config.tokenEnv]?.trim().replace(/^Bot\s+/i, "");
  if (!token) throw missingToken(config);
  const lease = Math.min(leaseSeconds, LONGEST_LEASE_SECONDS);
  const masker = createMasker([token]);
  const noticed = new Map<string, number>();
  const notice = (text: string): void => {
    for (const [said, at] of noticed) if (Date.now() - at > SAME_NOTICE_MS) noticed.delete(said);
    if (noticed.has(text)) return;
    noticed.set(text, Date.now());
    resident.host().notice(`Discord: ${masker.clean(text)}`);
  };
  const complain = (error: unknown): void => notice(`${messageOf(error)} [DISCORD_FAILED]`);

  async function speak(token: string): Promise<void> {
    const holder = thisProcessAs(randomBytes(4).toString("hex"));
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
    let line: Line | undefined;
    try {
      await beat();
      if (!(await holders.tryLock(DISCORD_LOCK, holder.id))) return;
      const { entry } = await import("./client-entry.ts");
      line = new Line(entry(), config, token, signal, end);
      const bot = await line.connected;
      await record({ holder: holder.id, bot: bot.name });
      notice(`connected as ${bot.name}.`);
      await openDoor(deskFor({ resident, config, bot, line, holder: holder.id, masker, signal, end, complain }));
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

  for (let retry = RETRY_MS.first; !stop.aborted; ) {
    const began = Date.now();
    try {
      const speaker = await rooms.speaker();
      if (speaker !== null && (await holders.lives(speaker))) {
        if (noticed.size === 0) notice("another `serve` speaks to it. This one takes over if that one stops.");
        await pause(STAND_BY_MS, stop);
      } else await speak(token);
    } catch (error) {
      if (stop.aborted) return;
      if (hasCode(error, "LEASE_LOST")) {
        notice(error.message);
        continue;
      }
      complain(error);
      if (Date.now() - began > RETRY_MS.longest) retry = RETRY_MS.first;
      await pause(error instanceof SetupFault ? Math.max(retry, RETRY_MS.setup) : retry, stop);
      retry = Math.min(retry * 2, RETRY_MS.longest);
    }
  }
}
