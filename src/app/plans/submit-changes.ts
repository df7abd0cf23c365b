// Hands in what the user changed in a checkout from `open`, and finds such changes that were not handed in.

import { randomUUID } from "node:crypto";
import { openedAt, RESULT } from "../../checkouts/opened-paths.ts";
import {
  listOpened,
  markHandedIn,
  type OpenedChanges,
  type OpenedFolder,
  readOpenedChanges,
} from "../../checkouts/saving/opened-changes.ts";
import { Failure, hasCode } from "../../core/errors.ts";
import { adviceOnLeftOut, describeLeftOut, mustBeMended } from "../../core/goal/left-out.ts";
import { goalOf } from "../../core/plan/find-goals.ts";
import type { Plan } from "../../core/plan/state.ts";
import { requireUser } from "../../core/plan/user-only.ts";
import { bullets, listOf, paragraphs } from "../../core/words.ts";
import type { Host } from "../../worker/host.ts";
import { type Project, withProject } from "../../worker/project.ts";
import { askedBy } from "../process/context.ts";

export interface SubmitRequest {
  goal: string | undefined;
  message: string | undefined;
  /** Inside an opened checkout, that is the one which is handed in. */
  cwd: string;
}

export interface Submitted {
  goal: string;
  paths: string[];
  warnings: string[];
}

export async function submitChanges(host: Host, plan: Plan, request: SubmitRequest): Promise<Submitted> {
  const by = askedBy(host, plan.id);
  requireUser({ type: "submit", by });
  const folders = await foldersMeant(host.home, plan, request);
  return withProject(host, plan, async (project) => {
    const { mirror, masker } = project;
    const changes = onlyOne(await changesIn(project, folders), folders);
    const { subject, from, tree, paths, leftOut } = changes;
    const ref = `${plan.id}/submitted/${randomUUID()}`;
    const commit = await mirror.commit({ tree, parent: from, message: "Changes by hand", author: plan.author, ref });
    await mirror.share(commit, ref);
    const goal = subject === RESULT ? null : subject;
    const message = request.message?.trim() ? masker.clean(request.message.trim()) : undefined;
    const command = { type: "submit", goal, commit, from, paths, message, by } as const;
    // A command that was killed may have handed in these very changes, as another commit.
    await host.store.plans
      .commit(plan.id, command, `submit ${changes.source} ${from} ${tree}`)
      .catch((error: unknown) => {
        if (!hasCode(error, "KEY_REUSED")) throw error;
      });
    await markHandedIn(mirror, changes, commit);
    const { goals } = (await host.store.plans.read(plan.id)).plan;
    const added = goals.findLast(({ id, isByHand }) => isByHand && !plan.goals.some((known) => known.id === id));
    return { goal: added?.id ?? subject, paths, warnings: leftOut.map(describeLeftOut) };
  });
}

/** A sentence for each opened checkout with changes that the plan does not have. */
export async function describeUnsubmitted(host: Host, plan: Plan): Promise<string[]> {
  const folders = await listOpened(host.home, plan.id);
  if (folders.length === 0) return [];
  const changes = await withProject(host, plan, (project) => changesIn(project, folders));
  return changes.map(({ subject, path, paths, leftOut }) => {
    const changed = listOf([...paths, ...leftOut.filter(mustBeMended).flatMap((one) => one.paths)]);
    const command = `steadyhand submit ${subject === RESULT ? "" : `${subject} `}--plan ${plan.id}`;
    return `You changed ${changed} in ${path}, and have not handed that in. \`${command}\` does.`;
  });
}

async function foldersMeant(home: string, plan: Plan, { goal, cwd }: SubmitRequest): Promise<OpenedFolder[]> {
  const id = goal === undefined ? null : goalOf(plan, goal).id;
  const folders = (await listOpened(home, plan.id)).filter(({ subject }) => id === null || subject === id);
  if (folders.length === 0) {
    const command = `steadyhand open ${id ?? "<goal>"} --plan ${plan.id}`;
    throw new Failure("WRONG_STATE", `${id ?? `Plan ${plan.id}`} has no opened checkout. \`${command}\` makes one.`);
  }
  const here = folders.filter(({ path }) => path === openedAt(home, cwd)?.path);
  return here.length > 0 ? here : folders;
}

async function changesIn({ mirror, secrets }: Project, folders: OpenedFolder[]): Promise<OpenedChanges[]> {
  const found: OpenedChanges[] = [];
  for (const folder of folders) {
    const changes = await readOpenedChanges(mirror, folder, secrets);
    if (changes && (changes.paths.length > 0 || changes.leftOut.some(mustBeMended))) found.push(changes);
  }
  return found;
}

function onlyOne([changes, ...others]: OpenedChanges[], folders: OpenedFolder[]): OpenedChanges {
  const list = (some: OpenedFolder[]): string => bullets(some.map(({ path }) => path));
  if (!changes)
    throw new Failure("WRONG_STATE", `There is no change to hand in. These were looked at:\n${list(folders)}`);
  if (others.length > 0) {
    const fix = "Run `steadyhand submit` inside the one that you mean.";
    throw new Failure("BAD_USAGE", `Several checkouts have changes. ${fix}\n${list([changes, ...others])}`);
  }
  const blocking = changes.leftOut.filter(mustBeMended).map(adviceOnLeftOut);
  if (blocking.length > 0) throw new Failure("WRONG_STATE", paragraphs("Nothing was handed in.", ...blocking));
  return changes;
}
