// Makes what the doors show of a work item.

import type { ItemView } from "../views/item.ts";
import { noticesOfItem } from "./messages.ts";
import type { ItemState } from "./state.ts";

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
