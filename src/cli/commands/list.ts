// list: a line for each plan.

import { currentContext, repositoryIfAny } from "../../app/process/context.ts";
import { type PlanSummary, summarizePlan } from "../../app/views/details.ts";
import { refusedItems, withItem } from "../../app/views/items.ts";
import type { ItemView } from "../../core/views/item.ts";
import { viewPlan } from "../../core/views/status.ts";
import { withSpaces } from "../../core/words.ts";
import { dateAndTime, oneLine, paintStatus } from "../describe.ts";
import { standingOfItem } from "../describe-item.ts";
import { type Colors, columns, type Printing, print } from "../output.ts";
import { withStore } from "../with-store.ts";

export async function list(options: Printing & { all?: boolean }): Promise<void> {
  const context = currentContext();
  await withStore(context, { create: false }, async (store) => {
    const found = await repositoryIfAny(context, store);
    const here = options.all ? null : found;
    const readings = await Promise.all((await store.plans.ids(here?.id)).map((id) => store.plans.read(id)));
    const views = await Promise.all(readings.map((reading) => withItem(store, viewPlan(reading))));
    const plans = readings.map((reading, index) => ({ ...summarizePlan(reading), item: views[index]?.item }));
    const refused = await refusedItems(store, here?.id);
    print(options, views, (_, colors) => describeList(plans, refused, here === null, colors));
  });
}

function describeList(plans: PlanSummary[], refused: ItemView[], withRepo: boolean, colors: Colors): string {
  if (plans.length + refused.length === 0) return "No plans yet. `steadyhand run brief.md` makes one.";
  const linkOf = (item: ItemView): string => (item.pullRequest ?? item.issue)?.url ?? "";
  const rows = plans.map(({ id, status, done, total, createdAt, title, repo, item }) => [
    id,
    status,
    `${done}/${total}`,
    dateAndTime(Date.parse(createdAt)).slice(0, -3),
    oneLine(`${title}${withRepo ? ` (${repo})` : ""}${item ? ` (${standingOfItem(item)}) ${linkOf(item)}` : ""}`),
  ]);
  rows.push(...refused.map((item) => ["-", "refused", "", "", oneLine(`${item.issue?.title} ${linkOf(item)}`)]));
  return columns(rows, (cell, column) => (column === 1 ? paintStatus(colors, cell.trim(), withSpaces(cell)) : cell));
}
