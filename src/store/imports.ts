// Stores an imported plan with its history and evidence, all in one transaction.

import type { Decision } from "../core/plan/change.ts";
import type { Plan } from "../core/plan/state.ts";
import { insertArtifact } from "./artifacts.ts";
import type { Database, Sql, Tables } from "./database.ts";
import { ledgerRow, type RawEntry } from "./ledger.ts";
import { loadPlan, planExists, savePlan } from "./plan-rows.ts";
import { inParts } from "./rows.ts";

export type PastEntry = Omit<RawEntry, "revision">;

export interface PastEvidence {
  at: number;
  record: Record<string, unknown>;
  output: string;
}

export interface Import {
  make(now: number): Decision;
  /** True for a plan of the same repository that makes this import needless. */
  isSame(plan: Plan): boolean;
  /** One list for each revision. The import itself is the next. */
  history: PastEntry[][];
  evidence: PastEvidence[];
  /** The content of its artifacts, by id. */
  artifacts?: ReadonlyMap<string, Uint8Array>;
}

/** No command and tree have this subject, so no check is ever spared by imported evidence. */
const NO_SUBJECT = "claimed";

export class Imports {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  /** Refused with PLAN_EXISTS if the id is taken, or the same plan is there. */
  async add({ make, isSame, history, evidence, artifacts }: Import): Promise<void> {
    await this.#db.write(async (sql, now) => {
      const decision = make(now);
      const { plan } = decision;
      await requireNew(sql, plan, isSame);
      await savePlan(sql, null, { plan, entries: [] }, now);
      for (const rows of inParts(ledgerRows(plan.id, history))) await sql.insertInto("ledger").values(rows).execute();
      for (const rows of inParts(evidenceRows(plan.id, evidence))) {
        await sql.insertInto("evidence").values(rows).execute();
      }
      for (const [id, content] of artifacts ?? []) await insertArtifact(sql, plan.id, id, content);
      await savePlan(sql, { plan, revision: history.length }, decision, now);
    });
  }
}

async function requireNew(sql: Sql, plan: Plan, isSame: Import["isSame"]): Promise<void> {
  const others = await sql
    .selectFrom("plans")
    .select("id")
    .where((where) => where.or({ id: plan.id, repo_id: plan.repo.id }))
    .execute();
  for (const { id } of others) {
    if (id === plan.id || isSame((await loadPlan(sql, id, undefined)).plan)) throw planExists(id);
  }
}

function ledgerRows(plan: string, history: PastEntry[][]): Tables["ledger"][] {
  return history.flatMap((entries, index) =>
    entries.map((entry, position) => ledgerRow(plan, position, { ...entry, revision: index + 1 })),
  );
}

function evidenceRows(plan_id: string, evidence: PastEvidence[]): Tables["evidence"][] {
  return evidence.map(({ at, record, output }, index) => {
    const position = index + 1;
    const claimed = { claimedOutcome: record.outcome, ...record, id: String(position), outcome: "claimed" };
    return { plan_id, position, subject: NO_SUBJECT, at, output, record: JSON.stringify(claimed), report: null };
  });
}
