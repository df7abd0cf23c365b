// Reads plans, and commits commands to them: each is decided by the core and written in one transaction.

import { isDeepStrictEqual } from "node:util";
import { Failure } from "../core/errors.ts";
import type { PlanEvent } from "../core/events.ts";
import type { Decision } from "../core/plan/change.ts";
import type { AttachedAction, Command, Confinement, Fence, Sharing } from "../core/plan/commands.ts";
import { decide } from "../core/plan/decide.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import { checkFence, holdersOf, leaseOf } from "../core/plan/leases.ts";
import type { Plan } from "../core/plan/state.ts";
import { insertTurnErrors } from "./chunk-rows.ts";
import { type Database, type Scope, SHARED_LOCK, type Sql, type Transaction } from "./database.ts";
import { attachedSession, type Holders } from "./holders.ts";
import { entriesAt } from "./ledger.ts";
import { loadPlan, requireFreeId, type StoredPlan, savePlan } from "./plan-rows.ts";
import { readState } from "./state-upgrades.ts";

export interface PlanReading extends StoredPlan {
  /** Those who hold the lease of the plan or of a goal, and are alive. */
  live: string[];
  /** At least one of them is. */
  driven: boolean;
}

export interface Receipt {
  /** The plan as it is now. */
  plan: Plan;
  /** The revision that the command made; for a repeated key, that it made the first time. */
  revision: number;
  repeated: boolean;
  /** What it added to the ledger. */
  entries: PlanEvent[];
}

export type AlongsideNewPlan = (sql: Sql, now: number, plan: Plan) => Promise<void>;

type Applied = Receipt & Pick<Decision, "refusal">;
type Update = (sql: Sql, now: number, before: StoredPlan) => Promise<Applied>;

export class Plans {
  readonly #db: Database;
  readonly #holders: Holders;
  readonly #known = new Map<string, StoredPlan>();
  readonly #listeners = new Set<(id: string | null) => void>();

  constructor(db: Database, holders: Holders) {
    this.#db = db;
    this.#holders = holders;
  }

  /** `alongside` writes what must exist with the plan or not at all. */
  create(make: (now: number) => Decision, alongside?: AlongsideNewPlan): Promise<StoredPlan> {
    return this.#db.write(async (sql, now) => {
      const decision = make(now);
      await requireFreeId(sql, decision.plan.id);
      await alongside?.(sql, now, decision.plan);
      return savePlan(sql, null, decision, now);
    });
  }

  /** `slug`, or the first of `slug-2`, `slug-3`, … that no plan has. */
  async freeId(slug: string): Promise<string> {
    const rows = await this.#db.read((sql) =>
      sql.selectFrom("plans").select("id").where("id", "like", `${slug}%`).execute(),
    );
    const taken = new Set(rows.map(({ id }) => id));
    let id = slug;
    for (let n = 2; taken.has(id); n++) id = `${slug}-${n}`;
    return id;
  }

  /** Newest first. */
  async ids(repo?: string): Promise<string[]> {
    const rows = await this.#db.read((sql) =>
      sql
        .selectFrom("plans")
        .select("id")
        .$if(repo !== undefined, (query) => query.where("repo_id", "=", repo ?? ""))
        .orderBy("created_at", "desc")
        .orderBy("id", "desc")
        .execute(),
    );
    return rows.map(({ id }) => id);
  }

  /** Every plan, newest first, for what need not load their goals and briefs. */
  async withoutGoals(): Promise<Omit<Plan, "goals" | "brief">[]> {
    const rows = await this.#db.read((sql) =>
      sql.selectFrom("plans").select("state").orderBy("created_at", "desc").execute(),
    );
    return rows.map(({ state }) => readState("plan", state));
  }

  /** The plans that may be owed work, oldest first. */
  async active(): Promise<string[]> {
    const rows = await this.#db.read((sql) =>
      sql.selectFrom("plans").select("id").where("phase", "=", "active").orderBy("created_at").execute(),
    );
    return rows.map(({ id }) => id);
  }

  read(id: string): Promise<PlanReading> {
    // Taken before the transaction begins, since what is learnt after may be newer than it can see.
    const known = this.#known.get(id);
    return this.#db.read(async (sql, now) => {
      const stored = await this.#load(sql, id, known);
      const live = await this.#holders.liveAmong(sql, holdersOf(stored.plan), now);
      return { ...stored, live, driven: live.length > 0 };
    });
  }

  /**
   * With a `key`, the same command again changes nothing and gives the first result. Only success binds a key.
   * `alongside` writes what else follows from the command, in the same transaction and under the lock of such writes.
   */
  commit(
    id: string,
    command: Command,
    key?: string,
    alongside?: (sql: Sql, now: number, entries: PlanEvent[]) => Promise<void>,
  ): Promise<Receipt> {
    return this.#write(id, alongside ? SHARED_LOCK : {}, async (sql, now, before) => {
      const first = key === undefined ? undefined : await firstUse(sql, id, key, command);
      if (first !== undefined) {
        return { plan: before.plan, revision: first, repeated: true, entries: await entriesAt(sql, id, first) };
      }
      const after = await apply(sql, before, command, now);
      await alongside?.(sql, now, after.entries);
      if (key !== undefined && !after.refusal) {
        const bound = { plan_id: id, key, command: JSON.stringify(command), revision: after.revision };
        await sql.insertInto("command_keys").values(bound).execute();
      }
      return after;
    });
  }

  /**
   * Takes the lease of a goal or, with none, of the plan. Refused with LEASE_HELD while its holder is alive, and while
   * another machine writes to the plan.
   */
  takeLease(
    id: string,
    goal: string | null,
    holder: string,
    fence?: Fence,
    sharing?: Sharing,
    confinement?: Confinement,
  ): Promise<Receipt> {
    return this.#write(id, { skipLocked: true }, async (sql, now, before) => {
      const held = leaseOf(before.plan, goal)?.holder;
      const live = held !== undefined && (await this.#holders.isLive(sql, held, now)) ? [held] : [];
      return apply(sql, before, { type: "takeLease", goal, holder, live, fence, sharing, confinement }, now);
    });
  }

  /** What an attached session does to the goal that it claims. Every action but a lapse renews the claim. */
  attached(id: string, goal: string, session: string, action: AttachedAction): Promise<Receipt> {
    return this.#write(id, {}, async (sql, now, before) => {
      const { lease, attachment } = goalOf(before.plan, goal);
      const held = [lease?.holder, attachment?.holder?.session].filter((each) => each !== undefined);
      const live = await this.#holders.liveAmong(sql, held, now);
      const told = "live" in action ? { ...action, live } : action;
      const after = await apply(sql, before, { type: "attached", goal, session, action: told }, now);
      const holder = goalOf(after.plan, goal).attachment?.holder;
      const { claimSeconds } = after.plan.settings.limits;
      if (holder && action.kind !== "lapse") {
        await this.#holders.beatIn(sql, now, attachedSession(holder.session), claimSeconds);
      }
      return after;
    });
  }

  /** A write beside the ledger that, like any other of a holder's, is refused with LEASE_LOST at a stale epoch. */
  fenced<T>(id: string, fence: Fence, work: (sql: Sql, now: number, plan: Plan) => Promise<T>): Promise<T> {
    return this.#db.write(
      async (sql, now) => {
        const { plan } = await this.#load(sql, id, this.#known.get(id));
        checkFence(plan, fence);
        return work(sql, now, plan);
      },
      { plan: id },
    );
  }

  /** True if `onCommit` hears the commits of other processes too, so that a look now and then is enough. */
  get pushes(): boolean {
    return this.#db.server !== undefined;
  }

  /** Tells of this process's own commits at once. Null stands for any plan. Returns the function that stops it. */
  onCommit(listener: (id: string | null) => void): () => void {
    this.#listeners.add(listener);
    const stop = this.#db.server?.listen(
      (change) => (!change || change.type === "plan") && listener(change?.id ?? null),
    );
    return () => {
      this.#listeners.delete(listener);
      stop?.();
    };
  }

  async #load(sql: Sql, id: string, known: StoredPlan | undefined): Promise<StoredPlan> {
    const stored = await loadPlan(sql, id, known);
    if (known && stored.revision < known.revision) {
      // The database was put back to an earlier day, so nothing that was known of the plan holds.
      this.#known.delete(id);
      return this.#load(sql, id, undefined);
    }
    this.#remember(stored);
    return stored;
  }

  /** A slow read, or a repeated key, can come with an older revision than the one that is known. */
  #remember({ plan, revision }: StoredPlan): void {
    if (revision > (this.#known.get(plan.id)?.revision ?? 0)) this.#known.set(plan.id, { plan, revision });
  }

  async #write(id: string, locking: Partial<Scope>, update: Update): Promise<Receipt> {
    const work: Transaction<Applied> = async (sql, now) =>
      update(sql, now, await this.#load(sql, id, this.#known.get(id)));
    const { refusal, ...receipt } = await this.#db.write(work, { plan: id, ...locking });
    // Only now, since until the commit it might not have come true.
    this.#remember(receipt);
    for (const listener of this.#listeners) listener(id);
    if (refusal) throw refusal;
    return receipt;
  }
}

async function apply(sql: Sql, before: StoredPlan, command: Command, now: number): Promise<Applied> {
  const decision = decide(before.plan, command, now);
  const unchanged = decision.entries.length === 0 && isDeepStrictEqual(decision.plan, before.plan);
  const after = unchanged ? before : await savePlan(sql, before, decision, now);
  await insertTurnErrors(sql, decision, now);
  return { ...decision, ...after, repeated: false };
}

async function firstUse(sql: Sql, plan: string, key: string, command: Command): Promise<number | undefined> {
  const bound = await sql
    .selectFrom("command_keys")
    .select(["command", "revision"])
    .where("plan_id", "=", plan)
    .where("key", "=", key)
    .executeTakeFirst();
  // An agent's command goes on to be refused. One that was stored without its actor was the user's.
  const [first, again] = [bound?.command ?? "{}", JSON.stringify(command)].map((json) => ({
    by: "user",
    ...JSON.parse(json),
  }));
  if (!bound || again.by === "agent") return undefined;
  if (isDeepStrictEqual(first, again)) return bound.revision;
  throw new Failure(
    "KEY_REUSED",
    `The key "${key}" was used for another command, at revision ${bound.revision} of ${plan}. Use a new key.`,
  );
}
