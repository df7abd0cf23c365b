// What `follow`, `queue` and `serve` share: polls the forge, tends each item, takes new issues, and has the plans driven.

import { runPlan } from "../../app/plans/run-plan.ts";
import { hasCode, isAbort, messageOf } from "../../core/errors.ts";
import type { WorkItem } from "../../core/items/state.ts";
import { hasWork } from "../../core/plan/next.ts";
import { SECOND } from "../../core/time.ts";
import { Wakeup } from "../../store/watch.ts";
import { asHolder } from "../../worker/holder.ts";
import type { Host } from "../../worker/host.ts";
import { needsWorker } from "../../worker/scheduling/find-work.ts";
import { type FoundForge, openForge } from "../forges/find-forge.ts";
import { RemoteGit } from "../remote-git.ts";
import { itemGit } from "./item-git.ts";
import { ItemWorker, type Look, type Tended } from "./item-worker.ts";
import type { ItemTools } from "./tools.ts";

export interface LoopOptions {
  stop: AbortSignal;
  /** The items to look after. */
  items(): Promise<WorkItem[]>;
  /** True if it took an issue, or must be asked again. */
  takeIssues?(): Promise<boolean>;
  /** False where another part of this process drives every plan. */
  drives: boolean;
  /** It ends when nothing more is owed now. */
  once?: boolean;
  /** It ends when this is true. */
  until?(tended: Tended[]): boolean;
}

const LEASE_SECONDS = 30;
const DRIVE_AGAIN_MS = 30 * SECOND;

/** `root` is the user's clone. */
export function withItemTools<T>(
  host: Host,
  { root, found, stop, tell }: { root: string; found: FoundForge; stop: AbortSignal; tell: ItemTools["tell"] },
  work: (tools: ItemTools, remotes: RemoteGit) => Promise<T>,
): Promise<T> {
  return asHolder(host, LEASE_SECONDS, async (context) => {
    const { store, holder, progress } = context;
    const remotes = new RemoteGit(root, holder, found);
    const forge = await openForge(found, { signal: stop, progress });
    const git = itemGit(context, root, remotes, stop);
    return work({ store, holder, forge, git, pollMs: found.pollMs, progress, tell }, remotes);
  });
}

export class ItemLoop {
  readonly #host: Host;
  readonly #tools: ItemTools;
  readonly #options: LoopOptions;
  readonly #worker: ItemWorker;
  readonly #wakeup = new Wakeup();
  readonly #leaving = new AbortController();
  readonly #driving = new Map<string, Promise<void>>();
  /** Plans that could not be driven, and when they are tried again. */
  readonly #failed = new Map<string, { why: string; until: number }>();
  #hasRoomAgain = false;
  #lastProblem = "";

  constructor(host: Host, tools: ItemTools, options: LoopOptions) {
    this.#host = host;
    this.#tools = tools;
    this.#options = options;
    this.#worker = new ItemWorker(tools);
  }

  /** Resolves with why some work could not be done, once it is stopped or over and every plan's files are saved. */
  async run(): Promise<string[]> {
    const { stop } = this.#options;
    stop.addEventListener("abort", this.#wakeup.wake);
    try {
      return await this.#loop();
    } catch (error) {
      if (stop.aborted) return [];
      throw error;
    } finally {
      stop.removeEventListener("abort", this.#wakeup.wake);
      this.#leaving.abort();
      await Promise.all(this.#driving.values());
      await this.#tools.git.reclaim(); // a plan that was at work when it was merged has only now stopped
    }
  }

  async #loop(): Promise<string[]> {
    const { stop, once, until } = this.#options;
    const { store, pollMs } = this.#tools;
    let [pollAt, seen, isWaiting] = [0, -1, false];
    for (; !stop.aborted; await this.#wakeup.wait(SECOND)) {
      const isLastLook = once === true && this.#driving.size === 0 && !isWaiting;
      const look = isLastLook ? "all" : performance.now() >= pollAt ? "due" : "nothing";
      const head = await store.feed.head();
      if (look === "nothing" && head === seen && !this.#hasRoomAgain && !isWaiting) continue;
      seen = head;
      if (look !== "nothing") pollAt = performance.now() + pollMs;
      const { tended, took } = await this.#pass(look);
      if (until?.(tended)) break;
      const hasChanged = tended.some(({ changed }) => changed);
      if (hasChanged) this.#wakeup.wake();
      isWaiting = tended.some(({ waits }) => waits);
      const isMoreOwed = took || hasChanged || isWaiting || tended.some(({ failedOnce }) => failedOnce);
      if (isLastLook && !isMoreOwed && this.#driving.size === 0) {
        const problems = tended.flatMap(
          ({ item }) => (item.lease?.holder === this.#tools.holder && item.problem) || [],
        );
        return [...problems, ...[...this.#failed.values()].map(({ why }) => why)];
      }
    }
    return [];
  }

  async #pass(look: Look): Promise<{ tended: Tended[]; took: boolean }> {
    const { items, takeIssues, stop } = this.#options;
    let took = false;
    const isAnswering = await this.#orTell(async () => {
      if (look === "due") await this.#worker.poll(await items(), Date.now());
      if (takeIssues && (look !== "nothing" || this.#hasRoomAgain)) took = await takeIssues();
    }, look !== "nothing");
    this.#hasRoomAgain = false;
    const tended: Tended[] = [];
    for (const { id } of await items()) {
      stop.throwIfAborted();
      const one = await this.#worker.tend(id, isAnswering ? look : "nothing");
      tended.push(one);
      if (one.item.lease?.holder === this.#tools.holder && one.plan) await this.#drive(one.plan.id);
    }
    return { tended, took };
  }

  /** A process that stays outlasts a forge that is away, and says so once. False if `work` failed. */
  async #orTell(work: () => Promise<void>, isPoll: boolean): Promise<boolean> {
    try {
      await work();
      if (isPoll) this.#lastProblem = "";
      return true;
    } catch (error) {
      if (this.#options.once || isAbort(error)) throw error;
      if (messageOf(error) !== this.#lastProblem) this.#tools.progress(`${messageOf(error)} It will be tried again.`);
      this.#lastProblem = messageOf(error);
      // An issue that cannot be taken is no reason to leave the pull requests alone.
      return !hasCode(error, "FORGE_FAILED");
    }
  }

  async #drive(id: string): Promise<void> {
    const { drives, once, stop } = this.#options;
    if (!drives || this.#driving.has(id) || performance.now() < (this.#failed.get(id)?.until ?? 0)) return;
    const reading = await this.#tools.store.plans.read(id);
    if (!(reading.driven && hasWork(reading.plan)) && !(await needsWorker(this.#host, reading))) return;
    this.#failed.delete(id);
    const driven = runPlan(this.#host, id, { stop: AbortSignal.any([stop, this.#leaving.signal]) }, () => {})
      .catch((error: unknown) => {
        const why = `${id}: ${messageOf(error)}`;
        this.#failed.set(id, { why, until: once ? Number.POSITIVE_INFINITY : performance.now() + DRIVE_AGAIN_MS });
        this.#tools.progress(why);
      })
      .finally(() => {
        this.#driving.delete(id);
        this.#hasRoomAgain = true;
        this.#wakeup.wake();
      });
    this.#driving.set(id, driven);
  }
}
