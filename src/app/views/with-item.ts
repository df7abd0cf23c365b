// Adds a plan's issue and pull request to what a door shows of it.

import { viewItem } from "../../core/items/view.ts";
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
