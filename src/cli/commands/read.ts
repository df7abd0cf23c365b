// status and list.

import { currentContext } from "../../app/context.ts";
import { hasCode } from "../../core/errors.ts";
import { type PlanView, viewPlan, withUndelivered } from "../../core/status.ts";
import { findRepository } from "../../git/repository.ts";
import { dateAndTime, describePlan, oneLine, paintStatus } from "../describe.ts";
import { type Colors, columns, type Printing, print } from "../output.ts";
import { withPlan, withStore } from "../with-store.ts";

export async function status(id: string | undefined, options: Printing & { watch?: boolean }): Promise<void> {
  if (options.watch) return (await import("./watch.ts")).watchStatus(id, options);
  return withPlan(id, async ({ store, plan, revision, driven }) => {
    const undelivered = await store.outbox.undelivered(plan.id);
    print(options, withUndelivered(viewPlan(plan, revision, driven), undelivered), describePlan);
  });
}

export async function list(options: Printing & { all?: boolean }): Promise<void> {
  const context = currentContext();
  const here = options.all
    ? null
    : await findRepository(context.cwd).catch((error: unknown) =>
        hasCode(error, "NO_REPOSITORY") ? null : Promise.reject(error),
      );
  const views = await withStore(context, { create: false }, async (store) => {
    const readings = await Promise.all((await store.plans.ids(here?.id)).map((id) => store.plans.read(id)));
    return readings.map(({ plan, revision, driven }) => viewPlan(plan, revision, driven));
  });
  print(options, views, (_, colors) => describeList(views, here === null, colors));
}

function describeList(views: PlanView[], withRepo: boolean, colors: Colors): string {
  if (views.length === 0) return "No plans yet. `steadyhand run brief.md` makes one.";
  const rows = views.map(({ id, status, goals, createdAt, title, repo }) => [
    id,
    status,
    `${goals.filter((goal) => goal.status === "done").length}/${goals.filter((goal) => status === "cancelled" || !["cancelled", "superseded"].includes(goal.status)).length}`,
    dateAndTime(Date.parse(createdAt)).slice(0, -3),
    oneLine(withRepo ? `${title} (${repo})` : title),
  ]);
  return columns(rows, (cell, column) =>
    column === 1 ? paintStatus(colors, cell.trim(), cell.replace("_", " ")) : cell,
  );
}
