// The versions of a plan's stored state. A row is upgraded each time it is read, and stored so when it next changes.

import { Failure } from "../core/errors.ts";

// biome-ignore lint/suspicious/noExplicitAny: an older version's shape has no type any more
type Row = Record<string, any>;

/** Each step makes a plan's row and a goal's row of the next version. A released step is never edited: add one. */
const STEPS: Record<"plan" | "goal", (row: Row) => Row>[] = [
  {
    plan({ planning, ...plan }: Row): Row {
      // A failure with guarded originals put back stood among the final run's own results, under another commit.
      for (const one of plan.final?.evidence ?? []) one.commit = plan.final.commit;
      if (!planning) return { ...plan, planning };
      const proposedChecks = planning.criteria.map(({ check }: Row) => check);
      return { ...plan, planning: { ...assignment2(planning), usersChecks: planning.otherChecks, proposedChecks } };
    },
    goal({ generation, seats, place, ...goal }: Row): Row {
      const upgraded = { ...goal, ...assignment2({ ...goal, seats, place }), checkoutId: String(generation) };
      // Until its first check, a repair goal had the failed final run for a proof.
      const { title, proof, base, snapshot } = goal;
      const isOfTheTip = proof && proof.commit === (base ?? proof.commit) && proof.commit !== snapshot?.commit;
      if (title !== "Repair the final checks" || !isOfTheTip) return upgraded;
      const failed = (one: Row): boolean => one.outcome !== "exited" || one.exitCode !== 0 || one.ranNoTests;
      const toRepair = proof.failedSetup ? [proof.failedSetup] : proof.evidence.filter(failed);
      return { ...upgraded, proof: null, toRepair };
    },
  },
  {
    plan: ({ settings, ...plan }: Row): Row => ({
      ...plan,
      settings: {
        ...settings,
        limits: { followUps: 6, backgroundSeconds: 1800, probes: 12, probeSeconds: 120, ...settings.limits },
      },
    }),
    goal({ proof, ...goal }: Row): Row {
      const { step, approval, title } = goal;
      const landedChanges = (step.kind === "done" ? (proof?.guarded ?? []) : []).map((change: Row) => ({
        ...change,
        acceptedBy: approval?.accepted.includes(change.path) ? approval.by : null,
      }));
      const upgraded = { ...goal, proof: proof && { ...proof, comparisons: [], lost: [] }, landedChanges };
      return title === "Repair the final checks" ? { ...upgraded, isRepair: true } : upgraded;
    },
  },
];

/** What version 2 keeps of both a goal and the planning. */
function assignment2({
  id,
  step,
  attempt,
  stepSince,
  startedAt,
  lease,
  wait,
  counters,
  guidance,
  spent,
  ...old
}: Row): Row {
  const { carries, ...turn } = old.turn ?? {};
  const renamed = {
    turn: old.turn && { ...turn, messages: carries },
    roles: old.seats,
    ...(old.place && { machine: old.place }),
  };
  return { id, step, attempt, stepSince, startedAt, lease, wait, counters, guidance, spent, ...renamed };
}

const VERSION = STEPS.length + 1;

export function writeState(state: object): string {
  return JSON.stringify({ ...state, version: VERSION });
}

/** A row with no version is of version 1. */
export function readState<State>(kind: "plan" | "goal", json: string): State {
  const { version = 1, ...row } = JSON.parse(json);
  if (version <= VERSION) return STEPS.slice(version - 1).reduce((older, step) => step[kind](older), row);
  throw new Failure(
    "STORE_TOO_NEW",
    `A newer steadyhand has written to this ${kind}, which was left as it is. Update steadyhand.`,
  );
}
