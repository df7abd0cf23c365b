// Makes this `serve` the one that speaks to Discord, or has it stand by, and connects again after a fault.

import type { LongRunning } from "../app/process/long-running.ts";
import type { DiscordConfig } from "../config/discord.ts";
import { hasCode, messageOf } from "../core/errors.ts";
import { createMasker } from "../system/secrets/masking.ts";
import { connect } from "./connect.ts";
import { missingToken, SetupFault } from "./faults.ts";
import { pause } from "./jobs.ts";

const STAND_BY_MS = 10_000;
/** Discord resets the token of a bot that logs in 1,000 times in a day. */
const RETRY_MS = { first: 1000, setup: 60_000, longest: 300_000 };
const SAME_NOTICE_MS = 600_000;

/** Resolves when `stop` aborts. Throws only if there is no token, which no retry can change. */
export async function stayConnected(
  runtime: LongRunning,
  config: DiscordConfig,
  leaseSeconds: number,
  stop: AbortSignal,
): Promise<void> {
  const { holders, rooms } = runtime.store;
  const token = runtime.context.env[config.tokenEnv]?.trim().replace(/^Bot\s+/i, "");
  if (!token) throw missingToken(config);
  const masker = createMasker([token]);
  const noticed = new Map<string, number>();
  const notice = (text: string): void => {
    for (const [said, at] of noticed) if (Date.now() - at > SAME_NOTICE_MS) noticed.delete(said);
    if (noticed.has(text)) return;
    noticed.set(text, Date.now());
    runtime.host().progress(`Discord: ${masker.clean(text)}`);
  };
  const complain = (error: unknown): void => notice(`${messageOf(error)} [DISCORD_FAILED]`);

  for (let retry = RETRY_MS.first; !stop.aborted; ) {
    const began = Date.now();
    try {
      const speaker = await rooms.speaker();
      if (speaker !== null && (await holders.lives(speaker))) {
        if (noticed.size === 0) notice("another `serve` speaks to it. This one takes over if that one stops.");
        await pause(STAND_BY_MS, stop);
      } else await connect({ runtime, config, token, leaseSeconds, masker, notice, complain }, stop);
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
