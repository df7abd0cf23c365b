// follow: stays with a plan's pull request until it is merged or closed.

import { currentContext, findPlan } from "../../app/process/context.ts";
import { hostFor } from "../../app/process/host.ts";
import { withItem } from "../../app/views/items.ts";
import { viewPlan } from "../../core/views/status.ts";
import { followPlan } from "../../delivery/items/follow.ts";
import { deliverMeanwhile } from "../../notify/deliver-from-command.ts";
import { describeItem } from "../describe-item.ts";
import { EXIT_INTERRUPTED, EXIT_STOPPED_SHORT, interruptible } from "../interruptible.ts";
import { LiveView } from "../live.ts";
import { type Printing, print, progressStream } from "../output.ts";
import { withStore } from "../with-store.ts";

export function follow(id: string | undefined, options: Printing): Promise<void> {
  const context = currentContext();
  return interruptible((stop) =>
    withStore(context, { create: false, keepWaiting: () => !stop.aborted }, async (store) => {
      const { plan, revision } = await findPlan(context, store, id);
      const live = new LiveView(store, progressStream(options));
      const host = hostFor(context, store, live.notice);
      const delivery = { context, store, stop, notice: live.notice };
      const finishDelivering = await deliverMeanwhile(delivery, ({ notification }) => notification.plan === plan.id);
      live.follow(plan.id, revision);
      try {
        await followPlan(context, host, plan, stop);
      } finally {
        await live.close();
        await finishDelivering();
      }
      const view = await withItem(store, viewPlan(await store.plans.read(plan.id)));
      print(options, view, (_, colors) => (view.item ? describeItem(view.item, colors) : ""));
      if (view.item?.status !== "merged") process.exitCode = stop.aborted ? EXIT_INTERRUPTED : EXIT_STOPPED_SHORT;
    }),
  );
}
