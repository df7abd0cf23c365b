// Looks after the items of one repository: holds their leases, looks at each when that is due, and does what it is owed.

import { hasCode, isAbort, messageOf } from "../../core/errors.ts";
import { type ItemWork, isSettled, nextOfItem } from "../../core/items/next.ts";
import { isCiDue, retryAfter, TALK_EVERY_MS } from "../../core/items/polling.ts";
import { hasEnded, type WorkItem } from "../../core/items/state.ts";
import { HOUR } from "../../core/time.ts";
import type { ItemReading } from "../../store/items.ts";
import { lookAtBranches, lookAtCi, lookAtTalk } from "./look.ts";
import { perform } from "./perform.ts";
import type { HeldItem, ItemTools } from "./tools.ts";

/** What this process remembers of an item. A process that starts anew looks at everything once. */
interface Watch {
  epoch: number;
  reading?: ItemReading;
  /** More looks that are owed for a change. Times are whole seconds, so a second change can hide behind a first. */
  looksOwed: number;
  talkAt: number;
  ciAt: number;
  forgeSeesConflict: boolean;
  compared: string;
  /** In a row. */
  failures: number;
  /** For a write that is in doubt. */
  waits: boolean;
  /** By the store's clock, as all these times are. */
  restsUntil: number;
}

/** What to read from the forge, besides what owed work needs. */
export type Look = "nothing" | "due" | "all";

export interface Tended extends ItemReading {
  /** Some work was done, or some news was found. */
  changed: boolean;
  /** Some of its work waits for a write that is in doubt. */
  waits: boolean;
  /** Some of its work has failed, but only once. */
  failedOnce: boolean;
}

export class ItemWorker {
  readonly #tools: ItemTools;
  readonly #watches = new Map<string, Watch>();
  /** When each issue and pull request was last seen to be updated. */
  readonly #updated = new Map<number, number>();
  readonly #branches = new Map<string, Map<string, string>>();
  #since: number | undefined;

  constructor(tools: ItemTools) {
    const { forge, git } = tools;
    let me: string | null | undefined;
    this.#tools = {
      ...tools,
      forge: { ...forge, me: async () => (me = me === undefined ? await forge.me() : me) },
      git: {
        ...git,
        branches: async (remote) => {
          const listed = this.#branches.get(remote) ?? (await git.branches(remote));
          this.#branches.set(remote, listed);
          return listed;
        },
      },
    };
  }

  /** Asks the forge once what has changed, for all of `items`. */
  async poll(items: WorkItem[], now: number): Promise<void> {
    this.#branches.clear();
    // The forge's clock may be behind ours.
    this.#since ??= now - HOUR;
    for (const { number, updatedAt } of await this.#tools.forge.changedSince(this.#since)) {
      this.#since = Math.max(this.#since, updatedAt);
      if (this.#updated.get(number) === updatedAt) continue;
      this.#updated.set(number, updatedAt);
      const item = items.find(({ issue, pull }) => issue?.number === number || pull?.number === number);
      const watch = this.#watches.get(item?.id ?? "");
      // Work that keeps failing must not keep a closed issue from being seen.
      if (watch) Object.assign(watch, { looksOwed: 2, restsUntil: 0 });
    }
  }

  /**
   * Does all that the item is owed now.
   * While another worker has the item, it only reads the store. A failure is kept in the item, and tried again later.
   */
  async tend(id: string, look: Look): Promise<Tended> {
    const { store, holder, tell } = this.#tools;
    let state = await store.items.read(id, this.#watches.get(id)?.reading);
    const outcome = { changed: false, waits: false, failedOnce: false };
    try {
      if (state.item.lease?.holder !== holder) {
        if (state.followed || isSettled(state)) return { ...state, ...outcome };
        state = await store.items.takeLease(id, holder);
        this.#watches.set(id, newWatch(state.item.epoch));
      }
      const watch = this.#watches.get(id) ?? newWatch(state.item.epoch);
      watch.reading = state;
      const name = state.item.issue ? `#${state.item.issue.number}` : state.item.plan;
      const progress = (text: string): void => this.#tools.progress(`${name}: ${text}`);
      const held: HeldItem = {
        ...this.#tools,
        progress,
        get state(): ItemReading {
          return state;
        },
        async commit(result): Promise<void> {
          const { news, ...after } = await store.items.commit(id, { ...result, epoch: watch.epoch });
          state = after;
          outcome.changed ||= news.length > 0;
          for (const text of news) tell(`${name}: ${text}`);
        },
      };
      const isSecondTry = look === "all" && watch.failures === 1 && !watch.waits;
      if (state.now >= watch.restsUntil || isSecondTry)
        outcome.changed = (await this.#work(held, watch, look)) || outcome.changed;
      Object.assign(outcome, { waits: watch.waits, failedOnce: watch.failures === 1 });
      if (isSettled(state)) {
        await held.commit({ type: "release" });
        this.#watches.delete(id);
      }
    } catch (error) {
      if (!hasCode(error, "LEASE_HELD", "LEASE_LOST")) throw error;
      this.#watches.delete(id);
    }
    return { ...state, ...outcome };
  }

  /** True if some work was done. */
  async #work(held: HeldItem, watch: Watch, look: Look): Promise<boolean> {
    const problems: string[] = [];
    const attempt = (work: () => Promise<void>): Promise<boolean> =>
      work().then(
        () => true,
        (error: unknown) => {
          if (isAbort(error) || hasCode(error, "LEASE_LOST")) throw error;
          if (!hasCode(error, "STALE_RESULT")) problems.push(messageOf(error));
          return false;
        },
      );
    // Nothing is done on old news: the label may be off, or the pull request merged.
    const isOwed = (): boolean => nextOfItem(held.state).length > 0;
    const isFull = look === "all" || isOwed() || held.state.item.problem !== null;
    watch.waits = false;
    if (look === "nothing" && !isOwed()) return false;
    let looked = await attempt(() => this.#look(held, watch, isFull));
    if (looked && !isFull && isOwed()) looked = await attempt(() => this.#look(held, watch, true));

    // Work that fails or must wait is passed over, so that it does not hold up the rest.
    let worked = false;
    const passedOver = new Set<string>();
    const nameOf = (work: ItemWork): string => ("key" in work ? work.key : work.kind);
    while (looked) {
      const work = nextOfItem(held.state).find((one) => !passedOver.has(nameOf(one)));
      if (!work) break;
      let notBefore: number | undefined;
      const isDone = await attempt(async () => {
        notBefore = await perform(held, work);
      });
      if (isDone && notBefore === undefined) worked = true;
      else passedOver.add(nameOf(work));
      if (notBefore !== undefined) {
        watch.waits = true;
        watch.restsUntil = Math.min(notBefore, held.state.now + held.pollMs);
      }
      if (work.kind === "push") this.#branches.clear();
    }
    if (problems.length > 0 || !watch.waits) await this.#recordProblem(held, watch, problems[0]);
    return worked;
  }

  async #look(held: HeldItem, watch: Watch, isFull: boolean): Promise<void> {
    const { item, now } = held.state;
    if (hasEnded(item)) return;
    if (isFull || watch.looksOwed > 0 || (item.phase.kind === "open" && now - watch.talkAt >= TALK_EVERY_MS)) {
      watch.forgeSeesConflict = await lookAtTalk(held);
      Object.assign(watch, { talkAt: now, looksOwed: isFull ? watch.looksOwed : Math.max(watch.looksOwed - 1, 0) });
    }
    const { phase, branches } = held.state.item;
    if (phase.kind === "merged") await held.git.reclaim();
    if (phase.kind !== "open") return;
    if (isFull && item.head) this.#branches.clear();
    watch.compared = await lookAtBranches(held, watch.forgeSeesConflict, watch.compared);
    const hasNewBase = held.state.item.branches?.base !== branches?.base && item.ci?.jobs.some(({ onBase }) => onBase);
    if (isFull || hasNewBase || isCiDue(item, watch.ciAt, now)) {
      await lookAtCi(held);
      watch.ciAt = now;
    }
  }

  async #recordProblem(held: HeldItem, watch: Watch, found: string | undefined): Promise<void> {
    watch.failures = found ? watch.failures + 1 : 0;
    if (found) {
      watch.waits = false;
      watch.restsUntil = held.state.now + retryAfter(watch.failures, held.pollMs);
      held.progress(`${found} It will be tried again.`);
    }
    // One failure is often only a push that came between, or a forge that was away for a moment.
    if (watch.failures === 1 && held.state.item.problem === null) return;
    const problem = found === undefined ? null : (await held.git.cleaner(null))(found);
    if (problem !== held.state.item.problem) await held.commit({ type: "troubled", problem });
  }
}

function newWatch(epoch: number): Watch {
  return {
    epoch,
    looksOwed: 1,
    talkAt: 0,
    ciAt: 0,
    forgeSeesConflict: false,
    compared: "",
    failures: 0,
    waits: false,
    restsUntil: 0,
  };
}
