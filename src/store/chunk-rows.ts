// Writes the chunks of a transcript, inside another's transaction.

import type { Decision } from "../core/plan/change.ts";
import { PLANNING } from "../core/plan/find-goals.ts";
import type { Sql, Tables } from "./database.ts";
import { announce } from "./feed.ts";
import { inParts, nextPosition } from "./rows.ts";

export interface Chunk {
  session: string;
  role: string;
  /**
   * "failed": a tool call did, and this is its title again. "message": the user's, given to a turn. "answer": the name of
   * the option that a "permission" got. "error": why the turn broke off.
   */
  kind: "prompt" | "text" | "thought" | "tool" | "output" | "failed" | "message" | "permission" | "answer" | "error";
  text: string;
  /** The id of the tool call, the permission or the message that it belongs to. Earlier releases kept none. */
  ref?: string;
}

/** In characters. A longer one is stored in pieces. */
const LONGEST_CHUNK = 16_384;

type SharedColumns = Pick<Tables["transcripts"], "plan_id" | "edition" | "goal_id" | "turn" | "at">;

export async function insertChunks(sql: Sql, shared: SharedColumns, chunks: readonly Chunk[]): Promise<void> {
  const { plan_id, edition, goal_id, turn, at } = shared;
  const after = (await nextPosition(sql, "transcripts", plan_id)) - 1;
  const rows: Tables["transcripts"][] = [];
  for (const { session, role, kind, text: whole, ref = null } of chunks) {
    // Each tool chunk stands for one call, so a long title is cut and not continued.
    for (const text of pieces(whole).slice(0, kind === "tool" ? 1 : undefined)) {
      // Spelt out, since spreading two objects into each row costs more time and memory than inserting it.
      const position = after + rows.length + 1;
      rows.push({ plan_id, edition, goal_id, turn, at, session, role, kind, text, ref, position });
    }
  }
  for (const part of inParts(rows)) await sql.insertInto("transcripts").values(part).execute();
  const through = after + rows.length;
  await announce(sql, { type: "chunks", id: plan_id, goal: goal_id, after, through });
}

function pieces(text: string): string[] {
  const all: string[] = [];
  for (let from = 0; from < text.length; ) {
    const cutsCharacter = (text.codePointAt(from + LONGEST_CHUNK - 1) ?? 0) > 0xffff;
    const to = from + LONGEST_CHUNK - Number(cutsCharacter);
    all.push(text.slice(from, to));
    from = to;
  }
  return all;
}

/** Ends the transcript of each turn that this decision says has failed, or was lost with its worker, with the reason. */
export async function insertTurnErrors(sql: Sql, { plan, entries }: Decision, at: number): Promise<void> {
  const lostWorker = entries.some(({ kind }) => kind === "lease.takeover");
  for (const entry of entries) {
    if (entry.kind !== "turn.failed" && !(entry.kind === "turn.interrupted" && lostWorker)) continue;
    const { session, role, outcome } = entry.data;
    const text = outcome.kind === "failed" ? outcome.message : "Its worker died or stopped answering during this turn.";
    const shared = { plan_id: plan.id, edition: plan.edition, goal_id: entry.goal ?? PLANNING, turn: null, at };
    await insertChunks(sql, shared, [{ session, role, kind: "error", text }]);
  }
}
