// Gives the user a checkout of their own of a plan's result, or of one goal's work, set up and ready to run.

import { openCheckout } from "../../checkouts/opened.ts";
import { RESULT } from "../../checkouts/opened-paths.ts";
import { Failure } from "../../core/errors.ts";
import { goalOf } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { clip, code, describeResult } from "../../core/words.ts";
import { prepareCheckout } from "../../worker/checkouts.ts";
import { findBranch } from "../../worker/checks/verify.ts";
import type { Host } from "../../worker/host.ts";
import { withProject } from "../../worker/project.ts";

export interface OpenedPlan {
  id: string;
  goal: string | null;
  commit: string;
  path: string;
  /** It was opened before, and is as the user left it. */
  reused: boolean;
  warnings: string[];
}

const OUTPUT_SHOWN = 3000;

export function openPlan(host: Host, plan: Plan, options: { goal?: string; signal: AbortSignal }): Promise<OpenedPlan> {
  const { signal } = options;
  const goal = options.goal === undefined ? null : goalOf(plan, options.goal);
  if (goal && !goal.snapshot) {
    throw new Failure("WRONG_STATE", `${goal.id} has no saved work yet. It is saved each time its owner ends a turn.`);
  }
  return withProject(host, plan, async (shift) => {
    const commit = goal?.snapshot?.commit ?? (await findBranch(shift.mirror, plan)).changed ?? plan.tip;
    await shift.mirror.obtain([commit]);
    const warnings: string[] = [];
    // The checkout is the user's, and so is what its setup leaves in their home folder.
    const confine = { ...host.confine, mode: "off" } as const;
    const request = {
      ...shift,
      plan: plan.id,
      subject: goal?.id ?? RESULT,
      commit,
      copy: plan.settings.copy,
      subfolder: plan.settings.folder,
      signal,
    };
    const { path, reused, others } = await openCheckout(request, async (checkout) => {
      host.progress(`Setting up ${checkout.path}`);
      const wanted = { head: commit, isUnfinished: goal !== null && goal.step.kind !== "done" };
      const failure = await prepareCheckout({ ...shift, confine, signal }, plan, checkout, wanted);
      for (const path of checkout.emptySubmodules)
        warnings.push(`The submodule ${code(path)} could not be fetched, so its folder is empty.`);
      if (!failure) return;
      // Work whose setup is broken is just what a user may want to look at.
      const { command, result } = failure;
      const how = describeResult({ ...result, command, commit, flaky: false, reused: false });
      warnings.push(`It is not set up: ${code(command)} ${how}.\n${clip(result.output, OUTPUT_SHOWN)}`.trimEnd());
    });
    warnings.push(...others.map((other) => `An earlier checkout, with whatever you changed there, is in ${other}`));
    return { id: plan.id, goal: goal?.id ?? null, commit, path, reused, warnings };
  });
}
