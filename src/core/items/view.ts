// A work item as every door shows it. Its shape is public: fields may be added, never changed or removed.

import { noticesOfItem } from "./messages.ts";
import type { ItemPhase, ItemState } from "./state.ts";
import type { Job } from "./tracker.ts";

export interface ItemView {
  id: string;
  plan: string | null;
  status: ItemPhase["kind"];
  /** Why it was stopped or refused, or why its last work failed. */
  reason: string | null;
  /** A live process looks after it. */
  followed: boolean;
  issue: { number: number; url: string; title: string } | null;
  pullRequest: { number: number; url: string } | null;
  /** On the commit that was last pushed, when it was last read. Null if it has no job. */
  ci: Job["state"] | null;
  notices: string[];
}

export function viewItem(state: ItemState & { followed: boolean }): ItemView {
  const { id, plan, phase, issue, pull, ci, pushed, problem } = state.item;
  const jobs = ci && ci.commit === pushed?.commit ? ci.jobs : [];
  return {
    id,
    plan,
    status: phase.kind,
    reason: problem ?? ("why" in phase ? phase.why : null),
    followed: state.followed,
    issue: issue && { number: issue.number, url: issue.url, title: issue.title },
    pullRequest: pull,
    ci: (["red", "pending", "green"] as const).find((wanted) => jobs.some(({ state }) => state === wanted)) ?? null,
    notices: noticesOfItem(state),
  };
}
