// Each run of setup or of a check while it goes on, and how long it took. They go past the core and the ledger.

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

function columnsOf(run: CommandRun): { ended: number; record: string } {
  return { ended: Number(run.ended), record: JSON.stringify(run) };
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
      const position = await nextPosition(sql, "command_runs", plan);
      const whose = { plan_id: plan, position, edition, goal_id: fence.goal, holder };
      await sql
        .insertInto("command_runs")
        .values({ ...whose, at: now - run.durationMs, ...columnsOf(run) })
        .execute();
      return position;
    });
  }

  /** Not fenced: a holder that has lost its goal must still be able to say that its command has ended. */
  async update(plan: string, position: number, run: CommandRun): Promise<void> {
    await this.#db.write(
      (sql) =>
        sql
          .updateTable("command_runs")
          .set(columnsOf(run))
          .where("plan_id", "=", plan)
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
        .selectFrom("command_runs")
        .select(["goal_id", "at", "record"])
        .where("plan_id", "=", plan.id)
        .where("ended", "=", 0)
        .where("holder", "in", live)
        .orderBy("position")
        .execute(),
    );
    return rows.map(({ goal_id: goal, at, record }) => {
      const { kind, command, lastLine }: CommandRun = JSON.parse(record);
      return { goal: goal === null ? null : publicId(goal), kind, command, startedAt: iso(at), lastLine };
    });
  }

  async all({ id, edition }: Plan): Promise<StoredRun[]> {
    const rows = await this.#db.read((sql) =>
      sql
        .selectFrom("command_runs")
        .select(["at", "record"])
        .where("plan_id", "=", id)
        .where("edition", "=", edition)
        .execute(),
    );
    return rows.map(({ at, record }) => ({ ...JSON.parse(record), startedAt: at }));
  }
}
