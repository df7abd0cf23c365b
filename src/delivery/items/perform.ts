// Performs one piece of an item's owed work, and commits its result. Any of them can be cut short, and begun again.

import { isKnownCommit } from "../../core/goal/sync-state.ts";
import { noticesOfItem } from "../../core/items/messages.ts";
import { type CommentWork, type ItemWork, PROGRESS, type Round, repeatAt } from "../../core/items/next.ts";
import { branchForPull } from "../../core/items/state.ts";
import { type JobFailure, marksOf, type Remark, withMark } from "../../core/items/tracker.ts";
import { mergeablePartOf } from "../../core/plan/mergeable.ts";
import type { Plan } from "../../core/plan/state.ts";
import { count } from "../../core/words.ts";
import { nameBeside } from "../../git/repository/read.ts";
import { nullOnStatus } from "../forges/forge.ts";
import { defuse } from "../public-text.ts";
import { firstBody } from "../pull-body.ts";
import { type PullContent, partsOf, titleOf } from "../pull-text.ts";
import { describePull, findPull, hasStatus, setStatus } from "../pull-writes.ts";
import { isOurs } from "./look.ts";
import type { HeldItem } from "./tools.ts";

/** Returns a time, by the store's clock, if the work cannot be done before then. */
export async function perform(held: HeldItem, work: ItemWork): Promise<number | undefined> {
  const { item, plan } = held.state;
  if (work.kind === "comment") return comment(held, work);
  if (work.kind === "abandon" || !plan) await held.commit({ type: "abandoned" });
  else if (work.kind === "name") await name(held, plan);
  else if (work.kind === "open") return open(held, plan);
  else if (work.kind === "status") return status(held, plan, work);
  else if (work.kind === "push" && item.head) {
    await held.git.push(item, plan, item.head);
    await held.commit({ type: "pushed", commit: work.commit });
  } else if (work.kind === "describe" && item.pull) {
    await describePull(held.forge, item.pull.number, await contentOf(held, plan));
    await held.commit({ type: "wrote", key: work.key, version: work.version });
  } else if (work.kind === "sync" || work.kind === "address" || work.kind === "chase") await round(held, plan, work);
  return undefined;
}

/**
 * For a write that would be doubled if it were made twice. `find` looks for it on the forge, and the store is told
 * before it is sent, so that whoever comes after a crash waits for it to show.
 */
async function writeOnce<T>(
  held: HeldItem,
  key: string,
  steps: { find(): Promise<T | undefined>; write(): Promise<T>; record(written: T): Promise<void> },
): Promise<number | undefined> {
  const { item, now } = held.state;
  const doubt = item.inDoubt[key];
  const mayLive =
    doubt !== undefined && doubt.holder !== held.holder && (await held.store.holders.mayLive(doubt.holder));
  let written = await steps.find();
  if (written === undefined) {
    if (doubt && now < repeatAt(doubt, mayLive)) return repeatAt(doubt, mayLive);
    await held.commit({ type: "writing", key });
    written = await steps.write().catch(async (error: unknown) => {
      await held.commit({ type: "writing", key }); // the doubt counts from the end of the request
      throw error;
    });
  }
  await steps.record(written);
  return undefined;
}

async function contentOf({ state, git }: HeldItem, plan: Plan): Promise<PullContent> {
  const issue = state.item.issue?.number ?? null;
  return {
    plan,
    part: mergeablePartOf(plan, undefined),
    issue,
    mergedGoals: state.item.mergedGoals ?? [],
    notices: noticesOfItem(state),
    clean: await git.cleaner(plan),
  };
}

/** A branch of that name with other commits is somebody else's. */
async function name(held: HeldItem, plan: Plan): Promise<void> {
  const { git, forge, state } = held;
  const { item } = state;
  const { remote, base: followed } = await git.destination(item, plan);
  const base = item.base ?? followed ?? (await forge.defaultBranch());
  const taken = [...(await git.branches(remote))]
    .filter(([, tip]) => !isKnownCommit(plan, tip))
    .map(([branch]) => branch);
  const tip = (await git.branches(item.remote)).get(base);
  const { unpushed = 0, mergedGoals = [] } = tip ? await git.compare(plan, item.remote, tip) : {};
  const notices =
    unpushed > 0 ? [`It includes ${count(unpushed, "commit")} from outside the plan that ${base} lacks.`] : [];
  await held.commit({
    type: "named",
    head: { remote, branch: nameBeside(taken, branchForPull(plan)) },
    base,
    notices,
    mergedGoals,
  });
}

async function open(held: HeldItem, plan: Plan): Promise<number | undefined> {
  const { forge, git, state } = held;
  const { head: pushedTo, base } = state.item;
  if (!pushedTo || !base) return undefined;
  const [head, content] = [await git.headOf(pushedTo), await contentOf(held, plan)];
  const body = firstBody(await git.template(plan), partsOf(content));
  return writeOnce(held, "pull", {
    find: () => findPull(forge, head, base, plan.tip),
    write: () => forge.openPull(head, base, titleOf(content), body),
    record: (pull) => held.commit({ type: "opened", pull }),
  });
}

async function status(
  held: HeldItem,
  plan: Plan,
  { key, version }: { key: string; version: string },
): Promise<number | undefined> {
  const { forge, state } = held;
  const content = await contentOf(held, plan);
  return writeOnce<{ notice?: string }>(held, key, {
    find: async () => ((await hasStatus(forge, plan.tip, content)) ? {} : undefined),
    write: async () => ({ notice: await setStatus(forge, plan.tip, state.item.pull?.url ?? "", content) }),
    record: ({ notice }) => held.commit({ type: "wrote", key, version, notice }),
  });
}

async function comment(held: HeldItem, { key, version, place, text, asks }: CommentWork): Promise<number | undefined> {
  const { forge, git, state } = held;
  const number = (place === "issue" ? state.item.issue : state.item.pull)?.number ?? 0;
  const marks = [...new Set([key, asks ?? key])];
  const body = withMark(marks, defuse((await git.cleaner(state.plan))(text)));
  const me = await forge.me();
  const isIt = (remark: Remark): boolean => isOurs(remark, me) && marksOf(remark.body)[0] === key;
  const record = (written: Remark | null): Promise<void> =>
    held.commit({ type: "wrote", key, version, asked: asks && written ? { key: asks, at: written.updatedAt } : null });

  if (typeof place !== "string") {
    return writeOnce(held, key, {
      async find(): Promise<null | undefined> {
        const thread = (await forge.reviews(number)).filter((remark) => remark.thread?.id === place.id);
        // A thread that was deleted takes no reply.
        return thread.length === 0 || thread.some(isIt) ? null : undefined;
      },
      write: () => forge.reply(number, place, body).then(() => null),
      record,
    });
  }
  return writeOnce(held, key, {
    async find(): Promise<Remark | null | undefined> {
      const all = await forge.comments(number).catch(nullOnStatus(404, 410));
      // An issue that was deleted takes no comment.
      if (!all) return forge.defaultBranch().then(() => null);
      const found = all.find(isIt);
      return found && key === PROGRESS && found.body.trim() !== body.trim() ? forge.editComment(found.id, body) : found;
    },
    write: () => forge.comment(number, body),
    record,
  });
}

async function round(held: HeldItem, plan: Plan, work: Round): Promise<void> {
  const { forge, git, state } = held;
  const failures: JobFailure[] = [];
  if (work.kind === "sync")
    await git.bring(plan, (work.isOwn && state.item.head?.remote) || state.item.remote, work.commit);
  if (work.kind === "chase") {
    const [clean, jobs] = [await git.cleaner(plan), await forge.jobs(work.commit)];
    for (const seen of work.jobs) {
      const job = jobs.find(({ name, state }) => name === seen.name && state === "red") ?? seen;
      const { name, summary, steps, log } = await forge.failureOf(work.commit, job);
      failures.push({ name: clean(name), summary: clean(summary), steps: steps.map(clean), log: log && clean(log) });
    }
  }
  await held.commit({ type: "round", round: work, failures });
}
