// The store: the only thing that steadyhand's processes share.

import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { Failure } from "../core/errors.ts";
import { CONFINED_FROM } from "../system/home.ts";
import { databaseUrl } from "../system/shared-store.ts";
import { ArtifactStore } from "./artifacts.ts";
import { CommandRuns } from "./command-runs.ts";
import { StoreCopier } from "./copy-to-shared.ts";
import type { Database, KeepWaiting } from "./database.ts";
import { DiscordState } from "./discord-state.ts";
import { EvidenceLog } from "./evidence.ts";
import { Feed } from "./feed.ts";
import { Holders, type IsDead, isDeadHere } from "./holders.ts";
import { Imports } from "./imports.ts";
import { Items } from "./items.ts";
import { Ledger } from "./ledger.ts";
import { Logins } from "./logins.ts";
import { migrate } from "./migrate.ts";
import { MIGRATIONS } from "./migrations.ts";
import { Outbox } from "./outbox.ts";
import { Plans } from "./plans.ts";
import { Requests } from "./requests.ts";
import { Sessions } from "./sessions.ts";
import { IN_MEMORY, openSqliteDatabase } from "./sqlite.ts";
import { Tips } from "./tips.ts";
import { Transcripts } from "./transcripts.ts";
import { Workers } from "./workers.ts";

export interface Store {
  /** The name of the server that it is on, which other machines may use too. Null for a file in the home. */
  shared: string | null;
  plans: Plans;
  items: Items;
  workers: Workers;
  ledger: Ledger;
  evidence: EvidenceLog;
  artifacts: ArtifactStore;
  tips: Tips;
  transcripts: Transcripts;
  runs: CommandRuns;
  sessions: Sessions;
  requests: Requests;
  feed: Feed;
  holders: Holders;
  logins: Logins;
  imports: Imports;
  moves: StoreCopier;
  outbox: Outbox;
  rooms: DiscordState;
  close(): Promise<void>;
}

export interface StoreOptions {
  /** Without it, a home that has no store yet gives an empty one and stays untouched. */
  create: boolean;
  keepWaiting?: KeepWaiting;
  /** Null for the home's own SQLite file, whatever the environment says. */
  url?: string | null;
}

/** A confined program finds the home empty, and would be told only that something is missing there. */
export function requireUnconfined(home: string): void {
  if (process.env[CONFINED_FROM] !== home) return;
  throw new Failure(
    "USER_ONLY",
    "Only the user can reach steadyhand's plans. Say what you need with your steadyhand tool.",
  );
}

export async function openStore(
  home: string,
  { create, keepWaiting, url = databaseUrl() }: StoreOptions,
): Promise<Store> {
  requireUnconfined(home);
  const path = join(home, "store.db");
  if (url && create) mkdirSync(home, { recursive: true, mode: 0o700 });
  const db = url
    ? await (await import("./postgres/postgres.ts")).openPostgresDatabase(url, keepWaiting)
    : await openSqliteDatabase(create || existsSync(path) ? path : IN_MEMORY, keepWaiting);
  try {
    await migrate(db, MIGRATIONS);
  } catch (error) {
    await db.close();
    throw error;
  }
  return storeOn(db, isDeadHere);
}

export function storeOn(db: Database, isDead: IsDead): Store {
  const holders = new Holders(db, isDead);
  const plans = new Plans(db, holders);
  return {
    shared: db.server?.name ?? null,
    plans,
    items: new Items(db, holders),
    workers: new Workers(db, isDead),
    holders,
    logins: new Logins(db, holders),
    ledger: new Ledger(db),
    imports: new Imports(db),
    moves: new StoreCopier(db),
    evidence: new EvidenceLog(db, plans),
    artifacts: new ArtifactStore(db),
    tips: new Tips(db),
    transcripts: new Transcripts(db, plans),
    runs: new CommandRuns(db, plans),
    sessions: new Sessions(db, holders),
    requests: new Requests(db),
    feed: new Feed(db),
    outbox: new Outbox(db),
    rooms: new DiscordState(db),
    close: () => db.close(),
  };
}
