// The tables of the Discord door.

import type { Migration } from "../migrations.ts";

export interface RoomsTables {
  /** What one part of the door must remember, as JSON. Each row has one writer. */
  discord_records: { name: string; state: string };
  /** `settled` is the revision at which the plan was over and nothing of it was left to say, or 0. */
  discord_threads: { plan_id: string; room: string | null; thread: string | null; settled: number };
}

export const ROOMS: Migration = {
  number: 4,
  name: "rooms",
  statements: [
    "create table discord_records (name text primary key, state text not null)",
    "create table discord_threads (plan_id text primary key, room text, thread text, settled integer not null)",
  ],
};
