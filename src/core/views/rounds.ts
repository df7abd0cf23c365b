// A goal's story, read from its ledger. A round is one piece of work that was handed in, and all that came of it.

import type { EventKind, PlanEvent } from "../events.ts";
import type { CallOf, Ruling } from "../goal/tool-schemas.ts";
import type { Review } from "../plan/state.ts";
import { passed } from "../proof/evidence.ts";
import type { CheckRun, Evidence, Hint, Proof } from "../proof/state.ts";
import { code } from "../words.ts";
import { type CheckView, viewCheck } from "./checks.ts";

export const ROUND_OUTCOMES = [
  "open",
  "failed",
  "passed",
  "revise",
  "approve",
  "blocked",
  "conflicted",
  "asked",
  "landed",
  "imported",
] as const;

export interface ChecksStep {
  kind: "checks";
  passed: boolean;
  commit: string;
  /** The ledger's words. Where no check failed, only they say why the work was not done. */
  text: string;
  results: CheckView[];
  /** Null if the work was not probed. */
  hints: Hint[] | null;
}

export type RoundStep =
  | { kind: "sent_back" | "answer" | "message" | "question" | "note"; text: string }
  | { kind: "report"; status: CallOf<"report">["status"]; text: string }
  | ChecksStep
  | ({ kind: "review" } & Review)
  | { kind: "ruling"; agent: string; ruling: Ruling; reason: string }
  /** With no change, `commit` is the tip as it was. */
  | { kind: "landed"; commit: string; changed: boolean };

export interface Round {
  number: number;
  startedAt: number;
  /** The last thing that was decided in it. */
  outcome: (typeof ROUND_OUTCOMES)[number];
  /** The commit that it began with: the goal's base, or the work of the round before. */
  from: string | null;
  /** The work as it was handed in. Null until some was saved. */
  commit: string | null;
  steps: RoundStep[];
}

type Entry = PlanEvent & { at: number };

/** Those that are told in the ledger's own words. */
const NOTES = [
  "goal.submitted",
  "goal.formatted",
  "goal.merged",
  "goal.conflicted",
  "goal.reset",
  "goal.replaced",
  "ruling.limited",
  "turn.failed",
  "steer.criterion",
  "steer.reword",
  "steer.retry",
  "steer.split",
  "steer.drop",
] as const;

export const ROUND_EVENTS: EventKind[] = [
  ...NOTES,
  "goal.started",
  "turn.started",
  "goal.reported",
  "goal.saved",
  "checks.passed",
  "checks.failed",
  "goal.reviewed",
  "goal.disputed",
  "goal.ruled",
  "goal.landed",
  "question.asked",
  "question.answered",
  "message.sent",
  "steer.revise",
];

/** `entries` are one goal's, of the kinds in `ROUND_EVENTS`, oldest first. */
export function roundsOf(entries: readonly Entry[]): Round[] {
  const rounds: Round[] = [];
  let base: string | null = null;
  let head: string | null = null;
  const begin = ({ at }: Entry, outcome: Round["outcome"]): Round => {
    const round = { number: rounds.length + 1, startedAt: at, outcome, from: head, commit: null, steps: [] };
    rounds.push(round);
    return round;
  };

  for (const entry of entries) {
    const last = rounds.at(-1);
    // What an imported entry's data holds is anyone's claim, so only its words are shown.
    if (entry.data.imported) {
      const round = last?.outcome === "imported" ? last : begin(entry, "imported");
      if (entry.kind !== "turn.started") round.steps.push({ kind: "note", text: entry.text });
      continue;
    }
    const round = last && !beginsRound(entry, last) ? last : begin(entry, "open");
    if (entry.kind === "goal.started") base = entry.data.base;
    if (entry.kind === "goal.started" || entry.kind === "goal.reset") {
      head = base;
      if (round.commit === null) round.from = base;
    }
    const commit = commitOf(entry);
    head = commit ?? head;
    // A merge with the tip, once the work has been judged, is no part of what the round changed.
    if (commit && (round.outcome === "open" || entry.kind === "goal.saved")) round.commit = commit;
    const step = stepOf(entry, last);
    if (step) round.steps.push(step);
    round.outcome = outcomeAfter(entry, round.outcome);
  }
  return rounds;
}

function beginsRound(entry: Entry, last: Round): boolean {
  if (last.outcome === "open") return false;
  if (last.outcome === "imported" || isSendBack(entry, last)) return true;
  if (entry.kind === "turn.started") return entry.data.role === "owner";
  return entry.kind === "goal.started" || entry.kind === "goal.submitted";
}

/** A criterion that is added or changed once the goal has landed sends it back too. */
function isSendBack(entry: Entry, last: Round | undefined): boolean {
  if (entry.kind !== "steer.criterion") return entry.kind === "steer.revise";
  const { steer } = entry.data;
  return last?.outcome === "landed" && !("remove" in steer && steer.remove);
}

function commitOf(entry: Entry): string | null {
  switch (entry.kind) {
    case "goal.saved":
    case "goal.formatted":
    case "goal.merged":
    case "checks.passed":
    case "checks.failed":
      return entry.data.commit;
    default:
      return null;
  }
}

function stepOf(entry: Entry, last: Round | undefined): RoundStep | null {
  const { kind, text, data } = entry;
  switch (kind) {
    case "goal.reported":
      return { kind: "report", status: data.status, text: text.replace(`The owner reports ${data.status}: `, "") };
    case "checks.passed":
    case "checks.failed":
      return checksStep(kind === "checks.passed", text, data);
    case "goal.reviewed":
      return { kind: "review", ...data };
    case "goal.ruled":
      return { kind: "ruling", ...data };
    case "goal.landed":
      return { kind: "landed", commit: data.commit, changed: text.startsWith("Landed") };
    case "goal.disputed":
      // Whoever is blocked has just said why, in a report or a review, which is a step already.
      return /^The (owner|reviewer) is blocked:/.test(text) ? null : { kind: "note", text };
    case "question.asked":
      return { kind: "question", text };
    case "question.answered":
      return { kind: "answer", text: data.answer };
    case "message.sent":
      return { kind: "message", text: data.text };
    case "steer.revise":
      return { kind: "sent_back", text: data.reason };
    default:
      if (isSendBack(entry, last)) return { kind: "sent_back", text };
      return NOTES.some((note) => note === kind) ? { kind: "note", text } : null;
  }
}

/** Earlier releases stored no comparisons and no hints. */
function checksStep(hasPassed: boolean, text: string, run: CheckRun & Partial<Proof>): ChecksStep {
  // The entry's words name each check that was held against the work, so any other that failed was waived.
  const isWaived = (one: Evidence): boolean => !passed(one) && (hasPassed || !text.includes(code(one.command)));
  const results = run.failedSetup
    ? [viewCheck(run.failedSetup, [], false)]
    : run.evidence.map((one) => viewCheck(one, run.comparisons ?? [], isWaived(one)));
  return { kind: "checks", passed: hasPassed, commit: run.commit, text, results, hints: run.probing?.hints ?? null };
}

function outcomeAfter(entry: Entry, before: Round["outcome"]): Round["outcome"] {
  switch (entry.kind) {
    case "goal.reported":
      return entry.data.status === "blocked" ? "blocked" : before;
    case "checks.passed":
      return before === "approve" ? before : "passed";
    case "checks.failed":
      return "failed";
    case "goal.reviewed":
      return entry.data.verdict;
    case "goal.conflicted":
      return "conflicted";
    case "question.asked":
      return before === "open" || before === "passed" || before === "approve" ? "asked" : before;
    case "goal.landed":
      return "landed";
    default:
      return before;
  }
}
