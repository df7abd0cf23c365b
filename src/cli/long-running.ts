// What `worker` and `serve` share: their signals, their store, and their lines of news.

import { resolve } from "node:path";
import type { Context } from "../app/process/context.ts";
import { reloadingHost } from "../app/process/host.ts";
import type { LongRunning } from "../app/process/long-running.ts";
import { Failure } from "../core/errors.ts";
import { findRepository } from "../git/repository/read.ts";
import { ChangeSignal } from "../store/change-signal.ts";
import { BackgroundWorker } from "../worker/scheduling/background-worker.ts";
import { drainable } from "./interruptible.ts";
import { datedProgressPrinter } from "./progress.ts";
import { withStore } from "./with-store.ts";

export interface LongRunningOptions {
  /** The signals on which it lets running turns end first. */
  drainsOn: NodeJS.Signals[];
  chats: boolean;
  clone?: string[];
  output: NodeJS.WritableStream;
}

const SAY_AGAIN_MS = 60_000;

/** Runs the worker and the parts that `start` gives, until a signal comes, the worker has drained, or one fails. */
export async function runUntilStopped(
  context: Context,
  { drainsOn, chats, clone = [], output }: LongRunningOptions,
  start: (runtime: LongRunning) => Promise<Promise<void>[]>,
): Promise<void> {
  const notice = datedProgressPrinter(output);
  const clones = await Promise.all(clone.map((path) => requireClone(resolve(context.cwd, path))));
  const draining = (): void => notice("Draining: running turns end first. Ctrl-C stops them.");
  return drainable(drainsOn, draining, (interrupted, drain) => {
    const over = new AbortController();
    const stop = AbortSignal.any([interrupted, over.signal]);
    let saidAt = Number.NEGATIVE_INFINITY;
    const keepWaiting = ({ message }: Failure): boolean => {
      if (performance.now() - saidAt > SAY_AGAIN_MS) {
        notice(`Waiting for the store. ${message}`);
        saidAt = performance.now();
      }
      return !stop.aborted;
    };
    return withStore(context, { create: true, keepWaiting }, async (store) => {
      const reloading = reloadingHost(context, store, notice);
      const host = (): ReturnType<typeof reloading> => Object.assign(reloading(), { clones });
      const changes = new ChangeSignal();
      const worker = new BackgroundWorker({ host, changes, stop, drain, chats });
      const parts: Promise<void>[] = [];
      try {
        parts.push(...(await start({ context, store, host, worker, changes, stop })));
        parts.push(
          changes.run(store.feed, context.home, stop),
          worker.run().then(() => over.abort()),
        );
        await Promise.all(parts);
      } finally {
        over.abort();
        await Promise.allSettled(parts);
      }
    });
  });
}

async function requireClone(path: string): Promise<string> {
  const repo = await findRepository(path);
  if (repo.origin) return repo.path;
  throw new Failure("NO_ORIGIN", `--clone is for a shared store and a clone that has an origin, which ${path} is not.`);
}
