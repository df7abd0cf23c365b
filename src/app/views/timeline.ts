// Where a plan's time and tokens went, read from its ledger.

import type { Plan } from "../../core/plan/state.ts";
import type { LedgerEntry } from "../../store/ledger.ts";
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

const TURN_ENDS = /^turn\.(ended|failed|interrupted)$/;
const CHECK_RUNS = /^(checks\.|baseline\.(passed|red)|final\.failed|plan\.done)/;
const WAIT_STARTS = /^(goal\.waiting|question\.asked)$/;
const WAIT_ENDS = /^(lease\.taken|goal\.ready|question\.answered|steer\.(retry|drop|split))$/;

export async function timelineOf({ ledger }: Store, plan: Plan, revision: number): Promise<Span[]> {
  const spans: Span[] = [];
  const open = new Map<string, Span>();
  for await (const entry of ledger.entries(plan.id, await ledger.before(plan), revision)) {
    const { kind, goal, at, data } = entry;
    const begin = (what: Span["kind"], from: number): Span => {
      const span = {
        goal,
        kind: what,
        role: text(data.role),
        agent: text(data.agent),
        startedAt: iso(from),
        endedAt: null,
        tokens: null,
        cost: null,
      };
      spans.push(span);
      return span;
    };
    const finish = (key: string, more: Partial<Span> = {}): void => {
      Object.assign(open.get(key) ?? {}, { endedAt: iso(at), ...more });
      open.delete(key);
    };
    if (kind === "turn.started") open.set(`turn ${goal}`, begin("turn", at));
    else if (TURN_ENDS.test(kind)) finish(`turn ${goal}`, { tokens: amount(data.tokens), cost: amount(data.cost) });
    else if (CHECK_RUNS.test(kind) && checkTime(entry) > 0) begin("checks", at - checkTime(entry)).endedAt = iso(at);
    else if (WAIT_STARTS.test(kind) && goal !== null && !open.has(`wait ${goal}`))
      open.set(`wait ${goal}`, begin("waiting", at));
    else if (WAIT_ENDS.test(kind)) finish(`wait ${goal}`);
    else if (kind === "plan.cancelled") for (const key of [...open.keys()]) if (key.startsWith("wait")) finish(key);
  }
  return spans;
}

function checkTime({ data }: LedgerEntry): number {
  const evidence: { reused?: boolean; durationMs?: number }[] = Array.isArray(data.evidence) ? data.evidence : [];
  return evidence.reduce((sum, one) => sum + (one?.reused ? 0 : (amount(one?.durationMs) ?? 0)), 0);
}

function text(value: unknown): string | null {
  return typeof value === "string" ? value : null;
}

function amount(value: unknown): number | null {
  return typeof value === "number" ? value : null;
}
