// A simulated process: the real store on the run's clock. It can die on either side of a commit.

import { Failure } from "../../src/core/errors.ts";
import type { PlanEvent } from "../../src/core/events.ts";
import type { Command } from "../../src/core/plan/commands.ts";
import type { Database } from "../../src/store/database.ts";
import type { Receipt } from "../../src/store/plans.ts";
import { type Store, storeOn } from "../../src/store/store.ts";
import type { Commit } from "./oracles/oracle.ts";
import type { World } from "./world.ts";

export class Crash extends Error {}

export type Sending = Pick<Commit, "holder" | "key" | "basis" | "echo">;

export class Process {
  readonly world: World;
  readonly store: Store;
  /** The plans that it drives. */
  readonly driving = new Set<string>();
  /** On another machine, where nobody can prove it dead. */
  remote = false;
  dead = false;
  /** It was asked to stop, and puts its work away first. */
  stopping = false;
  frozenUntil = 0;
  /** Where in its next command it dies. */
  doom: "before commit" | "after commit" | null = null;
  #dying = false;

  constructor(world: World) {
    this.world = world;
    const db: Database = {
      ...world.db,
      read: (work) => world.db.read((sql) => work(sql, world.now)),
      write: (work) =>
        world.db.write(async (sql) => {
          const result = await work(sql, world.now);
          if (this.#dying) throw new Crash();
          return result;
        }),
    };
    this.store = storeOn(db, ({ id }) => {
      const process = world.holders.get(id)?.process;
      return process?.dead === true && !process.remote;
    });
  }

  async beat(id: string): Promise<void> {
    const { world } = this;
    await this.store.holders.beat({ id, machine: "", pid: 0, started: "" }, world.pace.lease / 1000);
    world.holders.set(id, { process: this, expiresAt: world.now + world.pace.lease });
  }

  /** Commits a command, and shows the oracles what came of it. */
  async send(id: string, command: Command, sending: Sending = {}): Promise<Receipt> {
    const { world } = this;
    if (this.dead) throw new Crash();
    const { plans } = this.store;
    const before = world.latest(id);
    this.#dying = this.doom === "before commit";
    const result = await (command.type === "takeLease"
      ? plans.takeLease(id, command.goal, command.holder, command.fence)
      : plans.commit(id, command, sending.key)
    ).catch((error: unknown) => (error instanceof Failure || error instanceof Crash ? error : Promise.reject(error)));
    const [receipt, error] = result instanceof Error ? [null, result] : [result, null];

    // The writer's own store reads back little more than the revision, so now and then another reads the rows.
    const after = await (world.random.chance(0.1) ? world.observer : this.store).plans.read(id);
    const entries: PlanEvent[] = receipt && !receipt.repeated ? [...receipt.entries] : [];
    if (!receipt) {
      for await (const { kind, goal, text, data } of world.observer.ledger.entries(id, before.revision, after.revision))
        entries.push({ kind, goal, text, data });
    }
    const rows = await world.db.read((sql) =>
      sql
        .selectFrom("goals")
        .select("position")
        .where("plan_id", "=", id)
        .where("revision", ">", before.revision)
        .execute(),
    );
    const written = rows.map(({ position }) => position);
    const commit = { ...sending, id, command, before, after, receipt, error, entries, written };
    this.#tell(commit);
    world.plans.set(id, after);
    for (const oracle of world.oracles) {
      oracle.commit?.(commit);
      oracle.read?.(after);
    }
    if (after.revision !== before.revision) world.ring(id);

    if (this.doom) {
      world.note(`crash ${this.doom}`, sending.holder);
      this.dead = true;
      throw new Crash();
    }
    if (result instanceof Error) throw result;
    return result;
  }

  #tell({ id, command, holder, error, entries, after, echo }: Commit): void {
    const { world } = this;
    const { trace } = world.report;
    trace?.(`\n${holder ?? "user"} to ${id}${echo ? ", again" : ""}: ${JSON.stringify(command)}`);
    if (error instanceof Failure) world.note(error.code, error.message);
    for (const { kind, goal, text } of entries)
      world.note(kind, trace ? `r${after.revision} ${goal ?? "-"} ${text}` : "");
    trace?.(`  ${after.plan.phase.kind}: ${after.plan.goals.map((goal) => `${goal.id} ${goal.step.kind}`).join(", ")}`);
  }
}
