// A plan as rows. Of its goals, only those that changed are read or written, so a commit stays cheap in a long plan.

import { Failure } from "../core/errors.ts";
import type { Decision } from "../core/plan/change.ts";
import type { Plan } from "../core/plan/state.ts";
import { newsOfPlan } from "../notify/rules/notifications.ts";
import type { Sql } from "./database.ts";
import { announce } from "./feed.ts";
import { ledgerRow } from "./ledger.ts";
import { postNews } from "./outbox.ts";
import { readState, writeState } from "./state-upgrades.ts";
import { applyTipChanges } from "./tips.ts";

export interface StoredPlan {
  plan: Plan;
  revision: number;
}

/** `known` is an earlier reading of the same plan, if there is one. */
export async function loadPlan(sql: Sql, id: string, known: StoredPlan | undefined): Promise<StoredPlan> {
  const head = await sql.selectFrom("plans").select("revision").where("id", "=", id).executeTakeFirst();
  if (!head) {
    throw new Failure("NO_PLAN", `There is no plan named "${id}". \`steadyhand list --all\` shows every plan.`);
  }
  if (known?.revision === head.revision) return known;

  const since = known?.revision ?? 0;
  const { state } = await sql.selectFrom("plans").select("state").where("id", "=", id).executeTakeFirstOrThrow();
  const newBrief = await sql
    .selectFrom("briefs")
    .select(["text", "context"])
    .where("plan_id", "=", id)
    .where("revision", ">", since)
    .executeTakeFirst();
  const changed = await sql
    .selectFrom("goals")
    .select(["position", "state"])
    .where("plan_id", "=", id)
    .where("revision", ">", since)
    .execute();
  const goals = [...(known?.plan.goals ?? [])];
  for (const row of changed) goals[row.position] = readState("goal", row.state);
  const { goalCount, ...rest } = readState<Plan & { goalCount: number }>("plan", state);
  const plan = { ...rest, brief: newBrief ?? known?.plan.brief, goals: goals.slice(0, goalCount) } as Plan;
  return { plan, revision: head.revision };
}

export function planExists(id: string): Failure {
  return new Failure("PLAN_EXISTS", `There is a plan named "${id}" already.`);
}

export async function requireFreeId(sql: Sql, id: string): Promise<void> {
  if (await sql.selectFrom("plans").select("id").where("id", "=", id).executeTakeFirst()) throw planExists(id);
}

/** Writes a decision as the next revision: the state, its ledger entries, its tips and its notifications together. */
export async function savePlan(
  sql: Sql,
  before: StoredPlan | null,
  { plan, entries }: Decision,
  now: number,
): Promise<StoredPlan> {
  const revision = (before?.revision ?? 0) + 1;
  await saveState(sql, before?.plan, { plan, revision });
  for (const [position, entry] of entries.entries()) {
    await sql
      .insertInto("ledger")
      .values(ledgerRow(plan.id, position, { ...entry, revision, at: now }))
      .execute();
    if (entry.kind === "goal.tips" && entry.goal !== null) {
      await applyTipChanges(sql, plan.repo.id, { plan: plan.id, goal: entry.goal }, entry.data, now);
    }
  }
  await postNews(sql, plan.id, revision, newsOfPlan(before?.plan, plan, now), now);
  return { plan, revision };
}

/** Writes the parts that are not those of `before`, and tells the feed. */
export async function saveState(sql: Sql, before: Plan | undefined, { plan, revision }: StoredPlan): Promise<void> {
  const { goals, brief, ...rest } = plan;
  const state = writeState({ ...rest, goalCount: goals.length });
  const phase = plan.phase.kind;

  if (before) {
    await sql
      .updateTable("plans")
      .set({ revision, phase, state, created_at: plan.createdAt })
      .where("id", "=", plan.id)
      .execute();
  } else {
    await sql
      .insertInto("plans")
      .values({ id: plan.id, repo_id: plan.repo.id, created_at: plan.createdAt, revision, phase, state })
      .execute();
  }
  if (brief !== before?.brief) {
    await sql
      .insertInto("briefs")
      .values({ plan_id: plan.id, revision, ...brief })
      .onConflict((conflict) => conflict.column("plan_id").doUpdateSet({ revision, ...brief }))
      .execute();
  }
  for (const [position, goal] of goals.entries()) {
    if (goal === before?.goals[position]) continue;
    const values = { revision, state: writeState(goal) };
    await sql
      .insertInto("goals")
      .values({ plan_id: plan.id, position, ...values })
      .onConflict((conflict) => conflict.columns(["plan_id", "position"]).doUpdateSet(values))
      .execute();
  }
  await announce(sql, { type: "plan", id: plan.id, revision });
}
