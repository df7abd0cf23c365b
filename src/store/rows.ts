// Adding rows to the tables that only grow.

import type { Sql } from "./database.ts";

/** A statement takes only so many parameters. */
export const ROWS_PER_STATEMENT = 200;

export function* inParts<T>(rows: readonly T[]): Generator<T[]> {
  for (let start = 0; start < rows.length; start += ROWS_PER_STATEMENT) {
    yield rows.slice(start, start + ROWS_PER_STATEMENT);
  }
}

export async function nextPosition(
  sql: Sql,
  table: "command_runs" | "evidence" | "transcripts",
  plan: string,
): Promise<number> {
  const { last } = await sql
    .selectFrom(table)
    .select(({ fn }) => fn.max("position").as("last"))
    .where("plan_id", "=", plan)
    .executeTakeFirstOrThrow();
  return (last ?? 0) + 1;
}
