// import: plans from an export, or from ulw-loop.

import { prepareImport } from "../../app/plans/prepare-import.ts";
import { currentContext } from "../../app/process/context.ts";
import { type PlanView, viewPlan } from "../../core/views/status.ts";
import { importSource } from "../../transfer/import.ts";
import { rememberRepository } from "../../worker/relocate.ts";
import { describePlan } from "../describe.ts";
import { type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { withStore } from "../with-store.ts";

export async function importFrom(folder: string, options: Printing & { again?: boolean }): Promise<void> {
  const context = currentContext();
  const imports = await prepareImport(context, folder);
  const views: PlanView[] = [];
  await withStore(context, { create: true }, async (store) => {
    for (const { source, to } of imports) {
      const repo = await rememberRepository({ ...context, store }, to.repo);
      const { id, notes } = await importSource(store, { ...to, repo, again: options.again === true }, source);
      notes.forEach(progressPrinter(options));
      views.push(viewPlan(await store.plans.read(id)));
    }
  });
  print(options, views, (_, colors) => views.map((view) => describePlan(view, colors)).join("\n\n\n"));
}
