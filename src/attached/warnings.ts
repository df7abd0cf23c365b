// Tells a session that has claimed a goal how its checkout differs from what the checks will see.

import { quote } from "shell-quote";
import { missingChanges, type Staging } from "../checkouts/saving/attached-files.ts";
import type { Goal, Plan } from "../core/plan/state.ts";
import { listPaths } from "../delivery/users-checkout.ts";
import { openMirror } from "../git/open-mirror.ts";

export function howToCatchUp({ id, landed }: Plan): string {
  return `With the user's leave, \`steadyhand merge ${id} --through ${landed.at(-1)?.goal}\` brings in what has landed.`;
}

export const HOW_TO_INCLUDE =
  "If the user agrees that such a file belongs to the goal as it stands, call `claim` again with its path in `include`.";

export async function warnOfMissingGoals(staging: Staging, plan: Plan, tree: string): Promise<string | null> {
  const { paths } = await missingChanges(staging, tree, plan.base, plan.tip);
  const goals = new Set<string>();
  for (const [index, { goal, commit }] of paths.length > 0 ? plan.landed.entries() : []) {
    const changes = await staging.mirror.changes(plan.landed[index - 1]?.commit ?? plan.base, commit);
    if (changes.some(({ path }) => paths.includes(path))) goals.add(goal);
  }
  if (goals.size === 0) return null;
  return `This checkout lacks ${[...goals].join(", ")}, which landed on ${plan.branch.name}. ${howToCatchUp(plan)}`;
}

export async function warnOfMissingWork(
  staging: Staging,
  { id, base, snapshot }: Goal,
  tree: string,
): Promise<string | null> {
  if (!base || !snapshot) return null;
  const { paths, caughtUp } = await missingChanges(staging, tree, base, snapshot.commit);
  if (paths.length === 0) return null;
  return (
    `This checkout lacks the work that was saved for ${id}, and your first report replaces that. To build on it, ` +
    howToApply(staging.mirror.path, tree, caughtUp)
  );
}

/** Hooks run in a checkout of ours. Without their changes, the session's files conflict with what has landed. */
export function warnOfFormatting(home: string, { repo }: Plan, { attachment, snapshot }: Goal): string | null {
  if (!attachment || !snapshot?.unformatted) return null;
  return (
    "The repository's pre-commit hook changed the reported files, and that is part of the work. Unless this checkout " +
    `has those changes, ${howToApply(openMirror(home, repo, "none").path, snapshot.unformatted, snapshot.tree)}`
  );
}

function howToApply(mirror: string, from: string, to: string): string {
  const diff = `git --git-dir=${quote([mirror])} diff-tree -p --binary ${from} ${to}`;
  return `run this at the checkout's root: \`${diff} | git apply\``;
}

export async function warnOfEarlierChanges({ mirror }: Staging, plan: Plan, start: string): Promise<string | null> {
  const [sinceBase, sinceTip] = await Promise.all([mirror.changes(plan.base, start), mirror.changes(plan.tip, start)]);
  const touched = new Set(sinceBase.map(({ path }) => path));
  const paths = sinceTip.map(({ path }) => path).filter((path) => touched.has(path));
  if (paths.length === 0) return null;
  return `These were changed before the claim, so the checks run without those changes:\n${listPaths(paths)}\n${HOW_TO_INCLUDE}`;
}
