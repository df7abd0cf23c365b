// When the repository's git hooks are owed on a goal's commit, and what follows from their answer.

import { type PlanChange, staleResult } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import type { Goal, HookName, Notice, Plan } from "../plan/state.ts";
import type { FoundChange } from "../proof/runs.ts";
import { block, clip, listOf, paragraphs, shortCommit } from "../words.ts";
import { baseOf } from "./commits.ts";
import { enterStep } from "./steps.ts";
import { isPlainMerge } from "./sync-state.ts";
import { recordProof } from "./verdicts.ts";

/** The settings of the usual programs that hooks run. */
const HOOK_SETTINGS =
  /(^|\/)(\.pre-commit-config\.ya?ml|\.?lefthook(-local)?\.\w+|\.(lintstaged|commitlint)rc(\.\w+)?|(lint-staged|commitlint)\.config\.\w+)$/;
const WORDS_SHOWN = 600;

/** They run once on each commit, before its checks. */
export function owesHooks(plan: Plan, goal: Goal): boolean {
  const { snapshot, sync } = goal;
  if (!snapshot || snapshot.passedHooks || hooksFor(plan, goal).length === 0) return false;
  return snapshot.commit !== baseOf(plan, goal) || sync?.merge?.parents.length === 2;
}

/** As in git, a merge that nobody had to edit does not go through `pre-commit`. */
export function hooksFor({ hooks }: Plan, goal: Goal): HookName[] {
  return (hooks?.inForce ?? []).filter((name) => name !== "pre-commit" || !isPlainMerge(goal));
}

/** A refusal counts as a failed check. */
export function applyHooks(change: PlanChange, goal: Goal, result: CommandOf<"hooked">): void {
  const { snapshot, formatted, refusal } = result;
  if (goal.step.kind !== "checking" || result.on !== goal.snapshot?.commit) throw staleResult("The hooks' result");
  const { commit } = snapshot;
  goal.snapshot = snapshot;
  if (formatted.length > 0) {
    goal.formattedAs = commit;
    const text = `The pre-commit hook changed ${listOf(formatted)}. The work is now ${shortCommit(commit)}.`;
    change.log("goal.formatted", goal, text, { commit });
  }
  if (!refusal) {
    enterStep(change, goal, { kind: "checking" });
    return;
  }
  const nothingRan = { evidence: [], comparisons: [], lost: [], guarded: [], passesWithOriginals: false };
  recordProof(change, goal, { commit, failedSetup: refusal, ...nothingRan });
}

/** An owner that is refused could change the hook in place of its work, and no check would notice. */
export function changesToHooks({ hooks }: Plan, base: string, paths: readonly string[]): FoundChange[] {
  const isOfHook = (path: string): boolean =>
    HOOK_SETTINGS.test(path) || Boolean(hooks?.files.some((own) => path === own || path.startsWith(`${own}/`)));
  const why = "it decides what the repository's git hooks accept";
  return paths
    .filter(isOfHook)
    .map((path) => ({ path, why, from: base, mustBeAccepted: true, restore: { kind: "original" } }));
}

export function waivedHookNotice(name: HookName, why: string, output: string): Notice {
  const text = paragraphs(
    `The repository's ${name} hook is waived, and is not run on this plan's commits: ${why}.`,
    output.trim() && block(clip(output.trim(), WORDS_SHOWN)),
  );
  return { kind: "waived", goal: null, paths: [], text };
}
