// What work items do with git: in the user's repository, which gets no ref from it, in the mirror and at the remotes.

import { Failure } from "../../core/errors.ts";
import { syncedBase } from "../../core/goal/sync-state.ts";
import type { Plan } from "../../core/plan/state.ts";
import { fetchObjects } from "../../git/fetch.ts";
import { giveObjectsToUser } from "../../git/filters/lfs.ts";
import type { Mirror } from "../../git/mirror.ts";
import { openMirror } from "../../git/open-mirror.ts";
import { userGit } from "../../git/repository/read.ts";
import { createMasker, type Masker } from "../../system/secrets/masking.ts";
import { agentSecrets, type Host } from "../../worker/host.ts";
import { withProject } from "../../worker/project.ts";
import { reclaimCheckouts } from "../../worker/scheduling/reclaim.ts";
import { addressesOf } from "../forges/find-forge.ts";
import { mergedGoals } from "../merged-goals.ts";
import { templateIn } from "../pull-body.ts";
import { commitsAhead, destinationOf } from "../remote.ts";
import type { RemoteGit } from "../remote-git.ts";
import type { ItemGit } from "./tools.ts";

/** `root` is the user's clone on this machine. */
export function itemGit(
  host: Host & { holder: string },
  root: string,
  remotes: RemoteGit,
  signal: AbortSignal,
): ItemGit {
  const { home, holder } = host;
  const maskers = new Map<string, Masker>();
  const mirrorOf = async (plan: Plan): Promise<Mirror> => {
    const mirror = openMirror(home, { ...plan.repo, path: root }, holder);
    await mirror.obtain([plan.base, plan.tip]);
    return mirror;
  };
  const fetch = async (plan: Plan, remote: string, commit: string, ref: string): Promise<Mirror> => {
    const mirror = await mirrorOf(plan);
    await remotes.fetch(remote, commit);
    await mirror.adopt(commit, `${plan.id}/${ref}`, { withHistory: true });
    return mirror;
  };
  const maskerOf = async (plan: Plan): Promise<Masker> => {
    const masker = maskers.get(plan.id) ?? (await withProject(host, plan, async (project) => project.masker));
    maskers.set(plan.id, masker);
    return masker;
  };
  return {
    branches: (remote) => remotes.branches(remote),
    async destination({ label }, { startBranch }): ReturnType<ItemGit["destination"]> {
      const { remote, base } = await destinationOf(root, label === null ? (startBranch ?? null) : null);
      return { remote, base: base?.name ?? null };
    },
    async headOf({ remote, branch }): ReturnType<ItemGit["headOf"]> {
      const [address] = await addressesOf(root, remote, "push");
      if (!address) throw new Failure("NO_FORGE", `The remote ${remote}, which the work is pushed to, is on no forge.`);
      return { repository: address.repository, branch };
    },
    async bring(plan, remote, commit): Promise<void> {
      await (await fetch(plan, remote, commit, `incoming/${commit}`)).share(commit, `${plan.id}/incoming/${commit}`);
    },
    async compare(plan, remote, commit): ReturnType<ItemGit["compare"]> {
      const mirror = await fetch(plan, remote, commit, "compared");
      const isMerged = await mirror.isAncestor(commit, plan.tip);
      const conflicts = !isMerged && (await mirror.merge(commit, plan.tip)).conflicts.length > 0;
      await fetchObjects(userGit(root, holder), mirror.path, plan.tip);
      const unpushed = await commitsAhead(root, [plan.base, syncedBase(plan)], commit);
      return { isMerged, conflicts, unpushed, mergedGoals: await mergedGoals(mirror, plan, plan.tip, commit) };
    },
    async push({ label }, plan, head): Promise<void> {
      const mirror = await mirrorOf(plan);
      await giveObjectsToUser(mirror, plan.tip, plan.base);
      await fetchObjects(userGit(root, holder), mirror.path, plan.tip);
      // The hook would run in the user's checkout, which a queue leaves alone.
      const push = { ...head, commit: plan.tip, base: plan.base, runsHook: label === null };
      await remotes.push({ ...host, mirror, signal, masker: await maskerOf(plan) }, push);
    },
    template: async (plan) => templateIn(await (await mirrorOf(plan)).tree(plan.base)),
    cleaner: async (plan) => (plan ? await maskerOf(plan) : createMasker(agentSecrets(host))).clean,
    reclaim: () => reclaimCheckouts(host, signal),
  };
}
