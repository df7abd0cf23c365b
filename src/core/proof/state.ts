// What checks have shown, as a plan's state stores it. A change of shape needs a step in store/state-upgrades.ts.

import type { TestCounts } from "./test-results.ts";

export interface Evidence {
  /** Names the stored output. */
  id: string;
  command: string;
  commit: string;
  outcome: "exited" | "timeout" | "error";
  exitCode: number | null;
  ranNoTests: boolean;
  /** Absent if they are not known. The names are stored with the output. */
  tests?: TestCounts;
  /** Absent if it wrote none. */
  artifacts?: Artifacts;
  /** It failed, and only because a file, module or name could not be found, loaded or compiled. */
  didNotLoad?: true;
  /** It failed once, and passed when tried again. */
  flaky: boolean;
  /** The same command had passed on the same tree, and was not run again. */
  reused: boolean;
  durationMs: number;
}

export interface Artifact {
  /** The SHA-256 of its content. */
  id: string;
  name: string;
  bytes: number;
  /** Told from its content, never from its name. HTML and SVG are text. */
  type: "image/png" | "image/jpeg" | "image/gif" | "image/webp" | "text/plain" | "application/octet-stream";
}

export type WhyNotKept = "too_large" | "too_many" | "no_room" | "not_a_file" | "unreadable" | "secret";

export interface Artifacts {
  files: Artifact[];
  /** The first few of `leftOutCount`. */
  leftOut: { name: string; why: WhyNotKept }[];
  leftOutCount: number;
}

export interface CheckRun {
  commit: string;
  /** Set if setup failed or a git hook refused the commit, in which case no check ran. */
  failedSetup: Evidence | null;
  evidence: Evidence[];
}

export interface FinalRun extends CheckRun {
  /** Set if guarded changes landed unaccepted. `run` is with their originals, and null if those could not be put back. */
  originals?: { paths: string[]; run: CheckRun | null };
}

export interface GuardedChange {
  path: string;
  why: string;
  /** The first few tests that it removes, alters or skips. */
  tests?: string[];
  /** The commit that has the original. */
  from: string;
  /** Its harm is in landing at all, as with a dump or a key. So checks that pass without it do not excuse it. */
  mustBeAccepted?: true;
}

/** How a check that passes with a change did without it: on the base, with only the change's tests laid over. */
export interface Comparison {
  command: string;
  before: "failed" | "did_not_load" | "passed" | "unknown";
  /** The id of that run's evidence. */
  evidence: string | null;
  /** The first few of `count` tests that fail without the change, and pass with it. */
  tests: string[];
  count: number;
}

/** The first few of `count` tests that passed before a change and no longer run, though their files are as they were. */
export interface LostTests {
  command: string;
  tests: string[];
  count: number;
}

/** A line that the reviewer should look at. */
export interface Hint {
  path: string;
  line: number;
  text: string;
}

export interface Probing {
  hints: Hint[];
  /** How many probes ran, and by file, how many the budget did not reach. */
  run: number;
  unreached: { path: string; count: number }[];
}

export interface Proof extends CheckRun {
  /** Empty unless the checks passed. */
  comparisons: Comparison[];
  lost: LostTests[];
  probing?: Probing;
  guarded: GuardedChange[];
  /** Files whose landed guarded change this work undoes. */
  restored?: string[];
  /** The checks were seen to pass with the guarded files' originals put back. */
  passesWithOriginals: boolean;
}
