// Pushes a plan's work, and opens a pull request for it or brings that up to date. The user's checkout stays as it is.

import which from "which";
import type { Context } from "../app/process/context.ts";
import { Failure, hasCode, messageOf } from "../core/errors.ts";
import { noticesOfItem } from "../core/items/messages.ts";
import { branchForPull, hasEnded, type ItemState, isAbandoned, itemIdAfter } from "../core/items/state.ts";
import type { Pull } from "../core/items/tracker.ts";
import type { Plan } from "../core/plan/state.ts";
import { count, shortCommit } from "../core/words.ts";
import { nullOn } from "../git/git.ts";
import { currentBranch } from "../git/repository/read.ts";
import type { Host } from "../worker/host.ts";
import { addressesOf, type FoundForge, findForge, openForge } from "./forges/find-forge.ts";
import type { Forge } from "./forges/forge.ts";
import { mergedGoals } from "./merged-goals.ts";
import { type Delivered, type Delivery, type DeliveryOptions, recordDelivery, withDelivery } from "./prepare.ts";
import { firstBody, templateIn } from "./pull-body.ts";
import { type PullContent, partsOf, titleOf } from "./pull-text.ts";
import { type Gh, type Opened, openWithGh } from "./pull-with-gh.ts";
import { describePull, hasStatus, setStatus } from "./pull-writes.ts";
import { commitsAhead, destinationOf, remoteForPulls } from "./remote.ts";
import { RemoteGit, runAsUser } from "./remote-git.ts";
import { requireChecksPass } from "./require-checks.ts";

export interface PullRequestResult extends Delivered, Opened {
  remote: string;
  branch: string;
  /** Null for the repository's default branch. */
  base: string | null;
}

type Target = Pick<PullRequestResult, "remote" | "branch" | "base"> & { fork: string | null };
/** The forge's API or, where steadyhand cannot reach that, the user's `gh`. */
type Way = { found: FoundForge; forge: Forge; defaultBranch: string } | { gh: string };

/** `user` has the variables that hold the user's tokens, which `host` lacks. */
export function openPullRequest(
  user: Context,
  host: Host,
  plan: Plan,
  options: DeliveryOptions,
): Promise<PullRequestResult> {
  return withDelivery(host, plan, options, (delivery) => request(user, delivery));
}

async function request(user: Context, delivery: Delivery): Promise<PullRequestResult> {
  const { context, plan, root, part, commit, name, warnings, notices } = delivery;
  const { through, goals } = part;
  const latest = await context.store.items.ofPlan(plan.id);
  const known = !through && latest && !hasEnded(latest.item) && !isAbandoned(latest) ? latest : undefined;
  const current = await currentBranch(root);
  const from = current === plan.branch.name ? null : current;
  const { base: followed, ...destination } = await destinationOf(root, from);
  const own = through ? `${plan.branch.name}-through-${through.toLowerCase()}` : branchForPull(plan);
  const target = { ...destination, branch: own, ...known?.item.head, base: known?.item.base ?? followed?.name ?? null };
  const { remote, branch, base } = target;
  const remoteOfPull = latest?.item.remote ?? (await remoteForPulls(root, from));
  const way = await findWay(user, delivery, remoteOfPull);
  const remotes = new RemoteGit(root, context.holder, "found" in way ? way.found : null);

  await requireChecksPass(delivery, commit, name, "Nothing was pushed.");
  const synced = plan.goals.flatMap(({ id, sync }) => (sync && !sync.isOwn && goals.includes(id) ? sync.commit : []));
  const unpushed = followed && !known?.item.label ? await commitsAhead(root, [plan.base, ...synced], followed.tip) : 0;
  if (unpushed > 0) {
    warnings.push(
      `It includes ${count(unpushed, "commit")} from outside the plan that ${remote}/${followed?.name} lacks.`,
    );
  }
  const content: PullContent = {
    plan,
    part,
    issue: (!through && latest?.item.issue?.number) || null,
    mergedGoals: await goalsInBase(delivery, remotes, remoteOfPull, base),
    notices: [...warnings, ...(known ? noticesOfItem(known) : [])],
    clean: context.masker.clean,
  };
  const body = firstBody(await templateIn(await context.mirror.tree(plan.base)), partsOf(content));

  context.progress(`Pushing ${branch} to ${remote}.`);
  await remotes.push(context, { remote, branch, commit, base: plan.base, runsHook: true });
  const open = async (): Promise<Opened> => {
    if ("gh" in way) {
      const gh: Gh = (args, input) => runAsUser({ ...context, env: user.env }, root, way.gh, args, input);
      return openWithGh(gh, { ...target, title: titleOf(content), body });
    }
    const { pull, outcome } = await openOnForge(delivery, way, target, content, body);
    if (!through) await recordItem(delivery, { latest, known }, way.found.remote, target, pull);
    return { outcome, url: pull.url };
  };
  const opened = await open().catch((error: unknown) => {
    if (!hasCode(error, "FORGE_FAILED")) throw error;
    const what = "gh" in way ? "gh named no pull request" : "its pull request failed";
    throw failed(`${branch} was pushed to ${remote}, but ${what}. Mend this, and try again:\n${error.message}`);
  });
  await recordDelivery(delivery, `Pushed ${shortCommit(commit)} to ${remote} as ${branch}, for ${opened.url}`);
  return { id: plan.id, ...opened, remote, branch, base, commit, through, goals, warnings, notices };
}

/** With a null `base`, in the remote's default branch. If the remote cannot be read, the push will say why. */
async function goalsInBase(
  { context: { mirror }, plan, part, commit }: Delivery,
  remotes: RemoteGit,
  remote: string,
  base: string | null,
): Promise<string[]> {
  if (part.goals.length < 2) return [];
  const tip = await remotes.tipOf(remote, base).catch(nullOn("GIT_FAILED"));
  if (!tip || tip === plan.base) return [];
  await remotes.fetch(remote, tip);
  await mirror.adopt(tip, `${plan.id}/compared`, { withHistory: true });
  return mergedGoals(mirror, plan, commit, tip);
}

function failed(message: string): Failure {
  return new Failure("PULL_REQUEST_FAILED", message);
}

/** `gh` can go where steadyhand cannot, as through a proxy. */
async function findWay(user: Context, { root, context }: Delivery, remote: string): Promise<Way> {
  let found: FoundForge | undefined;
  try {
    found = await findForge(user, root, remote);
    const forge = await openForge(found, context);
    return { found, forge, defaultBranch: await forge.defaultBranch() };
  } catch (error) {
    if (!hasCode(error, "NO_FORGE", "FORGE_FAILED")) throw error;
    const ghMayWork = !found || (found.kind === "github" && error.details.status === null);
    const gh = ghMayWork && (await which("gh", { path: context.env.PATH, nothrow: true }));
    if (gh) return { gh };
    throw failed(`Nothing was pushed. ${error.message}${ghMayWork ? " `gh` is not on PATH either." : ""}`);
  }
}

async function openOnForge(
  { root, commit, warnings }: Delivery,
  { found, forge, defaultBranch }: Exclude<Way, { gh: string }>,
  { remote, branch, base }: Target,
  content: PullContent,
  body: string,
): Promise<{ pull: Pull; outcome: Opened["outcome"] }> {
  const head = { repository: (await addressesOf(root, remote, "push"))[0]?.repository ?? found.repository, branch };
  const open = (await forge.pullsFrom(head)).find(({ state }) => state === "open");
  const pull = open ?? (await forge.openPull(head, base ?? defaultBranch, titleOf(content), body));
  if (open) await describePull(forge, open.number, content);
  const marking = hasStatus(forge, commit, content).then((has) =>
    has ? undefined : setStatus(forge, commit, pull.url, content),
  );
  const notice = await marking.catch((error: unknown) => `No commit status carries the proof: ${messageOf(error)}`);
  if (notice) warnings.push(notice);
  return { pull, outcome: open ? "updated" : "opened" };
}

/** So that `follow` and `status` know the pull request. */
async function recordItem(
  { context: { store }, plan, commit }: Delivery,
  { latest, known }: Record<"latest" | "known", ItemState | undefined>,
  remoteOfPull: string,
  { remote, branch }: Target,
  pull: Pull,
): Promise<void> {
  const id = known?.item.id ?? itemIdAfter(plan.id, latest?.item);
  const { issue = null, read = [] } = latest?.item ?? {};
  if (!known) await store.items.create({ id, repoId: plan.repo.id, remote: remoteOfPull, plan: plan.id, issue, read });
  await store.items.commit(id, { type: "delivered", commit, pull, head: { remote, branch } });
}
