// A diff for someone to review: each file apart, with the findings and hints that were made about its lines.

import { mirrorWith } from "../../checkouts/local-clone.ts";
import { Failure } from "../../core/errors.ts";
import { goalOf } from "../../core/plan/find-goals.ts";
import type { Goal, Plan } from "../../core/plan/state.ts";
import { isPicture } from "../../core/proof/artifacts.ts";
import { guardedChangesOf } from "../../core/proof/landed-changes.ts";
import type { Round } from "../../core/views/rounds.ts";
import { shortCommit } from "../../core/words.ts";
import { streamBlobs } from "../../git/contents.ts";
import { diffFiles, type FileDiff, pathsChangedBy, type Room } from "../../git/file-diffs.ts";
import { lineFollower } from "../../git/follow-lines.ts";
import { FULL_ID, type Git } from "../../git/git.ts";
import { typeOf } from "../../proof/artifacts/file-type.ts";
import type { Store } from "../../store/store.ts";
import type { CommitRange } from "./details.ts";
import { readableCommits, readRounds } from "./rounds.ts";

export interface Diff extends CommitRange {
  /** The patches of the files that were not cut. */
  diff: string;
  /** Some file's patch was too long, and was left out. */
  cut: boolean;
  files: (Omit<FileDiff, "patch"> & { cut: boolean })[];
}

/** A reviewer's finding or a probe's hint. `path` and `line` are where its code is in the diff's last commit. */
export interface Note {
  kind: "finding" | "hint";
  goal: string;
  round: number;
  agent: string | null;
  /** The commit that it was made about. */
  commit: string;
  text: string;
  path: string | null;
  line: number | null;
  /** The line as it was then, and whether that has changed since. */
  code: string | null;
  changed: boolean;
}

export interface ReviewedFile extends FileDiff {
  /** Its patch was cut, and would be even if it were asked for by name. */
  tooLong: boolean;
  /** Those that changed it, oldest first. */
  goals: string[];
  guarded: { why: string; tests: string[]; accepted: boolean } | null;
}

export interface Changes extends CommitRange {
  files: ReviewedFile[];
  notes: Note[];
}

/** The longest patch that is ever given. One file gets a part of that, unless it is asked for by name. */
const LONGEST_PATCH = 2_000_000;

function roomFor(paths: string[]): Room {
  return { each: paths.length > 0 ? LONGEST_PATCH : LONGEST_PATCH / 2, all: LONGEST_PATCH };
}

/** With `paths`, only those files. */
export async function readDiff(home: string, plan: Plan, range: CommitRange, paths: string[]): Promise<Diff> {
  const { from, to } = range;
  if (from === to) return { ...range, diff: "", cut: false, files: [] };
  const { git } = await mirrorWith(home, plan.repo, [from, to]);
  const found = await diffFiles(git, from, to, roomFor(paths), paths);
  const files = found.map(({ patch, ...file }) => ({ ...file, cut: patch === null }));
  return { ...range, diff: found.map(({ patch }) => patch ?? "").join(""), cut: files.some(({ cut }) => cut), files };
}

export async function readChanges(home: string, store: Store, plan: Plan, range: CommitRange): Promise<Changes> {
  const { from, to } = range;
  if (from === to) return { ...range, files: [], notes: [] };
  const landed = new Set(plan.landed.map(({ goal }) => goal));
  const goals = range.goal === null ? plan.goals.filter(({ id }) => landed.has(id)) : [goalOf(plan, range.goal)];
  const made: Note[] = [];
  for (const goal of goals) made.push(...notesOf(goal, roundsUpTo(range, await readRounds(store, plan, goal))));

  const { git, commits } = await readableCommits(home, plan, [from, to, ...made.map(({ commit }) => commit)]);
  const gone = [from, to].find((commit) => !commits.has(commit));
  if (gone) throw new Failure("NOT_FOUND", `The commit ${shortCommit(gone)} is gone: this machine cannot read it.`);
  const [diffs, authors] = await Promise.all([
    diffFiles(git, from, to, roomFor([])),
    range.goal === null ? goalsByPath(git, plan) : null,
  ]);
  const guarded = goals
    .flatMap((goal) => guardedChangesOf(plan, goal))
    .filter(({ landed }) => landed || range.goal !== null);
  const files = diffs.map((file) => ({
    ...file,
    tooLong: file.bytes > LONGEST_PATCH,
    guarded: guardOf(guarded, file),
    goals: range.goal === null ? (authors?.get(file.path) ?? []) : [range.goal],
  }));

  const follow = lineFollower(git);
  const notes: Note[] = [];
  for (const note of made) {
    const { commit, path, line } = note;
    const place = path !== null && commits.has(commit) && (await follow(commit, to, path, line ?? undefined));
    notes.push({ ...note, line: null, ...place });
  }
  return { ...range, files, notes };
}

/** Nothing that was said of later work belongs in a diff. The plan's has only what has landed. */
function roundsUpTo({ goal, to }: CommitRange, rounds: Round[]): Round[] {
  const last = rounds.findLastIndex(({ outcome, commit }) => (goal === null ? outcome === "landed" : commit === to));
  return last < 0 ? rounds : rounds.slice(0, last + 1);
}

/** Every finding, and the hints of the last probes. */
function notesOf({ id: goal }: Goal, rounds: Round[]): Note[] {
  const findings: Note[] = [];
  let hints: Note[] = [];
  for (const { number: round, steps } of rounds) {
    const about = { goal, round, agent: null, code: null, changed: false };
    for (const step of steps) {
      if (step.kind === "checks" && step.hints)
        hints = step.hints.map((hint) => ({ ...about, ...hint, kind: "hint", commit: step.commit }));
      if (step.kind !== "review") continue;
      const { agent, commit } = step;
      for (const { text, path = null, line = null } of step.findings)
        findings.push({ ...about, kind: "finding", agent, commit, text, path, line });
    }
  }
  return [...findings, ...hints];
}

function guardOf(changes: ReturnType<typeof guardedChangesOf>, file: FileDiff): ReviewedFile["guarded"] {
  const all = changes.filter(({ path }) => path === file.path || path === file.oldPath);
  // One goal's accepted change to a file must not hide another's that nobody accepted.
  const change = all.findLast(({ acceptedBy }) => acceptedBy === null) ?? all.at(-1);
  return change ? { why: change.why, tests: change.tests ?? [], accepted: change.acceptedBy !== null } : null;
}

/** For each path, the goals that landed a change to it, in that order. */
async function goalsByPath(git: Git, { base, landed }: Plan): Promise<Map<string, string[]>> {
  // A goal that changed nothing has the commit of the one before it.
  const made = landed.filter(({ commit }, index) => commit !== (landed[index - 1]?.commit ?? base));
  const paths = await pathsChangedBy(
    git,
    made.map(({ commit }) => commit),
  );
  const goals = new Map<string, string[]>();
  for (const { goal, commit } of made)
    for (const path of paths.get(commit) ?? []) goals.set(path, [...(goals.get(path) ?? []), goal]);
  return goals;
}

const LARGEST_PICTURE = 20_000_000;

/** By the id of its content. For a file in LFS, that is its pointer's. */
export async function readPicture(home: string, { repo }: Plan, id: string): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  await streamBlobs(await mirrorWith(home, repo, []), FULL_ID.test(id) ? [id] : [], (_, chunk) => {
    size += chunk.length;
    if (size <= LARGEST_PICTURE) chunks.push(chunk);
  });
  if (size > LARGEST_PICTURE) throw new Failure("TOO_LARGE", `A picture may have ${LARGEST_PICTURE / 1e6} MB.`);
  const content = Buffer.concat(chunks);
  if (isPicture({ type: typeOf(content) })) return content;
  throw new Failure("NOT_FOUND", "The repository has no picture with that id.");
}
