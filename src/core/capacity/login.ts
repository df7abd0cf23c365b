// A login's capacity: what its agents' signals say of it, and whether a turn may start on it now.

import { DAY, HOUR, MINUTE, SECOND } from "../time.ts";

export const WEEK_MINUTES = 7 * 24 * 60;

export interface UsageWindow {
  /** "5-hour" or "weekly", with more where it holds for one model only. */
  name: string;
  minutes: number;
  /** From 0 to 1. */
  used: number;
  resetsAt: number | null;
}

export type LoginState =
  | { kind: "ready" }
  /** `overdue`: waiting has not helped, so no more turns try. `overage`: requests are still served, for money. */
  | { kind: "limited"; until: number; window: string | null; overdue: boolean; overage?: true }
  | { kind: "unavailable"; until: number }
  /** `stamp` is how its login files looked from outside at that moment. `fix`: what mends it, if signing in does not. */
  | { kind: "signed_out"; stamp: string; fix?: string };

export interface Capacity {
  standing: LoginState;
  /** When `standing` was last set or confirmed. Null before any turn. */
  at: number | null;
  /** Refusals since a turn last ran to its end. `limited` is the first limit among them. */
  spell: { tries: number; limited: { since: number; until: number } | null };
  windows: (UsageWindow & { at: number })[];
  /** When the vendor was last asked for the windows, where that takes no turn. */
  askedAt: number | null;
}

export const UNTRIED: Capacity = {
  standing: { kind: "ready" },
  at: null,
  spell: { tries: 0, limited: null },
  windows: [],
  askedAt: null,
};

/** What a turn showed. It comes from the protocol, never from an agent's words. */
export type TurnSignal =
  /** The model is answering; it has answered a whole turn. */
  | { kind: "alive" | "finished" }
  | { kind: "limited"; until: number | null; window: string | null; overage?: true }
  | { kind: "signed_out"; stamp: string; fix?: string }
  | { kind: "overloaded" };

export type LoginSignal =
  /** `luck` is random, from 0 to 1, so that those who back off do not all return together. */
  | (TurnSignal & { startedAt: number; luck: number })
  | { kind: "usage"; windows: UsageWindow[]; asked: boolean }
  | { kind: "reset" };

const OVERDUE_MARGIN = HOUR;

export function applySignal(capacity: Capacity, signal: LoginSignal, now: number): Capacity {
  if (signal.kind === "reset") return UNTRIED;
  if (signal.kind === "usage") {
    const kept = capacity.windows.filter(({ name }) => !signal.windows.some((window) => window.name === name));
    const windows = [...kept, ...signal.windows.map((window) => ({ ...window, at: now }))];
    return {
      ...capacity,
      windows: windows.sort((a, b) => a.minutes - b.minutes),
      askedAt: signal.asked ? now : capacity.askedAt,
    };
  }
  const { standing, spell } = capacity;
  // A turn that was in flight when the login was refused is no new try, and its success is old news.
  const inFlight = standing.kind !== "ready" && signal.startedAt < (capacity.at ?? 0);
  const tries = spell.tries + Number(!inFlight);
  const become = (next: LoginState, nextSpell = { ...spell, tries }): Capacity => ({
    ...capacity,
    standing: next,
    at: now,
    spell: nextSpell,
  });
  const backOff = (first: number, longest: number): number =>
    now + Math.round(Math.min(first * 3 ** (tries - 1), longest) * (0.75 + signal.luck / 2));

  switch (signal.kind) {
    case "alive":
    case "finished":
      return inFlight ? capacity : become({ kind: "ready" }, signal.kind === "alive" ? spell : UNTRIED.spell);
    case "signed_out":
      // One that began with the old token must not condemn a login file that was written since.
      return inFlight && standing.kind === "signed_out"
        ? capacity
        : become({ kind: "signed_out", stamp: signal.stamp, ...(signal.fix && { fix: signal.fix }) });
    case "overloaded":
      return inFlight ? capacity : become({ kind: "unavailable", until: backOff(2 * SECOND, 5 * MINUTE) });
    case "limited": {
      // A reset that has passed and did not help is no better than none.
      const full = capacity.windows.findLast(({ used, resetsAt }) => used >= 1 && (resetsAt ?? 0) > now);
      const reported = signal.until !== null && signal.until > now ? signal.until : (full?.resetsAt ?? null);
      if (inFlight && (standing.kind === "signed_out" || (standing.kind === "limited" && reported === null))) {
        return capacity;
      }
      // A login that was left alone for days, and names a new reset, has met another limit.
      const leftAlone = now - Math.max(capacity.at ?? now, "until" in standing ? standing.until : 0) > DAY;
      if (spell.limited && leftAlone && reported !== null) {
        return applySignal({ ...capacity, spell: UNTRIED.spell }, signal, now);
      }
      // A reset that keeps sliding by moments must not become a loop of tries.
      const until = reported === null ? backOff(MINUTE, HOUR) : Math.max(reported, backOff(SECOND / 10, HOUR));
      const limited = spell.limited ?? { since: now, until };
      const overdue = now > Math.max(limited.until, limited.since + longestWindow(capacity)) + OVERDUE_MARGIN;
      const window = signal.window ?? full?.name ?? null;
      return become(
        { kind: "limited", until, window, overdue, ...(signal.overage && { overage: true }) },
        { tries, limited },
      );
    }
  }
}

function longestWindow({ windows }: Capacity): number {
  return (windows.length > 0 ? Math.max(...windows.map(({ minutes }) => minutes)) : WEEK_MINUTES) * MINUTE;
}

/** What is true of the login outside the store, and what the plan asks of it. */
export interface AdmissionTerms {
  /** Percent of the weekly window to leave. */
  reserve: number;
  /** The user pays for going past a limit. */
  overage?: boolean;
  hold: { until: number; why: string } | null;
  /** How its login files look now. */
  stamp: string;
}

export type Admission =
  | { kind: "go" }
  /** One turn may start, and others wait for what it shows. `refused`: the last one was. */
  | { kind: "try"; refused: boolean }
  /** `why` continues a sentence whose subject is the agent. */
  | { kind: "wait"; until: number; why: string }
  | { kind: "ask"; why: "signed_out" | "overdue"; fix?: string };

/** How long a login that answered is trusted to answer again. */
const TRUSTED = 15 * MINUTE;

export function admit(
  { standing, at, windows }: Capacity,
  { reserve, overage, hold, stamp }: AdmissionTerms,
  now: number,
): Admission {
  if (standing.kind === "signed_out" && standing.stamp === stamp)
    return { kind: "ask", why: "signed_out", ...(standing.fix && { fix: standing.fix }) };
  const isLimited = standing.kind === "limited" && !(standing.overage && overage);
  if (isLimited && standing.overdue) return { kind: "ask", why: "overdue" };

  const waits = hold ? [hold] : [];
  if (standing.kind === "unavailable") waits.push({ until: standing.until, why: "is overloaded or out of reach" });
  if (isLimited) {
    waits.push({ until: standing.until, why: `has reached its ${standing.window ?? "usage"} limit` });
  }
  const week = windows.find(({ name }) => name === "weekly");
  if (week && reserve > 0 && Math.round(week.used * 10_000) > (100 - reserve) * 100) {
    const until = week.resetsAt ?? week.at + week.minutes * MINUTE;
    waits.push({ until, why: `has under ${reserve}% of its weekly window left, which is kept in reserve` });
  }
  const [longest] = waits.filter(({ until }) => until > now).sort((a, b) => b.until - a.until);
  if (longest) return { kind: "wait", ...longest };
  if (standing.kind !== "ready") return { kind: "try", refused: true };
  return at !== null && now - at < TRUSTED ? { kind: "go" } : { kind: "try", refused: false };
}

export function windowName(minutes: number): string {
  if (minutes === WEEK_MINUTES) return "weekly";
  if (minutes % (24 * 60) === 0) return `${minutes / (24 * 60)}-day`;
  return minutes % 60 === 0 ? `${minutes / 60}-hour` : `${minutes}-minute`;
}
