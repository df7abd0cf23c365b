// What every part of the door works with, for as long as one connection lasts.

import { createHash } from "node:crypto";
import type { APIUser } from "discord.js";
import type { LongRunning } from "../app/process/long-running.ts";
import type { DiscordConfig } from "../config/discord.ts";
import { assistantName } from "../config/persona-file.ts";
import { hasCode } from "../core/errors.ts";
import type { Store } from "../store/store.ts";
import type { Masker } from "../system/secrets/masking.ts";
import type { Bot, Request } from "./client-protocol.ts";
import type { DiscordConnection } from "./connection.ts";
import { explain, isRefusal, type Purpose } from "./faults.ts";
import { Jobs } from "./jobs.ts";

interface Connected {
  runtime: LongRunning;
  config: DiscordConfig;
  bot: Bot;
  line: DiscordConnection;
  holder: string;
  masker: Masker;
  /** Aborts when the connection is over. */
  signal: AbortSignal;
  end(why: unknown): void;
  complain(error: unknown): void;
}

/** A record in the store. `value` changes only once the change is stored. */
export interface StoredValue<T> {
  readonly value: T;
  set(change: Partial<T>): Promise<void>;
}

export interface DiscordContext extends Connected {
  store: Store;
  jobs: Jobs;
  /** The assistant's name. */
  name(): string;
  obeys(user: Pick<APIUser, "id" | "bot"> | undefined): boolean;
  request<T>(request: Request, purpose: Purpose): Promise<T>;
  keep<T extends object>(name: string, first: T): Promise<StoredValue<T>>;
}

export function discordContextFor(connected: Connected): DiscordContext {
  const { runtime, config, line, holder } = connected;
  const { store } = runtime;
  return {
    ...connected,
    store,
    jobs: new Jobs(connected.signal, (error) =>
      (hasCode(error, "LEASE_LOST") ? connected.end : connected.complain)(error),
    ),
    name: () => assistantName(runtime.context.home),
    obeys: (user) => user !== undefined && !user.bot && config.users.includes(user.id),
    async request<T>(request: Request, purpose: Purpose): Promise<T> {
      await store.rooms.requireSpeaker(holder);
      return line.request<T>(request).catch((error: unknown) => {
        throw isRefusal(error) ? explain(config, purpose, error) : error;
      });
    },
    async keep<T extends object>(name: string, first: T): Promise<StoredValue<T>> {
      const kept = {
        value: { ...first, ...(await store.rooms.record<T>(name)) },
        async set(change: Partial<T>): Promise<void> {
          const next = { ...kept.value, ...change };
          await store.rooms.keep(holder, name, next);
          kept.value = next;
        },
      };
      return kept;
    },
  };
}

export function digest(text: string): string {
  return createHash("sha256").update(text).digest("hex").slice(0, 16);
}
