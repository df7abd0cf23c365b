// A plan's history as rows, read a page at a time.

import type { SelectQueryBuilder } from "kysely";
import { type EventKind, isEventKind, type PlanEvent } from "../core/events.ts";
import type { Plan } from "../core/plan/state.ts";
import { iso } from "../system/time-formats.ts";
import type { Database, Sql, Tables } from "./database.ts";

export type LedgerEntry = PlanEvent & { revision: number; at: number };
/** An entry as it is stored and printed. One that was imported may be of any kind, and hold anything. */
export type RawEntry = Omit<LedgerEntry, "kind" | "data"> & { kind: string; data: object };

const REVISIONS_PER_PAGE = 500;

export class Ledger {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** The entries of the revisions after `after`, up to and including `through`, in commit order. */
  async *entries(plan: string, after: number, through: number): AsyncGenerator<LedgerEntry> {
    for (let from = after; from < through; from += REVISIONS_PER_PAGE) {
      const page = await this.#db.read((sql) =>
        ledgerOf(sql, plan)
          .where("revision", ">", from)
          .where("revision", "<=", Math.min(from + REVISIONS_PER_PAGE, through))
          .orderBy("revision")
          .orderBy("position")
          .execute()
          .then(entriesOf),
      );
      yield* page;
    }
  }

  /** The last revision that belongs to a plan which this one replaced, or 0. */
  async before({ id, edition }: Plan): Promise<number> {
    if (edition === 1) return 0;
    const { replaced } = await this.#db.read((sql) =>
      sql
        .selectFrom("ledger")
        .select(({ fn }) => fn.max("revision").as("replaced"))
        .where("plan_id", "=", id)
        .where("kind", "=", "plan.replaced" satisfies EventKind)
        .executeTakeFirstOrThrow(),
    );
    return (replaced ?? 1) - 1;
  }

  /** The last few entries of these kinds, in order: a goal's or, with null, the plan's own. */
  async recent(plan: Plan, goal: string | null, kinds: EventKind[], most: number): Promise<LedgerEntry[]> {
    const after = await this.before(plan);
    const latestFirst = await this.#db.read((sql) =>
      ledgerOf(sql, plan.id)
        .where("revision", ">", after)
        .where("goal_id", goal === null ? "is" : "=", goal)
        .where("kind", "in", kinds)
        .orderBy("revision", "desc")
        .orderBy("position", "desc")
        .limit(most)
        .execute()
        .then(entriesOf),
    );
    return latestFirst.reverse();
  }
}

export function entriesAt(sql: Sql, plan: string, revision: number): Promise<LedgerEntry[]> {
  return ledgerOf(sql, plan).where("revision", "=", revision).orderBy("position").execute().then(entriesOf);
}

function ledgerOf(sql: Sql, plan: string): SelectQueryBuilder<Tables, "ledger", Tables["ledger"]> {
  return sql.selectFrom("ledger").selectAll().where("plan_id", "=", plan);
}

export function ledgerRow(plan: string, position: number, entry: RawEntry): Tables["ledger"] {
  const { revision, at, kind, goal, text, data } = entry;
  return { plan_id: plan, revision, position, at, kind, goal_id: goal, text, data: JSON.stringify(data) };
}

/** Call it inside the read, which is where a row that cannot be parsed is named as damage to the store. */
function entriesOf(rows: Tables["ledger"][]): LedgerEntry[] {
  return rows.map(({ revision, at, kind, goal_id: goal, text, data: json }) => {
    const data = JSON.parse(json);
    const ours = isEventKind(kind) && kind !== "foreign" && (data.imported !== true || hasSoundFigures(data));
    const event = ours ? { kind, data } : { kind: "foreign", data: { kind, data, imported: data.imported } };
    return { revision, at, goal, text, ...event } as LedgerEntry;
  });
}

/** Of the data of an imported entry only the timeline reads anything: who worked, for how long, and at what cost. */
function hasSoundFigures({ role, agent, tokens, cost, evidence = [] }: Record<string, unknown>): boolean {
  return (
    [role, agent].every((name) => typeof (name ?? "") === "string") &&
    [tokens, cost].every((figure) => typeof (figure ?? 0) === "number") &&
    Array.isArray(evidence) &&
    evidence.every((one) => typeof one?.durationMs === "number")
  );
}

/** An entry as `log --json` and an export show it. */
export function publicEntry(entry: LedgerEntry): Record<string, unknown> {
  const { kind, data } = entry.kind === "foreign" ? entry.data : entry;
  return { revision: entry.revision, kind, at: iso(entry.at), goal: entry.goal, text: entry.text, data };
}
