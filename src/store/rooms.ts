// What Discord has been told, and what has been read from it.

import type { Database } from "./database.ts";

export class Rooms {
  constructor(db: Database) {
    void db;
  }
}
