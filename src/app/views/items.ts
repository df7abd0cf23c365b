// Work items as the doors show them: with their plan or, where an issue was refused, alone.

import { viewItem } from "../../core/items/view.ts";
import { DAY } from "../../core/time.ts";
import type { ItemView } from "../../core/views/item.ts";
import type { Store } from "../../store/store.ts";

/** A plan that has no item stays as it is. */
export async function withItem<View extends { id: string }>(
  store: Store,
  view: View,
): Promise<View & { item?: ItemView }> {
  const state = await store.items.ofPlan(view.id);
  return state ? { ...view, item: viewItem(state) } : view;
}

/** Those of the last week whose issue has not been taken since, newest first. */
export async function refusedItems(store: Store, repo?: string): Promise<ItemView[]> {
  const latest = new Map((await store.items.list({ repo })).map((item) => [item.issue?.key, item]));
  return [...latest.values()]
    .filter(({ phase, createdAt }) => phase.kind === "refused" && Date.now() - createdAt < 7 * DAY)
    .sort((a, b) => b.createdAt - a.createdAt)
    .map((item) => viewItem({ item, plan: null, followed: false }));
}
