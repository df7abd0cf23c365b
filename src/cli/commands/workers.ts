// workers: who stands by.

import { currentContext } from "../../app/process/context.ts";
import { NO_WORKER, viewWorker, type WorkerView } from "../../core/capacity/workers.ts";
import { dateAndTime, oneLine } from "../describe.ts";
import { columns, type Printing, print } from "../output.ts";
import { withStore } from "../with-store.ts";

export async function workers(options: Printing): Promise<void> {
  const seen = await withStore(currentContext(), { create: false }, (store) => store.workers.list());
  print(options, seen.map(viewWorker), describeWorkers);
}

function describeWorkers(views: WorkerView[]): string {
  if (views.length === 0) return NO_WORKER;
  const rows = views.map(({ place, status, goals, parallel, lastSeen }) => [
    oneLine(place),
    status,
    `${goals.length}/${parallel}`,
    `seen ${dateAndTime(Date.parse(lastSeen))}`,
    goals.map(({ plan, goal }) => `${plan} ${goal}`).join(", "),
  ]);
  const unfit = views
    .filter(({ status }) => status !== "lost")
    .flatMap(({ place, cannotTake }) =>
      cannotTake.map(({ plan, reason }) => oneLine(`${place} cannot take ${plan}. ${reason}`)),
    );
  return [columns(rows), ...unfit].join("\n");
}
