// Notifications that are owed to the user.

import type { Database } from "./database.ts";

export class Outbox {
  constructor(db: Database) {
    void db;
  }
}
