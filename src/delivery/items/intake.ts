// Takes labelled issues, oldest first. Each gets its item and its plan in one transaction, so no crash makes a second plan.

import type { Brief } from "../../app/plans/create-plan.ts";
import { waitsForUser } from "../../core/capacity/waits.ts";
import { hasCode } from "../../core/errors.ts";
import { isSettled } from "../../core/items/next.ts";
import { type ItemState, isAbandoned, itemIdAfter, type NewItem } from "../../core/items/state.ts";
import { type Issue, isSameLabel } from "../../core/items/tracker.ts";
import { isNewLabelling, lastLabelling } from "../../core/items/trust.ts";
import { hasWork } from "../../core/plan/next.ts";
import { insertItem } from "../../store/items.ts";
import type { AlongsideNewPlan } from "../../store/plans.ts";
import { accessIn, admitIssue, briefOfIssue, itemIssueOf } from "./read-issue.ts";
import type { ItemTools } from "./tools.ts";

export interface Queue {
  repoId: string;
  remote: string;
  label: string;
  /** How many of its plans may be at work at once. */
  atOnce(): number;
  keyOf(issue: number): string;
  /** From the tip of the remote's branch `base`. */
  makePlan(brief: Brief, base: string, alongside: AlongsideNewPlan): Promise<unknown>;
}

export class Intake {
  readonly #tools: ItemTools;
  readonly #queue: Queue;
  /** Issues that were not taken, and how often that was found since their last change. A change can hide in its second. */
  readonly #passedOver = new Map<number, { updatedAt: number; times: number }>();

  constructor(tools: ItemTools, queue: Queue) {
    this.#tools = tools;
    this.#queue = queue;
  }

  /** False if it found nothing to take. True also if another worker is at it, and may leave some. */
  async takeIssues(): Promise<boolean> {
    const { store, holder, forge } = this.#tools;
    const lock = `queue ${this.#queue.repoId}`;
    if ((await this.#room()) <= 0) return false;
    const unsettled = await store.items.list({ repo: this.#queue.repoId, unsettled: true });
    const underWay = new Set(unsettled.map(({ label, issue }) => label !== null && issue?.key));
    const candidates = (await forge.labelledIssues(this.#queue.label)).filter(
      (issue) => !underWay.has(this.#queue.keyOf(issue.number)) && this.#timesPassedOver(issue) < 2,
    );
    let took = false;
    for (const issue of candidates) {
      const previous = await store.items.ofIssue(this.#queue.keyOf(issue.number));
      if (previous && !isSettled(previous) && !(previous.item.label === null && isAbandoned(previous))) {
        if (previous.item.label === null)
          this.#passOver(issue, `It has the plan ${previous.item.plan}, which was made by hand.`);
        continue;
      }
      if (!(await store.holders.tryLock(lock, holder))) return true;
      try {
        if ((await this.#room()) <= 0) break;
        took = (await this.#take(issue, previous)) || took;
      } catch (error) {
        if (!hasCode(error, "WRONG_STATE")) throw error; // another process has taken it
      } finally {
        await store.holders.unlock(lock, holder);
      }
    }
    return took;
  }

  /** A plan that waits for an answer leaves its place to another. One that waits for a login would hold up any other too. */
  async #room(): Promise<number> {
    const { store } = this.#tools;
    const { repoId, label, atOnce } = this.#queue;
    const active = new Set(await store.plans.active());
    let room = atOnce();
    for (const item of await store.items.list({ repo: repoId, unsettled: true })) {
      if (!isSameLabel(item.label, label) || item.plan === null || !active.has(item.plan)) continue;
      const { plan } = await store.plans.read(item.plan);
      if (hasWork(plan) || waitsForUser(plan).length > 0) room--;
    }
    return room;
  }

  async #take(issue: Issue, previous: ItemState | undefined): Promise<boolean> {
    const { forge, git, store, progress } = this.#tools;
    const { repoId, remote, label, keyOf, makePlan } = this.#queue;
    const events = await forge.events(issue.number);
    const labelling = lastLabelling(events, label);
    if (!labelling)
      return this.#passOver(issue, "The forge does not tell who set its label. Take it off, and set it again.");
    if (previous && !isNewLabelling(previous, labelling)) return this.#passOver(issue, null);
    const accessOf = accessIn(forge);
    const admission = await admitIssue(forge, accessOf, { issue, events, labelling });
    if (admission.kind === "ignored") return this.#passOver(issue, admission.why);

    const clean = await git.cleaner(null);
    const key = keyOf(issue.number);
    const known = { ...itemIssueOf(key, issue, labelling), title: clean(issue.title) };
    const item: NewItem = { id: itemIdAfter(key, previous?.item), repoId, remote, label, issue: known, plan: null };
    const refuse = async (refusal: string): Promise<true> => {
      await store.items.create({ ...item, refusal });
      progress(`#${issue.number} is not taken. ${refusal}`);
      return true;
    };
    if (admission.kind === "refused") return refuse(admission.why);
    try {
      const { brief, read, notices } = await briefOfIssue(forge, accessOf, issue, clean);
      const base = await forge.defaultBranch();
      await makePlan(brief, base, (sql, now, plan) =>
        insertItem(sql, now, { ...item, repoId: plan.repo.id, plan: plan.id, base, read, notices }, plan),
      );
    } catch (error) {
      if (!hasCode(error, "BAD_BRIEF")) throw error;
      return refuse(`${error.message} Then take the label off, and set it again.`);
    }
    progress(`#${issue.number} is taken: ${known.title}`);
    return true;
  }

  #timesPassedOver({ number, updatedAt }: Issue): number {
    const earlier = this.#passedOver.get(number);
    return earlier?.updatedAt === updatedAt ? earlier.times : 0;
  }

  #passOver(issue: Issue, why: string | null): false {
    const times = this.#timesPassedOver(issue) + 1;
    this.#passedOver.set(issue.number, { updatedAt: issue.updatedAt, times });
    if (why && times === 1) this.#tools.progress(`#${issue.number} is not taken. ${why}`);
    return false;
  }
}
