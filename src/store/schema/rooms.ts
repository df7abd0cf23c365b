// The tables of the Discord door.

import type { Migration } from "../migrations.ts";

export type RoomsTables = Record<never, never>;

export const ROOMS: Migration = { number: 4, name: "rooms", statements: [] };
