// Reads from Hermes's store which conversations have a prompt stored. It writes nothing there, and takes out no prompt.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../core/errors.ts";
import { openSqlite, type SqliteDatabase } from "../system/sqlite.ts";
import { type Conversation, FINAL_END_REASONS, UNKNOWN_PROMPT } from "./rules/hermes.ts";

/** Older stores have the text in the place of its hash. Its length is then all that tells one from another. */
const TRACES = {
  system_prompt_hash: "nullif(system_prompt_hash, '')",
  system_prompt: "'length ' || nullif(length(system_prompt), 0)",
};

/** All that are live and have a prompt stored, or only the one with that id. */
export function storedPrompts(folder: string, id: string | null = null): Conversation[] | { failure: string } {
  const path = join(folder, "state.db");
  if (!existsSync(path)) return [];
  let db: SqliteDatabase | undefined;
  try {
    db = openSqlite(path, { readonly: true, fileMustExist: true, timeout: 2000 });
    const columns = db.prepare("select name from pragma_table_info('sessions')").pluck().all();
    const traces = Object.entries(TRACES).flatMap(([column, trace]) => (columns.includes(column) ? trace : []));
    const prompt = traces.length > 0 ? `coalesce(${traces.join(", ")}, null)` : `'${UNKNOWN_PROMPT}'`;
    const live = `(ended_at is null or coalesce(end_reason, '') not in (${FINAL_END_REASONS.map(() => "?")}))`;
    const query = `select coalesce(cast(id as text), '') as id, cast(${prompt} as text) as prompt from sessions
      where ${live} and ${prompt} is not null ${id === null ? "" : "and id = ?"} order by id`;
    return db.prepare<string[], Conversation>(query).all(...FINAL_END_REASONS, ...(id === null ? [] : [id]));
  } catch (error) {
    return { failure: `${path} cannot be read (${messageOf(error)})` };
  } finally {
    db?.close();
  }
}
