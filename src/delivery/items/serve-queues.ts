// Works the `queues` of config.json inside `serve`, and follows changes to that list. Its worker drives the plans.

import { setTimeout as sleep } from "node:timers/promises";
import type { LongRunning } from "../../app/process/long-running.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { configStamp } from "../../config/watch.ts";
import { messageOf } from "../../core/errors.ts";
import { MINUTE, SECOND } from "../../core/time.ts";
import { expandHome } from "../../system/home.ts";

const CONFIG_MS = 8 * SECOND;

/** Resolves when `stop` aborts. A queue that fails says so, and starts again: it never ends `serve`. */
export async function serveQueues(runtime: LongRunning): Promise<void> {
  const { context, stop } = runtime;
  const running = new Map<string, { end: AbortController; over: Promise<void> }>();
  for (let loaded: unknown = null; !stop.aborted; await pause(CONFIG_MS, stop)) {
    const stamp = configStamp(context.home);
    if (stamp === loaded) continue;
    loaded = stamp;
    const wanted = queuesIn(context.home);
    for (const [name, { end, over }] of running) {
      if (!wanted || wanted.has(name)) continue;
      end.abort();
      await over;
      running.delete(name);
    }
    for (const [name, queue] of wanted ?? []) {
      const end = new AbortController();
      if (!running.has(name))
        running.set(name, { end, over: keepWorking(runtime, queue, AbortSignal.any([stop, end.signal])) });
    }
  }
  await Promise.all([...running.values()].map(({ over }) => over));
}

/** By a name that changes with their forges' settings too. Null for a bad config, which the worker tells of. */
function queuesIn(home: string): Map<string, { repo: string; label: string }> | null {
  try {
    const { queues = [], forges } = loadHomeConfig(home);
    return new Map(queues.map((queue) => [JSON.stringify([queue, forges]), queue]));
  } catch {
    return null;
  }
}

async function keepWorking(
  { context, host }: LongRunning,
  { repo, label }: { repo: string; label: string },
  stop: AbortSignal,
): Promise<void> {
  const cwd = expandHome(repo, context.env.HOME);
  for (let said = ""; !stop.aborted; await pause(MINUTE, stop)) {
    try {
      const { workQueue } = await import("./queue.ts");
      await workQueue({ ...context, cwd }, host(), { label, stop, drives: false });
    } catch (error) {
      if (!stop.aborted && messageOf(error) !== said)
        host().progress(`The queue ${label} of ${repo}: ${messageOf(error)}`);
      said = messageOf(error);
    }
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}
