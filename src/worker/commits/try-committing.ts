// Before any turn is paid for: that a commit can be signed, which hooks can accept one, and how messages are written here.

import { signedOff, withTrailers } from "../../core/goal/commits.ts";
import { waivedHookNotice } from "../../core/goal/hooks.ts";
import type { Notice, Plan } from "../../core/plan/state.ts";
import { readCommit, readCommits, type StoredCommit, signsCommits } from "../../git/commit.ts";
import { filesOfHooks, findHooks } from "../../git/repository/hooks.ts";
import { type HookContext, type HookRunner, type Refusal, withHookRunner } from "./hook-runner.ts";

export type Committing = Pick<Plan, "recentSubjects" | "hooks"> & { notices: Notice[] };

const COMMITS_READ = 40;
const SUBJECTS_SHOWN = 8;
const LONGEST_SUBJECT = 200;
const MESSAGES_TRIED = 3;
/** A larger commit would keep a formatter busy for long. */
const MOST_FILES_TRIED = 200;
/** In the usual conventions, for a repository whose history is older than its hook. */
const SAMPLE_MESSAGES = ["fix: handle an empty list", "Handle an empty list", "ABC-123: Handle an empty list"];
const CANNOT_RUN =
  /not found$|\bENOENT\b|cannot run |Cannot find (module|package)|No module named|\[empty-rules\]|\[steadyhand: Confinement/m;

/** Rejects with SIGNING_FAILED. */
export async function tryCommitting(context: HookContext, plan: Plan): Promise<Committing> {
  const { mirror, masker } = context;
  const [settings, history] = await Promise.all([
    mirror.userSettings(),
    readCommits(mirror.git, [`-${COMMITS_READ}`, "--no-merges", plan.base]),
  ]);
  if (signsCommits(settings)) {
    const trial = { tree: await mirror.treeOf(plan.base), parents: [plan.base], message: "Try signing" };
    await mirror.commitAsUser({ ...trial, author: plan.author }, `${plan.id}/trial/signed`);
  }
  const messages = history.filter(isByPerson).map(({ message }) => message);
  const subjects = messages.map((message) => masker.clean(message.split("\n")[0] ?? "").slice(0, LONGEST_SUBJECT));
  const recentSubjects = [...new Set(subjects)].filter(Boolean).slice(0, SUBJECTS_SHOWN);
  const hooks = findHooks(settings);
  if (!hooks) return { recentSubjects, notices: [] };

  context.progress("Trying the repository's git hooks.");
  return withHookRunner(context, plan, hooks, async (runner) => {
    const tried = await tryPreCommit(context, plan, runner);
    const { present } = runner;
    const refusals = [tried, await tryCommitMsg(plan, runner, messages)].filter((one) => one !== null);
    const waived = refusals.flatMap(({ hook }) => hook ?? []);
    const inForce = present.filter((name) => !waived.includes(name));
    return { recentSubjects, hooks: { inForce, waived, files: filesOfHooks(hooks) }, notices: refusals.flatMap(waive) };
  });
}

function isByPerson({ author, message }: StoredCommit): boolean {
  return !author.name.endsWith("[bot]") && !/^Steadyhand-Plan: /m.test(message);
}

/** Null if it accepts one of two changes: the base's own, which the repository has taken once, and a new text file. */
async function tryPreCommit({ mirror }: HookContext, plan: Plan, runner: HookRunner): Promise<Refusal | null> {
  const { id, base, author } = plan;
  const [parent] = (await readCommit(mirror.git, base)).parents;
  const files = parent ? (await mirror.changes(parent, base)).length : [...(await mirror.tree(base)).paths].length;
  if (files > 0 && files <= MOST_FILES_TRIED) {
    const { refusal } = await runner.run(base, ["pre-commit"]);
    if (!refusal || (refusal.hook && cannotRun(refusal))) return refusal;
  }
  const tree = await mirror.editTree(base, [{ path: "steadyhand-trial.txt", text: "A trial.\n" }]);
  const commit = await mirror.commit({
    tree,
    parent: base,
    message: "Try the hooks",
    author,
    ref: `${id}/trial/hooks`,
  });
  return (await runner.run(commit, ["pre-commit"])).refusal;
}

/** Null if it accepts a message, or may: one that reads the message can have a rule that no sample meets. */
async function tryCommitMsg(plan: Plan, runner: HookRunner, recent: string[]): Promise<Refusal | null> {
  const trailers = [`Steadyhand-Plan: ${plan.id}`, "Steadyhand-Goal: G1"];
  let last: Refusal | null = null;
  for (const message of new Set([...recent.slice(0, MESSAGES_TRIED), ...SAMPLE_MESSAGES])) {
    last = (await runner.judge(signedOff(plan, plan.author, withTrailers(message, trailers)))).refusal;
    if (last?.result.outcome !== "exited") return last;
  }
  if (!last || cannotRun(last)) return last;
  const withNoMessage = (await runner.judge(null)).refusal;
  // Numbers may be times.
  const wordsOf = (refusal: Refusal | null): string | undefined => refusal?.result.output.replace(/\d+/g, "");
  return wordsOf(withNoMessage) === wordsOf(last) ? last : null;
}

function cannotRun({ result: { outcome, exitCode, output } }: Refusal): boolean {
  return outcome !== "exited" || exitCode === 126 || exitCode === 127 || CANNOT_RUN.test(output);
}

function waive(refusal: Refusal): Notice[] {
  const { hook, result } = refusal;
  const why =
    result.outcome === "timeout"
      ? "it did not end within `limits.checkSeconds`"
      : cannotRun(refusal)
        ? "it cannot run in a checkout of steadyhand's"
        : "it refused every commit that was tried before the first turn";
  return hook ? [waivedHookNotice(hook, why, result.output)] : [];
}
