// Every run of a check, with its output, its tests and its artifacts. A plan's state names these by id.

import { createHash } from "node:crypto";
import type { SelectQueryBuilder } from "kysely";
import type { Fence } from "../core/plan/commands.ts";
import type { Plan } from "../core/plan/state.ts";
import type { TryResult } from "../core/proof/runs.ts";
import type { Evidence } from "../core/proof/state.ts";
import type { TestReport } from "../core/proof/test-results.ts";
import { keepArtifacts } from "./artifacts.ts";
import type { Database, Sql, Tables } from "./database.ts";
import type { Plans } from "./plans.ts";
import { nextPosition } from "./rows.ts";

export interface EvidenceRecord extends Evidence {
  at: number;
  output: string;
}

/** A plan that replaces another may have another setup, so it reuses none of that one's passes. */
function subjectOf({ edition }: Plan, command: string, tree: string): string {
  return createHash("sha256").update(`${edition}\0${tree}\0${command}`).digest("hex");
}

export class EvidenceLog {
  readonly #db: Database;
  readonly #plans: Plans;

  constructor(db: Database, plans: Plans) {
    this.#db = db;
    this.#plans = plans;
  }

  add(
    plan: string,
    fence: Fence,
    tree: string,
    result: Omit<Evidence, "id">,
    { output, report, contents }: Pick<TryResult, "output" | "report" | "contents">,
  ): Promise<Evidence> {
    return this.#plans.fenced(plan, fence, async (sql, at, current) => {
      const position = await nextPosition(sql, "evidence", plan);
      const artifacts = result.artifacts && contents && (await keepArtifacts(sql, plan, result.artifacts, contents));
      const evidence = { id: String(position), ...result, ...(artifacts && { artifacts }) };
      const row = { plan_id: plan, position, subject: subjectOf(current, result.command, tree), at, output };
      await sql
        .insertInto("evidence")
        .values({ ...row, record: JSON.stringify(evidence), report: report ? JSON.stringify(report) : null })
        .execute();
      return evidence;
    });
  }

  /** The last run of this command on this tree. */
  latest(plan: Plan, command: string, tree: string): Promise<Evidence | null> {
    return this.#db.read(async (sql) => {
      const row = await sql
        .selectFrom("evidence")
        .select("record")
        .where("plan_id", "=", plan.id)
        .where("subject", "=", subjectOf(plan, command, tree))
        .orderBy("position", "desc")
        .limit(1)
        .executeTakeFirst();
      return row ? JSON.parse(row.record) : null;
    });
  }

  /** Empty if there is no such run. */
  async output(plan: string, id: string): Promise<string> {
    return (await this.#column(plan, id, "output")) ?? "";
  }

  /** Null if nothing is known of that run's tests. */
  async report(plan: string, id: string): Promise<TestReport | null> {
    return JSON.parse((await this.#column(plan, id, "report")) ?? "null");
  }

  async *all(plan: string): AsyncGenerator<EvidenceRecord> {
    const end = await this.#db.read((sql) => nextPosition(sql, "evidence", plan));
    for (let position = 1; position < end; position++) {
      yield await this.#db.read(async (sql) => {
        const { record, at, output } = await runAt(sql, plan, position)
          .select(["record", "at", "output"])
          .executeTakeFirstOrThrow();
        return { ...JSON.parse(record), at, output };
      });
    }
  }

  async #column(plan: string, id: string, name: "output" | "report"): Promise<string | null | undefined> {
    if (!Number.isSafeInteger(Number(id))) return null; // PostgreSQL would refuse to compare it
    const row = await this.#db.read((sql) => runAt(sql, plan, Number(id)).select(name).executeTakeFirst());
    return row?.[name];
  }
}

function runAt(sql: Sql, plan: string, position: number): SelectQueryBuilder<Tables, "evidence", object> {
  return sql.selectFrom("evidence").where("plan_id", "=", plan).where("position", "=", position);
}
