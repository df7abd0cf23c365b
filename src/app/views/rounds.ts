// A goal's rounds, with what git knows of their commits.

import { mirrorWith } from "../../checkouts/local-clone.ts";
import { Failure } from "../../core/errors.ts";
import { withoutOurTrailers } from "../../core/goal/commits.ts";
import type { Finding } from "../../core/goal/tool-schemas.ts";
import type { Goal, Plan, Review } from "../../core/plan/state.ts";
import type { CheckView } from "../../core/views/checks.ts";
import { ROUND_EVENTS, type Round, type RoundStep, roundsOf } from "../../core/views/rounds.ts";
import { readCommits, type StoredCommit } from "../../git/commit.ts";
import { countChanges } from "../../git/file-diffs.ts";
import { type Follow, lineFollower } from "../../git/follow-lines.ts";
import type { Git } from "../../git/git.ts";
import type { Store } from "../../store/store.ts";
import { iso } from "../../system/time-formats.ts";

export interface ReviewStep extends Review {
  kind: "review";
  /** `code` is the line that a finding names, as it was then. */
  findings: (Finding & { code: string | null })[];
}

/** `parent` is null if it changed nothing, or its commit is gone. */
type LandedStep = Extract<RoundStep, { kind: "landed" }> & { parent: string | null };

export type StepView = Exclude<RoundStep, { kind: "review" | "landed" }> | ReviewStep | LandedStep;

export interface RoundView extends Omit<Round, "startedAt" | "steps"> {
  startedAt: string;
  /** This machine cannot read its commit. */
  gone: boolean;
  /** Null if it made no commit, or that is gone. */
  message: string | null;
  /** From `from` to `commit`. Null if either is gone, or they are the same. */
  change: { files: number; added: number; removed: number; withOthers: boolean } | null;
  steps: StepView[];
}

/** A goal's bounds keep it far below this. */
const MOST_ENTRIES = 100_000;

export async function readRounds({ ledger }: Store, plan: Plan, goal: Goal): Promise<Round[]> {
  return roundsOf(await ledger.recent(plan, goal.id, ROUND_EVENTS, MOST_ENTRIES));
}

export interface Readable {
  git: Git;
  commits: Map<string, StoredCommit>;
}

/** Those of the commits that this machine has, or can fetch. An export, for one, leaves out those of earlier rounds. */
export async function readableCommits(home: string, { repo }: Plan, wanted: (string | null)[]): Promise<Readable> {
  const ids = [...new Set(wanted.filter((id) => id !== null))];
  const mirror = await mirrorWith(home, repo, []);
  // One that the origin lacks fails the whole fetch.
  const hasAll = await mirror.obtain(ids).then(() => true, nullOnFailure);
  if (!hasAll) await Promise.all(ids.map((id) => mirror.obtain([id]).catch(nullOnFailure)));
  const selection = ["--no-walk", "--ignore-missing", ...ids];
  const found = ids.length > 0 ? await readCommits(mirror.git, selection).catch(nullOnFailure) : null;
  return { git: mirror.git, commits: new Map(found?.map((commit) => [commit.id, commit])) };
}

function nullOnFailure(error: unknown): null {
  if (error instanceof Failure) return null;
  throw error;
}

export async function viewRounds(home: string, store: Store, plan: Plan, goal: Goal): Promise<RoundView[]> {
  const rounds = await readRounds(store, plan, goal);
  const named = rounds.flatMap(({ from, commit, steps }) => [
    from,
    commit,
    ...steps.map((step) => ("commit" in step ? step.commit : null)),
  ]);
  const readable = await readableCommits(home, plan, named);
  const follow = lineFollower(readable.git);
  const kept = await store.artifacts.sizes(plan.id);
  const viewStep = async (step: RoundStep): Promise<StepView> => {
    if (step.kind === "review") return withCode(step, readable, follow);
    if (step.kind === "checks") return { ...step, results: step.results.map((result) => withKeptFiles(result, kept)) };
    if (step.kind !== "landed") return step;
    return { ...step, parent: (step.changed && readable.commits.get(step.commit)?.parents[0]) || null };
  };

  const views: RoundView[] = [];
  for (const round of rounds) {
    const steps: StepView[] = [];
    for (const step of round.steps) steps.push(await viewStep(step));
    views.push({ ...round, startedAt: iso(round.startedAt), ...(await describeCommit(round, readable)), steps });
  }
  return views;
}

async function describeCommit(
  round: Round,
  { git, commits }: Readable,
): Promise<Pick<RoundView, "gone" | "message" | "change">> {
  const [from, commit] = [commits.get(round.from ?? ""), commits.get(round.commit ?? "")];
  if (!commit || commit === from) return { gone: !commit && round.commit !== null, message: null, change: null };
  const message = withoutOurTrailers(commit.message);
  if (!from) return { gone: false, message, change: null };
  const files = await countChanges(git, from.id, commit.id);
  const sum = (figure: "added" | "removed"): number => files.reduce((all, file) => all + file[figure], 0);
  // Each round's work is one commit on the goal's base. On another base, it has what landed meanwhile too.
  const withOthers = !commit.parents.includes(from.id) && commit.parents[0] !== from.parents[0];
  const change = { files: files.length, added: sum("added"), removed: sum("removed"), withOthers };
  return { gone: false, message, change };
}

async function withCode(review: Review, { commits }: Readable, follow: Follow): Promise<ReviewStep> {
  const { commit } = review;
  const findings: ReviewStep["findings"] = [];
  for (const finding of review.findings) {
    const place = finding.path && commits.has(commit) ? await follow(commit, commit, finding.path, finding.line) : null;
    findings.push({ ...finding, code: place?.code ?? null });
  }
  return { ...review, kind: "review", findings };
}

/** `clean` removes the files of earlier runs. Those are only named. */
function withKeptFiles(result: CheckView, kept: Map<string, number>): CheckView {
  if (!result.artifacts) return result;
  const files = result.artifacts.files.filter(({ id }) => kept.has(id));
  const removedFiles = result.artifacts.files.filter((file) => !files.includes(file)).map(({ name }) => name);
  return { ...result, artifacts: { ...result.artifacts, files }, removedFiles };
}
