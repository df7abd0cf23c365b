// Reads what the forge and the remote say of an item now, and commits that. It also deletes any copy of a comment of ours.

import { syncedBase } from "../../core/goal/sync-state.ts";
import type { NewRemark, Talk } from "../../core/items/commands.ts";
import { copiesAmong } from "../../core/items/next.ts";
import { BASE_CI_WAIT_MS } from "../../core/items/polling.ts";
import type { SeenJob, WorkItem } from "../../core/items/state.ts";
import { hasLabel, type Issue, type Job, keyOfRemark, marksOf, type Remark } from "../../core/items/tracker.ts";
import { isByPerson, lastLabelling, whyUntrusted } from "../../core/items/trust.ts";
import { type Forge, nullOnStatus } from "../forges/forge.ts";
import { STATUS_NAME } from "../pull-text.ts";
import { type AccessOf, accessIn, admitIssue, digestOf, textOfIssue } from "./read-issue.ts";
import type { HeldItem } from "./tools.ts";

/** Whether we wrote it. Anyone can copy a mark, so its account counts too. */
export function isOurs({ author, body }: Remark, me: string | null): boolean {
  return marksOf(body).length > 0 && (me === null ? author.isBot : author.login === me);
}

/** Returns whether the forge is sure that the pull request conflicts. */
export async function lookAtTalk(held: HeldItem): Promise<boolean> {
  const { forge, git, state } = held;
  const { item, plan } = state;
  const accessOf = accessIn(forge);
  // The issue first: if a merge has closed it, the pull request is then seen as merged.
  const issue = item.issue && (await issueIfThere(forge, item.issue.number));
  const pull = item.pull && (await forge.pull(item.pull.number));
  const isOver = pull !== null && pull.state !== "open";
  const { stop, relabelled } = item.issue && !isOver ? await standingOf(forge, accessOf, item, issue) : { stop: null };
  const talk: Talk = { pull: pull && { state: pull.state, base: pull.base }, stop, remarks: [], asked: {} };
  if (!isOver && stop === null) {
    const all = [
      ...(issue ? await forge.comments(issue.number) : []).map((remark) => ({ ...remark, on: "issue" as const })),
      ...(pull ? [...(await forge.comments(pull.number)), ...(await forge.reviews(pull.number))] : []).map(
        (remark) => ({ ...remark, on: "pull" as const }),
      ),
    ];
    const me = await forge.me();
    const ours = all.filter((remark) => isOurs(remark, me));
    const copies = copiesAmong(ours);
    for (const copy of copies) {
      await forge.remove((copy.on === "issue" ? issue : pull)?.number ?? 0, copy).catch(nullOnStatus(403, 404));
    }
    for (const { body, updatedAt } of ours.filter((one) => !copies.includes(one))) {
      for (const key of marksOf(body)) talk.asked[key] = updatedAt;
    }
    const read = new Set(item.read);
    for (const remark of all.filter((one) => !read.has(keyOfRemark(one)))) {
      talk.remarks.push(await withAccess(held, accessOf, remark));
    }
    if (relabelled) talk.relabelled = { ...relabelled, text: (await git.cleaner(plan))(relabelled.text) };
  }
  await held.commit({ type: "sawTalk", ...talk });
  return pull?.conflicts === true && pull.headCommit === item.pushed?.commit;
}

/** Null if it was deleted, or moved to another repository. */
async function issueIfThere(forge: Forge, number: number): Promise<Issue | null> {
  const issue = await forge.issue(number).catch(nullOnStatus(404, 410));
  if (issue?.number === number) return issue;
  await forge.defaultBranch(); // fails if it is the whole repository that the token cannot see
  return null;
}

async function withAccess(held: HeldItem, accessOf: AccessOf, remark: Omit<NewRemark, "access">): Promise<NewRemark> {
  const access = isByPerson(remark) && (await accessOf(remark.author));
  if (access === false && isByPerson(remark)) {
    held.progress(`A comment was passed over. It is by ${whyUntrusted({ actor: remark.author }, access)}`);
  }
  if (!access) return { ...remark, access };
  const clean = await held.git.cleaner(held.state.plan);
  const thread = remark.thread && { ...remark.thread, hunk: clean(remark.thread.hunk) };
  return { ...remark, access, body: clean(remark.body), thread };
}

async function standingOf(
  forge: Forge,
  accessOf: AccessOf,
  { label, phase, issue: known }: WorkItem,
  issue: Issue | null,
): Promise<Pick<Talk, "stop" | "relabelled">> {
  if (!issue) return { stop: "The issue is gone." };
  if (!issue.isOpen) return { stop: "The issue is closed." };
  if (label !== null && !hasLabel(issue, label)) return { stop: "The label was taken off." };
  if (phase.kind === "open" && label === null) return { stop: null };

  const events = await forge.events(issue.number);
  const labelling = label === null ? undefined : lastLabelling(events, label);
  const isRelabelled = labelling !== undefined && labelling.id !== known?.labelling;
  const reopening = events
    .slice(isRelabelled ? events.indexOf(labelling) : 0)
    .findLast(({ kind }) => kind === "reopened");
  const reopener = reopening && phase.kind === "stopped" ? await accessOf(reopening.actor) : true;
  if (reopening && !reopener) return { stop: `The issue was reopened by ${whyUntrusted(reopening, reopener)}` };
  if (!isRelabelled) return { stop: null };

  const admission = await admitIssue(forge, accessOf, { issue, events, labelling });
  if (admission.kind !== "admitted") return { stop: admission.why };
  const { text } = await textOfIssue(accessOf, issue);
  return {
    stop: null,
    relabelled: { labelling: labelling.id, by: labelling.actor.login, digest: digestOf(issue), text },
  };
}

/**
 * Git is asked, since a forge works out conflicts only some time after a push. `compared` is what the last call
 * returned, and spares the merge while neither side has moved.
 */
export async function lookAtBranches(held: HeldItem, forgeSeesConflict: boolean, compared: string): Promise<string> {
  const { item, plan } = held.state;
  if (!item.head || !plan) return compared;
  const head = (await held.git.branches(item.head.remote)).get(item.head.branch) ?? null;
  const base = (await held.git.branches(item.remote)).get(item.base ?? "") ?? null;
  const now = `${plan.tip} ${base} ${forgeSeesConflict}`;
  const isComparable = base !== null && item.pushed?.commit === plan.tip;
  let conflicting = item.branches?.base === base ? item.branches.conflicting : null;
  let { mergedGoals = [] } = item;
  if (isComparable && now !== compared) {
    const { isMerged, conflicts, ...found } = await held.git.compare(plan, item.remote, base);
    mergedGoals = found.mergedGoals;
    conflicting = conflicts || (forgeSeesConflict && !isMerged) ? plan.tip : null;
  }
  const branches = { head, base, conflicting };
  if (JSON.stringify([branches, mergedGoals]) !== JSON.stringify([item.branches, item.mergedGoals ?? []]))
    await held.commit({ type: "sawBranches", branches, mergedGoals });
  return isComparable ? now : "";
}

export async function lookAtCi(held: HeldItem): Promise<void> {
  const { forge, state } = held;
  const { item, plan } = state;
  if (!item.pushed || !plan) return;
  const { commit } = item.pushed;
  const own = (await forge.jobs(commit)).filter(({ name }) => name !== STATUS_NAME);
  const jobs: SeenJob[] = own.map(({ summary: _, ...job }) => ({ ...job, summary: "" }));
  const red = jobs.filter(({ state }) => state === "red");
  const [tip, start] = [item.branches?.base, syncedBase(plan)];
  if (red.length > 0 && tip) {
    const atTip = await forge.jobs(tip);
    const atStart = start === tip ? atTip : ((await forge.jobs(start).catch(nullOnStatus(404, 422))) ?? []);
    const mayWait = state.now - item.pushed.at < BASE_CI_WAIT_MS;
    for (const job of red) Object.assign(job, onBase(job, atTip, atStart, mayWait));
  }
  await held.commit({ type: "sawCi", ci: { commit, jobs } });
}

/** `atStart` are the jobs of the base's commit that the work stands on. Gitea ends a job's name with what started it. */
function onBase({ name }: Job, atTip: Job[], atStart: Job[], mayWait: boolean): Pick<SeenJob, "onBase"> {
  const bare = (whole: string): string => whole.replace(/ \((push|pull_request\w*)\)$/, "");
  const [now, then] = [atTip, atStart].map((jobs) => jobs.find((job) => bare(job.name) === bare(name))?.state);
  if (now === "red" || (now !== "green" && then === "red")) return { onBase: "red" };
  if (mayWait && now === "pending" && then !== "green") return { onBase: "pending" };
  return then === "red" ? { onBase: "mended" } : {};
}
