// A plan follows its repository to another folder.

import type { PlanChange } from "./change.ts";

export function followMove(change: PlanChange, path: string): void {
  const { repo, goals } = change.plan;
  const from = repo.path;
  if (from === path) return;
  repo.path = path;
  for (const { attachment } of goals) if (attachment?.checkout === from) attachment.checkout = path;
  change.log("repo.moved", null, `The repository is now at ${path}. It was at ${from}.`, { from, path });
}
