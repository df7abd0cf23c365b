// Each run of setup or of a check while it goes on, and how long it took. They are kept among the transcripts, under
// an id of their own beside the plan's, and like those they go past the core and the ledger.

import type { Fence } from "../core/plan/commands.ts";
import { publicId } from "../core/plan/find-goals.ts";
import type { Plan } from "../core/plan/state.ts";
import type { RunningView } from "../core/views/status.ts";
import { iso } from "../system/time-formats.ts";
import type { Database } from "./database.ts";
import type { PlanReading, Plans } from "./plans.ts";
import { nextPosition } from "./rows.ts";

export interface CommandRun {
  kind: "setup" | "check";
  command: string;
  /** Masked. */
  lastLine: string;
  /** So far, unless it has ended. */
  durationMs: number;
  ended: boolean;
}

export interface StoredRun extends CommandRun {
  startedAt: number;
}

/** No plan's or chat's id has a slash. */
export function runsIdOf(plan: string): string {
  return `${plan}/commands`;
}

function columnsOf(run: CommandRun): { kind: "output" | "tool"; text: string } {
  return { kind: run.ended ? "output" : "tool", text: JSON.stringify(run) };
}

export class CommandRuns {
  readonly #db: Database;
  readonly #plans: Plans;

  constructor(db: Database, plans: Plans) {
    this.#db = db;
    this.#plans = plans;
  }

  /** Gives its position. */
  add(plan: string, fence: Fence, holder: string, run: CommandRun): Promise<number> {
    return this.#plans.fenced(plan, fence, async (sql, now, { edition }) => {
      const position = await nextPosition(sql, "transcripts", runsIdOf(plan));
      const whose = { plan_id: runsIdOf(plan), position, edition, goal_id: fence.goal, session: holder, turn: null };
      await sql
        .insertInto("transcripts")
        .values({ ...whose, role: run.kind, at: now - run.durationMs, ...columnsOf(run) })
        .execute();
      return position;
    });
  }

  /** Not fenced: a holder that has lost its goal must still be able to say that its command has ended. */
  async update(plan: string, position: number, run: CommandRun): Promise<void> {
    await this.#db.write(
      (sql) =>
        sql
          .updateTable("transcripts")
          .set(columnsOf(run))
          .where("plan_id", "=", runsIdOf(plan))
          .where("position", "=", position)
          .execute(),
      { plan },
    );
  }

  /** Those that a live holder is running. */
  async running({ plan, live }: Pick<PlanReading, "plan" | "live">): Promise<RunningView[]> {
    if (live.length === 0) return [];
    const rows = await this.#db.read((sql) =>
      sql
        .selectFrom("transcripts")
        .select(["goal_id", "at", "text"])
        .where("plan_id", "=", runsIdOf(plan.id))
        .where("kind", "=", "tool")
        .where("session", "in", live)
        .orderBy("position")
        .execute(),
    );
    return rows.map(({ goal_id: goal, at, text }) => {
      const { kind, command, lastLine }: CommandRun = JSON.parse(text);
      return { goal: goal === null ? null : publicId(goal), kind, command, startedAt: iso(at), lastLine };
    });
  }

  async all({ id, edition }: Plan): Promise<StoredRun[]> {
    const rows = await this.#db.read((sql) =>
      sql
        .selectFrom("transcripts")
        .select(["at", "text"])
        .where("plan_id", "=", runsIdOf(id))
        .where("edition", "=", edition)
        .execute(),
    );
    return rows.map(({ at, text }) => ({ ...JSON.parse(text), startedAt: at }));
  }
}
