// migrate: moves this home's plans into PostgreSQL.

import { currentContext } from "../../app/process/context.ts";
import { Failure } from "../../core/errors.ts";
import { count } from "../../core/words.ts";
import { databaseUrl } from "../../system/shared-store.ts";
import { type Migrated, migrateHome } from "../../transfer/migrate.ts";
import { oneLine } from "../describe.ts";
import { columns, type Printing, print } from "../output.ts";
import { withStore } from "../with-store.ts";

export async function migrate(options: Printing & { dryRun?: boolean }): Promise<void> {
  const context = currentContext();
  if (!databaseUrl()) {
    throw new Failure(
      "BAD_USAGE",
      "Say where the plans go: set STEADYHAND_DATABASE_URL to postgres://…, and try again.",
    );
  }
  const migration = await withStore(context, { create: false, url: null }, (own) =>
    withStore(context, { create: false }, (shared) =>
      migrateHome({ home: context.home, own, shared }, options.dryRun === true),
    ),
  );
  print(options, migration, describeMigration);
}

function describeMigration({ dryRun, database, plans, chats, tips }: Migrated): string {
  const moved = dryRun ? "would be moved" : "moved";
  const rows = plans.map(({ from, id, outcome, branch, origin }) => [
    from,
    `${outcome === "moved" ? moved : "was there already"}${id === from ? "" : ` as ${id}`}`,
    oneLine(origin ? `${branch} at ${origin}` : "no origin: only this machine can work on it"),
  ]);
  const amount = `${count(plans.filter(({ outcome }) => outcome === "moved").length, "plan")} and ${count(chats, "chat")}${tips > 0 ? `, with ${count(tips, "tip")},` : ""}`;
  return `${rows.length > 0 ? `${columns(rows)}\n\n` : ""}${amount} ${moved} to ${database}. The home's own store is kept.`;
}
