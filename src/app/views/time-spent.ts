// What a plan's time went on, from its start to its end. Each moment counts once, so the parts add up to the whole.

import type { Plan } from "../../core/plan/state.ts";
import type { LedgerEntry } from "../../store/ledger.ts";
import type { Store } from "../../store/store.ts";

/** A moment at which several things went on counts for the first of them. Nobody waits for a setup beside a turn. */
export const ACTIVITIES = ["turns", "checks", "setup", "user", "capacity", "stopped", "other"] as const;
export type Activity = (typeof ACTIVITIES)[number];

export interface Period {
  activity: Activity;
  from: number;
  to: number;
}

/** Of a plan that is not over, up to its last change. */
export async function timeSpent(store: Store, plan: Plan, revision: number): Promise<Record<Activity, number>> {
  const periods = (await store.runs.all(plan)).map(
    ({ kind, startedAt, durationMs }): Period => ({
      activity: kind === "setup" ? "setup" : "checks",
      from: startedAt,
      to: startedAt + durationMs,
    }),
  );
  const open = new Map<string, Period>();
  let last = plan.createdAt;
  let takeover: { revision: number; heard: number } | undefined;
  for await (const entry of store.ledger.entries(plan.id, await store.ledger.before(plan), revision)) {
    if (entry.data.imported) continue;
    const { ends = [], begins } = effectOf(entry, plan);
    // Nothing says when a worker died, so what its takeover ends counts up to the last that was heard of the plan.
    if (entry.kind === "lease.takeover" && entry.goal === null) {
      takeover = { revision: entry.revision, heard: last };
      periods.push({ activity: "stopped", from: last, to: entry.at });
    }
    const at = takeover?.revision === entry.revision ? takeover.heard : entry.at;
    for (const [key, period] of open) {
      if (!ends.includes(key) && !ends.includes(period.activity)) continue;
      period.to = at;
      open.delete(key);
    }
    if (begins && !open.has(begins[1])) {
      const period = { activity: begins[0], from: entry.at, to: Infinity };
      open.set(begins[1], period);
      periods.push(period);
    }
    last = entry.at;
  }
  return divideTime(periods, plan.createdAt, "at" in plan.phase ? plan.phase.at : last);
}

/** `ends` names periods by their key, or all of an activity. */
function effectOf(entry: LedgerEntry, plan: Plan): { ends?: string[]; begins?: [Activity, key: string] } {
  const { goal } = entry;
  switch (entry.kind) {
    case "turn.started":
      return { ends: [`wait ${goal}`, "question null"], begins: ["turns", `turn ${goal}`] };
    case "turn.ended":
    case "turn.failed":
    case "turn.interrupted":
      return { ends: [`turn ${goal}`] };
    case "plan.created":
      return entry.data.draft && !plan.planning ? { begins: ["user", "draft"] } : {};
    case "plan.proposed":
      return { begins: ["user", "draft"] };
    case "plan.accepted":
    case "plan.questioned":
      return { ends: ["draft"] };
    case "question.asked":
      return { begins: ["user", `question ${goal}`] };
    case "question.answered":
    case "steer.retry":
    case "steer.drop":
    case "steer.split":
      return { ends: [`question ${goal}`, `wait ${goal}`] };
    case "goal.waiting":
      return { begins: ["capacity", `wait ${goal}`] };
    case "goal.ready":
      return { ends: [`wait ${goal}`, "question null"] };
    case "lease.released":
      return goal === null ? { begins: ["stopped", "no worker"] } : {};
    case "lease.taken":
      return { ends: ["no worker", `wait ${goal}`] };
    case "plan.paused":
    case "plan.halted":
    case "budget.reached":
      return { ends: ["capacity"] };
    default:
      return {};
  }
}

export function divideTime(periods: Period[], start: number, end: number): Record<Activity, number> {
  const zeroes = (): Record<Activity, number> =>
    Object.fromEntries(ACTIVITIES.map((activity) => [activity, 0])) as Record<Activity, number>;
  const [spent, going] = [zeroes(), zeroes()];
  const edges = [...periods, { activity: "other", from: start, to: end } as const]
    .flatMap(({ activity, from, to }) => [
      { activity, at: from, step: 1 },
      { activity, at: Math.max(from, to), step: -1 },
    ])
    .map((edge) => ({ ...edge, at: Math.max(start, Math.min(end, edge.at)) }))
    .sort((one, other) => one.at - other.at);
  let since = start;
  for (const { activity, at, step } of edges) {
    spent[ACTIVITIES.find((each) => going[each] > 0) ?? "other"] += at - since;
    going[activity] += step;
    since = at;
  }
  return spent;
}
