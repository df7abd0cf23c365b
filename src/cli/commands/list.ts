// list: a line for each plan.

import { currentContext, repositoryIfAny } from "../../app/process/context.ts";
import { type PlanSummary, summarizePlan } from "../../app/views/details.ts";
import { viewPlan } from "../../core/views/status.ts";
import { withSpaces } from "../../core/words.ts";
import { dateAndTime, oneLine, paintStatus } from "../describe.ts";
import { type Colors, columns, type Printing, print } from "../output.ts";
import { withStore } from "../with-store.ts";

export async function list(options: Printing & { all?: boolean }): Promise<void> {
  const context = currentContext();
  const { here, readings } = await withStore(context, { create: false }, async (store) => {
    const found = await repositoryIfAny(context, store);
    const here = options.all ? null : found;
    return { here, readings: await Promise.all((await store.plans.ids(here?.id)).map((id) => store.plans.read(id))) };
  });
  const views = readings.map(viewPlan);
  print(options, views, (_, colors) => describeList(readings.map(summarizePlan), here === null, colors));
}

function describeList(plans: PlanSummary[], withRepo: boolean, colors: Colors): string {
  if (plans.length === 0) return "No plans yet. `steadyhand run brief.md` makes one.";
  const rows = plans.map(({ id, status, done, total, createdAt, title, repo }) => [
    id,
    status,
    `${done}/${total}`,
    dateAndTime(Date.parse(createdAt)).slice(0, -3),
    oneLine(withRepo ? `${title} (${repo})` : title),
  ]);
  return columns(rows, (cell, column) => (column === 1 ? paintStatus(colors, cell.trim(), withSpaces(cell)) : cell));
}
