// No turn starts on a login known to be limited, signed out or down to its reserve, and after a refusal one turn tries.

import assert from "node:assert/strict";
import type { World } from "../world.ts";
import { type Attempt, entryIn, type Oracle } from "./oracle.ts";

interface Known {
  /** When it was refused, if no turn that started later has been answered. */
  refusedAt: number | null;
  limitedUntil: number;
  signedOutAs: string | null;
  week: { used: number; resetsAt: number | null } | undefined;
  trying: Set<Attempt>;
}

const SHORTEST_BACK_OFF = 30_000;
const unknown = (): Known => ({
  refusedAt: null,
  limitedUntil: 0,
  signedOutAs: null,
  week: undefined,
  trying: new Set(),
});

export function capacityOracle(world: World): Oracle {
  const logins = new Map<string, Known>();
  return {
    heard(login, signal): void {
      const known = entryIn(logins, login, unknown);
      if (signal.kind === "reset") logins.delete(login);
      if (signal.kind === "usage") known.week = signal.windows[0];
      if (!("startedAt" in signal)) return;
      const news = signal.startedAt >= (known.refusedAt ?? 0);
      if (signal.kind === "signed_out") Object.assign(known, { signedOutAs: signal.stamp, limitedUntil: 0 });
      else if (news) known.signedOutAs = null;
      if (signal.kind === "limited" && known.signedOutAs === null) {
        known.limitedUntil = signal.until ?? (news ? world.now + SHORTEST_BACK_OFF : known.limitedUntil);
      }
      if (!news || signal.kind === "overloaded") return;
      known.refusedAt = signal.kind === "limited" || signal.kind === "signed_out" ? world.now : null;
    },
    prompted(attempt): void {
      const { login, reserve } = attempt;
      const { refusedAt, limitedUntil, signedOutAs, week, trying } = entryIn(logins, login, unknown);
      assert(world.now >= limitedUntil, `A turn started on ${login}, which is limited.`);
      assert(signedOutAs !== world.logins?.vendor(login).stamp, `A turn started on ${login}, which is signed out.`);
      const low = week && world.now < (week.resetsAt ?? 0) && week.used > 1.0001 - reserve / 100;
      assert(!low, `A turn started on ${login}, in its reserve.`);
      if (refusedAt === null) return;
      // A holder whose lease ran out has lost its right to try, even if it wakes.
      for (const other of trying) if (!world.isLive(other.holder)) trying.delete(other);
      assert.equal(trying.size, 0, `Two turns try ${login} at once.`);
      trying.add(attempt);
      world.note("login tried", login);
    },
    answered: (attempt) => void logins.get(attempt.login)?.trying.delete(attempt),
  };
}
