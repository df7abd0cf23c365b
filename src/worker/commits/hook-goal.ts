// Runs the repository's hooks on a goal's commit, and makes a new commit of what they changed.

import { baseOf, headOf } from "../../core/goal/commits.ts";
import { hooksFor } from "../../core/goal/hooks.ts";
import type { GoalResult } from "../../core/plan/commands.ts";
import type { Goal, Plan, Snapshot } from "../../core/plan/state.ts";
import type { Evidence } from "../../core/proof/state.ts";
import { readCommit } from "../../git/commit.ts";
import { findHooks } from "../../git/repository/hooks.ts";
import { makeLandingCommit } from "../checks/landing-commit.ts";
import type { CheckTools } from "../checks/perform-runs.ts";
import { type HookContext, type Hooked, type Refusal, withHookRunner } from "./hook-runner.ts";

export async function hookGoal(
  context: HookContext,
  tools: Pick<CheckTools, "keep">,
  plan: Plan,
  goal: Goal,
  ref: string,
): Promise<GoalResult> {
  const { mirror } = context;
  const on = headOf(plan, goal);
  const saved = await readCommit(mirror.git, on);
  // The user may have removed them since the plan began.
  const hooks = findHooks(await mirror.userSettings());
  const { refusal, ...left }: Hooked = hooks
    ? await withHookRunner(context, plan, hooks, (runner) => runner.run(on, hooksFor(plan, goal)))
    : { ...saved, refusal: null };
  const { tree, parents, message } = left;

  let commit = on;
  const base = baseOf(plan, goal);
  if (parents.length === 1 && tree === (await mirror.treeOf(base))) commit = base;
  else if (tree !== saved.tree || message !== saved.message)
    commit = await makeLandingCommit(mirror, plan, { tree, parents, message, ref });
  const snapshot: Snapshot = {
    ...(tree !== saved.tree && { unformatted: saved.tree }),
    ...goal.snapshot,
    commit,
    tree,
    ...(message !== saved.message && { editedMessage: message }),
    ...(!refusal && { passedHooks: true }),
  };
  const formatted = tree === saved.tree ? [] : (await mirror.changes(on, commit)).map(({ path }) => path);
  const evidence = refusal && (await keepRefusal(tools, commit, refusal, message));
  return { type: "hooked", on, snapshot, formatted, refusal: evidence };
}

function keepRefusal(
  tools: Pick<CheckTools, "keep">,
  commit: string,
  { hook, command, result: { outcome, exitCode, durationMs, output } }: Refusal,
  message: string,
): Promise<Evidence> {
  const advice =
    hook === "commit-msg"
      ? `the message that starts "${message.split("\n")[0]}". Give another \`commitMessage\` in the next report`
      : "this change. Mend what it names";
  const note = hook ? `\n[steadyhand: The repository's ${hook} hook refuses ${advice}. No check was run.]\n` : "";
  const evidence = { command, commit, outcome, exitCode, durationMs, ranNoTests: false, flaky: false, reused: false };
  return tools.keep(evidence, { output: output + note });
}
