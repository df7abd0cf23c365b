// Where a plan's time and tokens went, read from its ledger.

import type { Plan } from "../../core/plan/state.ts";
import type { Store } from "../../store/store.ts";
import { iso } from "../../system/time-formats.ts";

export interface Span {
  /** Null for the planner, the baseline and the final run. */
  goal: string | null;
  kind: "turn" | "checks" | "waiting";
  role: string | null;
  agent: string | null;
  startedAt: string;
  /** Null while it goes on. */
  endedAt: string | null;
  tokens: number | null;
  cost: number | null;
}

export async function timelineOf({ ledger }: Store, plan: Plan, revision: number): Promise<Span[]> {
  const spans: Span[] = [];
  const open = new Map<string, Span>();
  for await (const entry of ledger.entries(plan.id, await ledger.before(plan), revision)) {
    const { kind, goal, at, data } = entry;
    const begin = (what: Span["kind"], from: number, more: Partial<Span> = {}): Span => {
      const unknown = { role: null, agent: null, startedAt: iso(from), endedAt: null, tokens: null, cost: null };
      const span = { goal, kind: what, ...unknown, ...more };
      spans.push(span);
      return span;
    };
    const finish = (key: string, more: Partial<Span> = {}): void => {
      Object.assign(open.get(key) ?? {}, { endedAt: iso(at), ...more });
      open.delete(key);
    };
    switch (kind) {
      case "turn.started":
        open.set(`turn ${goal}`, begin("turn", at, { role: data.role ?? null, agent: data.agent ?? null }));
        break;
      case "turn.ended":
      case "turn.failed":
      case "turn.interrupted":
        finish(`turn ${goal}`, { tokens: data.tokens ?? null, cost: data.cost ?? null });
        break;
      case "goal.waiting":
      case "question.asked":
        if (goal !== null && !open.has(`wait ${goal}`)) open.set(`wait ${goal}`, begin("waiting", at));
        break;
      case "lease.taken":
      case "goal.ready":
      case "question.answered":
      case "steer.retry":
      case "steer.drop":
      case "steer.split":
        finish(`wait ${goal}`);
        break;
      case "plan.cancelled":
        for (const [key, span] of open) if (span.kind === "waiting") finish(key);
    }
    const checks = "evidence" in data ? data.evidence.filter(({ reused }) => !reused) : [];
    const checkTime = checks.reduce((sum, { durationMs }) => sum + durationMs, 0);
    if (checkTime > 0) begin("checks", at - checkTime, { endedAt: iso(at) });
  }
  return spans;
}
