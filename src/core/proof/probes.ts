// When a goal's code is probed, with which checks and for how long, and what the results hint at. No hint fails a goal.

import type { Goal, Plan } from "../plan/state.ts";
import { code } from "../words.ts";
import { evidenceFor, ownChecks } from "./evidence.ts";
import type { CheckRun, Comparison, Hint } from "./state.ts";
import { isShown } from "./strength.ts";

/** A small change made on purpose, to see whether a check notices. */
export interface Probe {
  path: string;
  /** In the goal's version, from 1. */
  line: number;
  /** Ends the sentence "No check notices when". */
  what: string;
  /** The whole file, with that change. */
  text(): string;
}

/** A literal that is new both in the file `test` and in a condition of the code. */
export interface SharedLiteral {
  path: string;
  line: number;
  literal: string;
  test: string;
}

export interface OwedProbing {
  /** Those that show the change come first, since they are the likeliest to notice. */
  commands: string[];
  runs: number;
  budgetMs: number;
  /** How long the commands took on the work itself. */
  usualMs: number;
}

/** A probe that takes this much longer than the work itself has made the code hang, and so was noticed. */
const HANGS = { factor: 5, extraMs: 10_000 };

/** Null unless tests show the change. `laysTests` says that the change has tests of its own. */
export function owedProbing(
  { settings: { limits } }: Plan,
  goal: Goal,
  run: CheckRun,
  comparisons: readonly Comparison[],
  laysTests: boolean,
): OwedProbing | null {
  const showing = comparisons.filter(isShown);
  const byTests = showing.some(({ command, count }) => laysTests || count > 0 || evidenceFor(run, command)?.tests);
  if (!byTests || limits.probes === 0) return null;
  const commands = [...new Set([...showing.map(({ command }) => command), ...ownChecks(goal)])];
  const usualMs = commands.reduce((sum, command) => sum + (evidenceFor(run, command)?.durationMs ?? 0), 0);
  return { commands, runs: limits.probes, budgetMs: limits.probeSeconds * 1000, usualMs };
}

/** The time limit of the next probe, or null if the budget has no room for it. */
export function nextProbeLimit({ budgetMs, usualMs }: OwedProbing, spentMs: number): ProbeLimit | null {
  const [left, hangs] = [budgetMs - spentMs, usualMs * HANGS.factor + HANGS.extraMs];
  return left > usualMs ? { ms: Math.min(left, hangs), endsBudget: left < hangs } : null;
}

export interface ProbeLimit {
  ms: number;
  /** A probe that reaches this limit tells nothing. */
  endsBudget: boolean;
}

export function hintOfProbe({ path, line, what }: Probe): Hint {
  return { path, line, text: `No check notices when ${what}.` };
}

export function hintOfLiteral({ path, line, literal, test }: SharedLiteral): Hint {
  const text = `${code(literal)} is new both in this condition and in ${code(test)}. Is the test's input a special case?`;
  return { path, line, text };
}
