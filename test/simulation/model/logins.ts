// The vendors behind the logins, and the gate that src/worker/logins/admit-turn.ts puts before every turn.

import type { AdmissionTerms, LoginSignal, TurnSignal } from "../../../src/core/capacity/login.ts";
import { chooseAgent } from "../../../src/core/capacity/waits.ts";
import type { TurnOutcome } from "../../../src/core/turn-outcome.ts";
import type { PrimerSchedule } from "../../../src/worker/logins/primer-schedule.ts";
import type { Attempt } from "../oracles/oracle.ts";
import type { Process } from "../process.ts";
import type { Script, World } from "../world.ts";
import type { Task } from "./holder.ts";

export const WEEK = 7 * 24 * 3_600_000;

/** Two of the three agents share a login. */
const loginOf = (agent: string): string => (agent === "b" ? "second" : "first");

export class Vendor {
  limitedUntil = 0;
  /** How it tells of a reset: as it is, too early so that it slides, or not at all. */
  tells: "truly" | "early" | "nothing" = "truly";
  downUntil = 0;
  signedOut = false;
  stamp = "0";
  week = { used: 0, resetsAt: 0 };
}

export class Logins {
  readonly vendors = new Map(["first", "second"].map((login) => [login, new Vendor()]));
  readonly world: World;
  readonly schedule: PrimerSchedule | null;
  /** The share of the weekly window that one turn takes. */
  readonly turnShare: number;

  constructor(world: World, schedule: PrimerSchedule | null, turnShare: number) {
    this.world = world;
    this.schedule = schedule;
    this.turnShare = turnShare;
  }

  vendor(login: string): Vendor {
    const vendor = this.vendors.get(login) as Vendor;
    const { now, random } = this.world;
    if (vendor.week.resetsAt <= now) vendor.week = { used: 0, resetsAt: now + random.int(WEEK / 7, WEEK) };
    return vendor;
  }

  get primed(): string[] {
    return [...new Set(this.schedule?.agents.map(loginOf))];
  }

  #terms(login: string, reserve: number): (now: number) => AdmissionTerms {
    const schedule = this.primed.includes(login) ? this.schedule : null;
    return (now) => ({ reserve, stamp: this.vendor(login).stamp, hold: schedule?.holdAt(now) ?? null });
  }

  async choose({ store }: Process, agents: string[], reserve: number): Promise<ReturnType<typeof chooseAgent>> {
    const candidates = [];
    for (const agent of agents) {
      const admission = await store.logins.admission(loginOf(agent), this.#terms(loginOf(agent), reserve));
      candidates.push({ agent, signIn: null, admission });
      if (admission.kind === "go" || admission.kind === "try") break;
    }
    return chooseAgent(candidates);
  }

  async *passGate(task: Task, agent: string, reserve: number): Script<Pass | null> {
    const login = loginOf(agent);
    for (; !task.stop.asked; yield this.world.moment()) {
      const { admission, now } = await task.process.store.logins.admit(login, task.holder, this.#terms(login, reserve));
      if (admission.kind === "busy") this.world.note("login busy", login);
      else if (admission.kind === "wait" || admission.kind === "ask") break;
      else
        return new Pass(this, task, { login, holder: task.holder, startedAt: now, reserve }, admission.kind === "try");
    }
    return null;
  }

  async tell({ store }: Process, login: string, signal: LoginSignal): Promise<void> {
    await store.logins.record(login, signal);
    this.world.note(`heard ${signal.kind}`, `${login} ${JSON.stringify(signal)}`);
    for (const oracle of this.world.oracles) oracle.heard?.(login, signal);
  }

  /** Something goes wrong with one login, for up to `longest` milliseconds or until the user mends it. */
  trouble(longest: number): void {
    const { random, now } = this.world;
    const vendor = this.vendor(random.pick([...this.vendors.keys()]));
    if (random.chance(0.2)) vendor.signedOut = true;
    else vendor.limitedUntil = Math.max(vendor.limitedUntil, now + random.int(longest / 10, longest));
    vendor.tells = random.pick(["truly", "early", "nothing"]);
  }

  /** The user signs in, which needs no word to steadyhand, and sees to a limit that has become a question. */
  async mend(process: Process): Promise<void> {
    for (const [login, vendor] of this.vendors) {
      const { standing } = await process.store.logins.capacity(login);
      if (vendor.signedOut || standing.kind === "signed_out") vendor.stamp = this.world.name("stamp");
      vendor.signedOut = false;
      if (standing.kind !== "limited" || !standing.overdue) continue;
      this.world.note("login overdue", login);
      vendor.limitedUntil = 0;
      await this.tell(process, login, { kind: "reset" });
    }
  }
}

export class Pass {
  readonly #logins: Logins;
  readonly #task: Task;
  readonly #attempt: Attempt;
  #trying: boolean;
  #refused: TurnSignal | null = null;

  constructor(logins: Logins, task: Task, attempt: Attempt, trying: boolean) {
    this.#logins = logins;
    this.#task = task;
    this.#attempt = attempt;
    this.#trying = trying;
  }

  started(): void {
    for (const oracle of this.#task.world.oracles) oracle.prompted?.(this.#attempt);
  }

  /** The vendor's answer to a request made now, if that is no. */
  refusal(): TurnOutcome | null {
    const { now, pace } = this.#task.world;
    const { signedOut, stamp, limitedUntil, downUntil, tells, week } = this.#logins.vendor(this.#attempt.login);
    const early = now + Math.min(Math.max(Math.round((limitedUntil - now) / 2), pace.effect), 200 * pace.effect);
    const until = { truly: Math.min(limitedUntil, now + WEEK), early, nothing: null }[tells];
    if (downUntil > now) return { kind: "failed", reason: "overloaded", message: "The vendor is down." };
    if (signedOut) this.#refused = { kind: "signed_out", stamp };
    else if (week.used >= 1) this.#refused = { kind: "limited", until: week.resetsAt, window: "weekly" };
    else if (limitedUntil > now) this.#refused = { kind: "limited", until, window: "5-hour" };
    else return null;
    return { kind: "failed", reason: signedOut ? "signed_out" : "limited", message: "The vendor refused." };
  }

  async alive(): Promise<void> {
    const { week } = this.#logins.vendor(this.#attempt.login);
    week.used += this.#logins.turnShare;
    const windows = [{ name: "weekly", minutes: WEEK / 60_000, ...week }];
    await this.#logins.tell(this.#task.process, this.#attempt.login, { kind: "usage", windows, asked: false });
    if (this.#trying) await this.#signal({ kind: "alive" });
    await this.close();
  }

  async report(outcome: TurnOutcome): Promise<void> {
    if (this.#refused) await this.#signal(this.#refused);
    else if (outcome.kind === "ended") await this.#signal({ kind: "finished" });
    else if (outcome.kind === "failed" && outcome.reason === "overloaded") await this.#signal({ kind: "overloaded" });
    await this.close();
  }

  async close(): Promise<void> {
    const { login, holder } = this.#attempt;
    if (this.#trying) await this.#task.process.store.logins.endTry(login, holder);
    this.#trying = false;
    for (const oracle of this.#task.world.oracles) oracle.answered?.(this.#attempt);
  }

  #signal(signal: TurnSignal): Promise<void> {
    const { login, startedAt } = this.#attempt;
    return this.#logins.tell(this.#task.process, login, {
      ...signal,
      startedAt,
      luck: this.#task.world.random.fraction(),
    });
  }
}
