// Works one label of one repository: takes its issues to pull requests, and follows those.

import { preparePlan, settingsFor, storePlan } from "../../app/plans/create-plan.ts";
import { budgetFrom } from "../../app/plans/set-budget.ts";
import { type Context, currentRepository } from "../../app/process/context.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { Failure } from "../../core/errors.ts";
import { isSameLabel } from "../../core/items/tracker.ts";
import type { BudgetRequest } from "../../core/plan/settings.ts";
import { systemInForce } from "../../worker/confinement.ts";
import { type Host, withoutForgeTokens } from "../../worker/host.ts";
import { findForge } from "../forges/find-forge.ts";
import { mainRemote } from "../remote.ts";
import { Intake } from "./intake.ts";
import { ItemLoop, type LoopOptions, withItemTools } from "./item-loop.ts";
import { keyOfIssue } from "./read-issue.ts";

export interface QueueOptions extends Pick<LoopOptions, "stop" | "drives" | "once"> {
  label: string;
  /** For each plan, over the config's or, with `liftsBudget`, over none. */
  budget?: BudgetRequest;
  liftsBudget?: boolean;
}

/** In the repository that `context` is in. Resolves with why some work could not be done. */
export async function workQueue(context: Context, given: Host, options: QueueOptions): Promise<string[]> {
  const { label, budget = {}, liftsBudget, stop } = options;
  const host = withoutForgeTokens(given);
  const { store, progress } = host;
  const repo = await currentRepository(context, store);
  requireConfinement(host);
  settingsFor(context, repo.path); // a bad config, or a lack of agents, is refused before anything is taken
  const remote = await mainRemote(repo.path, ["origin"]);
  const found = await findForge(context, repo.path, remote);
  // A plan that is made after that time would work until the same time tomorrow.
  const takesUntil = budgetFrom({ until: budget.until }, Date.now()).deadline?.at ?? Number.POSITIVE_INFINITY;

  return withItemTools(host, { root: repo.path, found, stop, tell: progress }, async (tools, remotes) => {
    await tools.forge.defaultBranch(); // and so is a token that does not work
    progress(`Working the issues of ${found.repository} that are labelled ${label}.`);
    const intake = new Intake(tools, {
      repoId: repo.id,
      remote,
      label,
      atOnce: () => (Date.now() < takesUntil ? loadHomeConfig(context.home).parallel : 0),
      keyOf: (number) => keyOfIssue(found, number),
      async makePlan(brief, base, alongside): Promise<unknown> {
        const commit = (await remotes.branches(remote)).get(base);
        if (!commit) throw new Failure("NO_COMMIT", `${remote} has no branch ${base} to start from. Push one.`);
        await remotes.fetch(remote, commit);
        const start = { commit, branch: `${remote}/${base}` };
        const prepared = await preparePlan(context, { ...brief, start, fromIssue: "queue" }, budget, liftsBudget);
        return storePlan(context, store, prepared, false, alongside);
      },
    });
    return new ItemLoop(host, tools, {
      ...options,
      takeIssues: () => intake.takeIssues(),
      items: async () =>
        (await store.items.list({ repo: repo.id, unsettled: true })).filter((item) => isSameLabel(item.label, label)),
    }).run();
  });
}

function requireConfinement(host: Host): void {
  const system = systemInForce(host);
  if (system?.name !== "none") return;
  throw new Failure(
    "CANNOT_CONFINE",
    `A queue gives agents text that anyone can write, so it does not run unconfined. ${system.why} ${system.fix} ` +
      'To run it all the same, set "confine.mode" to "off" in config.json.',
  );
}
