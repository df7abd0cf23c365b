// queue: takes labelled issues to pull requests, and follows them.

import { currentContext, currentRepository } from "../../app/process/context.ts";
import { hostFor } from "../../app/process/host.ts";
import { Failure } from "../../core/errors.ts";
import { isSameLabel } from "../../core/items/tracker.ts";
import { viewItem } from "../../core/items/view.ts";
import type { BudgetRequest } from "../../core/plan/settings.ts";
import { workQueue } from "../../delivery/items/queue.ts";
import { deliverMeanwhile } from "../../notify/deliver-from-command.ts";
import { describeItems } from "../describe-item.ts";
import { EXIT_INTERRUPTED, interruptible } from "../interruptible.ts";
import { type Printing, print, progressStream } from "../output.ts";
import { datedProgressPrinter } from "../progress.ts";
import { withStore } from "../with-store.ts";

interface QueueFlags extends Printing, BudgetRequest {
  label: string;
  once?: boolean;
  budget?: boolean;
}

export function queue({ label, once, budget: keepsBudget, json, ...budget }: QueueFlags): Promise<void> {
  const context = currentContext();
  const notice = datedProgressPrinter(progressStream({ json }));
  return interruptible((stop) =>
    withStore(context, { create: true, keepWaiting: () => !once && !stop.aborted }, async (store) => {
      const host = hostFor(context, store, notice);
      const repo = (await currentRepository(context, store)).id;
      const over = new Set((await store.items.list({ repo })).map(({ id }) => id));
      for (const { id } of await store.items.list({ repo, unsettled: true })) over.delete(id);
      const finishDelivering = await deliverMeanwhile({ context, store, stop, notice }, () => true);
      const options = { label, once, budget, liftsBudget: keepsBudget === false, stop, drives: true };
      const problems = await workQueue(context, host, options).finally(finishDelivering);
      if (problems.length > 0)
        throw new Failure("FORGE_FAILED", `Some work could not be done.\n${problems.join("\n")}`);
      const items = (await store.items.list({ repo })).filter(
        (item) => isSameLabel(item.label, label) && !over.has(item.id),
      );
      const views = (await Promise.all(items.map(({ id }) => store.items.read(id)))).map(viewItem);
      print({ json }, views, (_, colors) => describeItems(views, colors) || "No issue is under way.");
      if (stop.aborted) process.exitCode = EXIT_INTERRUPTED;
    }),
  );
}
