// One run: the clock, the database, and the scheduler that interleaves every script in it.

import assert from "node:assert/strict";
import type { Database } from "../../src/store/database.ts";
import type { PlanReading } from "../../src/store/plans.ts";
import type { Store } from "../../src/store/store.ts";
import type { Logins } from "./model/logins.ts";
import { Repo } from "./model/repo.ts";
import type { Oracle } from "./oracles/oracle.ts";
import { Crash, Process } from "./process.ts";
import type { Random } from "./random.ts";

/** Milliseconds to sleep. With `atMost`, a change to `plan` or, with none, to any plan wakes the script sooner. */
export type Pause = number | { atMost: number; plan?: string };
/** Others run only where a script yields. */
export type Script<Result = void> = AsyncGenerator<Pause, Result, void>;

/** In milliseconds: the longest piece of an effect, how often an idle worker looks for plans, and a lease. */
export interface Pace {
  effect: number;
  look: number;
  lease: number;
}

export interface Report {
  /** Null unless a trace was asked for. */
  trace: ((line: string) => void) | null;
  /** How often each kind of thing happened, to show that the runs reach it. */
  tally: Record<string, number>;
}

interface Task {
  process: Process | null;
  script: Script;
  at: number;
  pause: Pause;
}

export class World {
  readonly db: Database;
  readonly random: Random;
  readonly pace: Pace;
  readonly report: Report;
  readonly repo = new Repo();
  /** A process that never fails, through which the oracles read. */
  readonly observer: Store;
  readonly plans = new Map<string, PlanReading>();
  readonly holders = new Map<string, { process: Process; expiresAt: number }>();
  readonly workers: Process[] = [];
  /** The messages that an agent was really given. */
  readonly heard = new Set<string>();
  /** Owners' sessions whose context is full. Each of their turns fails. */
  readonly fullSessions = new Set<string>();
  oracles: Oracle[] = [];
  /** Null where every login always has capacity. */
  logins: Logins | null = null;
  now: number;
  /** Processes crash and freeze, effects fail, and results come twice. */
  faults = true;
  /** How often an agent does something other than its job. */
  mischief = 0;
  /** A kind of work that tends to kill the worker which performs it. */
  poison: string | null = null;
  #tasks: Task[] = [];
  #names = 0;

  constructor(db: Database, random: Random, pace: Pace, start: number, report: Report) {
    this.db = db;
    this.random = random;
    this.pace = pace;
    this.now = start;
    this.report = report;
    this.observer = new Process(this).store;
  }

  name(prefix: string): string {
    return `${prefix}${++this.#names}`;
  }

  note(kind: string, detail = ""): void {
    this.report.tally[kind] = (this.report.tally[kind] ?? 0) + 1;
    this.report.trace?.(`${new Date(this.now).toISOString()} ${kind} ${detail}`);
  }

  fault(probability: number): boolean {
    return this.faults && this.random.chance(probability);
  }

  moment(): number {
    return this.random.int(1, this.pace.effect);
  }

  /** A holder that died on another machine counts as live until its lease runs out. */
  isLive(id: string | undefined): boolean {
    const holder = this.holders.get(id ?? "");
    return holder !== undefined && (!holder.process.dead || holder.process.remote) && holder.expiresAt > this.now;
  }

  latest(id: string): PlanReading {
    const reading = this.plans.get(id);
    assert(reading, `There is no plan ${id}.`);
    return reading;
  }

  async inspect(id: string): Promise<PlanReading> {
    const reading = await this.observer.plans.read(id);
    this.plans.set(id, reading);
    for (const oracle of this.oracles) oracle.read?.(reading);
    return reading;
  }

  spawn(process: Process | null, script: Script): void {
    this.#tasks.push({ process, script, at: this.now + 1, pause: 1 });
  }

  ring(plan: string): void {
    for (const task of this.#tasks) {
      if (typeof task.pause === "number" || (task.pause.plan ?? plan) !== plan) continue;
      task.at = Math.min(task.at, this.now + this.random.int(1, 200));
    }
  }

  async runUntil(what: string, reached: () => boolean, mostSteps: number): Promise<void> {
    for (let steps = 0; !reached(); steps++) {
      assert(steps < mostSteps, `${mostSteps} steps went by, and still not: ${what}.`);
      await this.#step();
    }
  }

  async #step(): Promise<void> {
    const due = ({ at, process }: Task): number => Math.max(at, process?.frozenUntil ?? 0);
    this.#tasks = this.#tasks.filter(({ process, at }) => !process?.dead && at !== Number.POSITIVE_INFINITY);
    const task = this.#tasks.reduce((first, other) => (due(other) < due(first) ? other : first));
    this.now = Math.max(this.now + 1, due(task));
    try {
      const { done, value } = await task.script.next();
      task.pause = value ?? 0;
      task.at = done ? Number.POSITIVE_INFINITY : this.now + (typeof value === "object" ? value.atMost : value);
    } catch (error) {
      if (!(error instanceof Crash)) throw error;
      task.at = Number.POSITIVE_INFINITY;
    }
  }
}

/** Waits for some changes, so that what follows can fall between any two commits. */
export async function* afterChanges(world: World, most: number): Script {
  for (let left = world.random.int(1, most); left > 0; left--) yield { atMost: world.pace.effect };
}
