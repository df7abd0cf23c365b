// Waits for the processes that an owner has left at work, such as a build. src/core/goal/background.ts says how long.

import { setTimeout as sleep } from "node:timers/promises";
import type { AgentSession } from "../../agents/session.ts";
import type { BackgroundWait } from "../../core/goal/background.ts";
import type { BackgroundEnd } from "../../core/plan/state.ts";
import { groupBy } from "../../system/group-by.ts";
import { processActivity } from "../../system/process-activity.ts";
import { type ProcessEntry, processTable } from "../../system/process-table.ts";
import { RELAY_VARIABLE } from "./tool-socket.ts";

const LOOK_MS = 1000;
/** A job that uses a smaller share of one processor than this between two looks is quiet. */
const BUSY = 0.03;
/** The same for one that listens on a port, since an idle server may still poll for changed files. */
const BUSY_SERVER = 0.2;

/** The pids of each job: a process that the owner started, and its descendants. Named by the first of them. */
type Jobs = Map<string, number[]>;

const nameOf = ({ pid, started }: ProcessEntry): string => `${pid} ${started}`;

/** One for each session of an owner's. Make it before the first prompt, when all that runs is the agent itself. */
export class BackgroundWork {
  readonly #session: Pick<AgentSession, "processes">;
  readonly #agents: Set<string>;
  readonly #stayedQuiet = new Set<string>();
  /** Jobs that have had all their time. */
  readonly #spent = new Set<string>();

  constructor(session: Pick<AgentSession, "processes">) {
    this.#session = session;
    this.#agents = new Set(session.processes().map(nameOf));
  }

  /** Null if no job did anything, so that there is nothing to wake the owner for. */
  async wait(terms: BackgroundWait, signal: AbortSignal): Promise<BackgroundEnd | null> {
    const names = [...this.#jobs().keys()].filter((name) => terms.again || !this.#stayedQuiet.has(name));
    if (names.length === 0) return null;
    const begun = performance.now();
    const watched = new Map<string, { used: number; at: number; busyAt: number }>();
    let hasEnded = false;
    // What ends before the first look was only the last of the turn itself.
    for (let isFirst = true; isFirst || watched.size > 0; isFirst = false) {
      await sleep(LOOK_MS, undefined, { signal }).catch(() => {});
      if (signal.aborted) return "running";
      const [jobs, now] = [this.#jobs(), performance.now()];
      for (const name of isFirst ? names : [...watched.keys()]) {
        const [pids, last] = [jobs.get(name), watched.get(name)];
        watched.delete(name);
        hasEnded ||= !pids && !isFirst;
        if (!pids) continue;
        const used = await processActivity.processorTime(pids);
        const isServer = await processActivity.listens(pids);
        const isQuiet = last && Math.abs(used - last.used) / (now - last.at) < (isServer ? BUSY_SERVER : BUSY);
        const busyAt = isQuiet ? last.busyAt : now;
        if (now - busyAt >= (isServer ? terms.serverMs : terms.quietMs)) this.#stayedQuiet.add(name);
        else watched.set(name, { used, at: now, busyAt });
      }
      if (watched.size === 0 || now - begun < terms.mostMs) continue;
      for (const name of watched.keys()) this.#spent.add(name);
      return "running";
    }
    return hasEnded ? "ended" : null;
  }

  #jobs(): Jobs {
    const started = this.#session.processes().filter((entry) => !this.#agents.has(nameOf(entry)));
    if (started.length === 0) return new Map();
    const byPid = new Map(started.map((entry) => [entry.pid, entry]));
    const firstOf = (entry: ProcessEntry): ProcessEntry => {
      const parent = byPid.get(entry.parent);
      return parent ? firstOf(parent) : entry;
    };
    // An agent may start the relay to its tools only when it first needs them.
    const jobs = [...groupBy(started, firstOf)].filter(
      ([first]) => !this.#spent.has(nameOf(first)) && !processTable.hasVariable(first.pid, RELAY_VARIABLE),
    );
    return new Map(jobs.map(([first, all]) => [nameOf(first), all.map(({ pid }) => pid)]));
  }
}
