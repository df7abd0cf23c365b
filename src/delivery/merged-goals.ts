// Tells which of a plan's goals a branch has already, as after a pull request for part of the plan.

import type { Plan } from "../core/plan/state.ts";
import type { Mirror } from "../git/mirror.ts";

/**
 * Those that landed before `head`, and whose work adds nothing to `base`. Files are compared, since a squash or a
 * rebase leaves no trace in history. The mirror must have both commits.
 */
export async function mergedGoals(mirror: Mirror, plan: Plan, head: string, base: string): Promise<string[]> {
  const { landed } = plan;
  const end = landed.findIndex(({ commit }) => commit === head);
  const earlier = end < 0 ? landed : landed.slice(0, end);
  if (base === plan.base) return [];
  for (const [index, { commit }] of [...earlier.entries()].reverse()) {
    if ((await mirror.treeOf(commit)) === (await mirror.treeOf(plan.base))) continue;
    const { tree, conflicts } = await mirror.merge(commit, base);
    if (conflicts.length > 0 || tree !== (await mirror.treeOf(base))) continue;
    const later = new Set(landed.slice(index + 1).map(({ goal }) => goal));
    return [...new Set(landed.map(({ goal }) => goal))].filter((goal) => !later.has(goal));
  }
  return [];
}
