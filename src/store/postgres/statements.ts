// The statements that open and close a transaction. All of the coordination between machines is in these.

import { DAY } from "../../core/time.ts";
import type { FeedChange, Scope } from "../database.ts";
import { KEPT, PRUNE_EVERY } from "../feed.ts";
import { type Connection, literal } from "./connection.ts";
import { CHANNEL } from "./listener.ts";

/** How long a client that is frozen, or cut off, can keep what it has locked. */
const STALL_MS = 3000;
const LOCK_WAIT_MS = 15_000;
const RECEIPTS_KEPT_MS = 30 * DAY;

const NOW = "floor(extract(epoch from clock_timestamp()) * 1000)::bigint";
const LIMITS = [
  `set local idle_in_transaction_session_timeout = ${STALL_MS}`,
  `set local tcp_user_timeout = ${2 * STALL_MS}`,
  `set local lock_timeout = ${LOCK_WAIT_MS}`,
];

/** `skipped`: the plan's row is locked by another. */
export interface Begun {
  now: number;
  skipped?: boolean;
}

export function advisoryKey(name: string): string {
  return `hashtextextended(${literal(`steadyhand ${name}`)}, 0)`;
}

export const BEGIN_READ = ["begin isolation level repeatable read read only", ...LIMITS, `select ${NOW} as now`];

/** Each statement sees what was committed before it began, so those after the lock see all that its last holder did. */
export function beginWrite(scope: Scope): string[] {
  const begin = ["begin isolation level read committed", ...LIMITS];
  if (scope.name) begin.push(`select pg_advisory_xact_lock(${advisoryKey(scope.name)})`);
  if (!("plan" in scope)) return [...begin, `select ${NOW} as now`];
  const row = `select 1 from plans where id = ${literal(scope.plan)}`;
  if (!scope.skipLocked) return [...begin, `${row} for update`, `select ${NOW} as now`];
  return [...begin, `select ${NOW} as now, exists(${row}) and not exists(${row} for update skip locked) as skipped`];
}

/**
 * Feed entries are numbered under a lock that lasts to the commit, so their order is the commits' and has no gap. The
 * receipt tells, after a connection has dropped, whether its last commit went through.
 */
export function commit({ id, serial }: Connection, entries: readonly FeedChange[], withReceipt: boolean): string[] {
  const wrote = entries.length > 0 ? "true" : "pg_current_xact_id_if_assigned() is not null";
  const receipt = `insert into receipts select '${id}', ${serial}, ${NOW} where ${wrote}
    on conflict (connection) do update set serial = excluded.serial, at = excluded.at`;
  const head = "(select coalesce(max(position), 0) from feed)";
  const numbered = entries.flatMap((entry) => {
    const text = literal(JSON.stringify(entry));
    return `with added as (insert into feed values (${head} + 1, ${text}) returning position),
      due as (select position from added where position % ${PRUNE_EVERY} = 0),
      old_entries as (delete from feed where position <= (select position from due) - ${KEPT}),
      old_receipts as (delete from receipts where exists (select from due) and at < ${NOW} - ${RECEIPTS_KEPT_MS})
      select pg_notify('${CHANNEL}', ${text})`;
  });
  return [
    ...(withReceipt ? [receipt] : []),
    ...(entries.length > 0 ? [`select pg_advisory_xact_lock(${advisoryKey("feed")})`, ...numbered] : []),
    "commit",
  ];
}
