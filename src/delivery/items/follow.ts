// Stays with one plan: drives it, opens its pull request if it has none, and follows that until it is merged or closed.

import { askedBy, type Context } from "../../app/process/context.ts";
import { cloneHere } from "../../checkouts/local-clone.ts";
import { Failure } from "../../core/errors.ts";
import { isSettled } from "../../core/items/next.ts";
import { type ItemState, itemIdAfter } from "../../core/items/state.ts";
import type { Plan } from "../../core/plan/state.ts";
import { requireUser } from "../../core/plan/user-only.ts";
import { type Host, withoutForgeTokens } from "../../worker/host.ts";
import { findForge } from "../forges/find-forge.ts";
import { remoteForPulls } from "../remote.ts";
import { ItemLoop, withItemTools } from "./item-loop.ts";

/** Resolves when there is nothing more to wait for, or `stop` aborts. */
export async function followPlan(context: Context, given: Host, plan: Plan, stop: AbortSignal): Promise<void> {
  requireUser({ type: "followUp", by: askedBy(context, plan.id) });
  const host = withoutForgeTokens(given);
  const { store, progress } = host;
  const known = await store.items.ofPlan(plan.id);
  if (known && isSettled(known)) return;
  if (plan.phase.kind === "draft" || (!known && plan.phase.kind === "cancelled")) {
    const fix = plan.phase.kind === "draft" ? `a draft. \`steadyhand accept ${plan.id}\` starts it.` : "cancelled.";
    throw new Failure("WRONG_STATE", `Plan ${plan.id} has no pull request, and is ${fix}`);
  }
  const root = await cloneHere(host.home, plan.repo, [context.cwd]);
  const remote = known?.item.remote ?? (await remoteForPulls(root, plan.startBranch ?? null));
  const found = await findForge(context, root, remote);
  const id = known?.item.id ?? itemIdAfter(plan.id, undefined);

  await withItemTools(host, { root, found, stop, tell: () => {} }, async (tools) => {
    await tools.forge.defaultBranch(); // a token that does not work is refused before anything is stored
    if (!known) await store.items.create({ id, repoId: plan.repo.id, remote, plan: plan.id });
    progress(
      known?.followed
        ? "Another worker follows it, so this one only looks on."
        : `Following ${plan.id} on ${found.repository}.`,
    );
    const items = async () => [(await store.items.read(id)).item];
    await new ItemLoop(host, tools, { stop, items, drives: true, until: (tended) => tended.every(isOver) }).run();
  });
}

/** Without a pull request, work that has stopped or has changed nothing leaves nothing to follow. */
function isOver(state: ItemState): boolean {
  const { item, plan } = state;
  const changedNothing = plan?.phase.kind === "done" && plan.tip === plan.base;
  return isSettled(state) || (!item.pull && (item.phase.kind === "stopped" || changedNothing));
}
