// Makes a brief of the issue that `run` was given. It writes nothing to the forge.

import type { Brief } from "../../app/plans/create-plan.ts";
import { type Context, currentRepository } from "../../app/process/context.ts";
import { Failure } from "../../core/errors.ts";
import { hasEnded, isAbandoned, itemIdAfter } from "../../core/items/state.ts";
import { nullOn } from "../../git/git.ts";
import { userGit } from "../../git/repository/read.ts";
import { insertItem } from "../../store/items.ts";
import type { AlongsideNewPlan } from "../../store/plans.ts";
import { createMasker } from "../../system/secrets/masking.ts";
import { agentSecrets, type Host } from "../../worker/host.ts";
import { addressesOf, type FoundForge, findForge, openForge } from "../forges/find-forge.ts";
import { mainRemote } from "../remote.ts";
import { accessIn, briefOfIssue, itemIssueOf, keyOfIssue } from "./read-issue.ts";

/** An issue has one plan at a time. `alongside` ties a new one to it. */
export type IssuePlan = { plan: string } | { brief: Brief; alongside: AlongsideNewPlan; notices: string[] };

/** `given` is "#12", or an issue's address. */
export async function planOfIssue(context: Context, host: Host, given: string): Promise<IssuePlan> {
  const { store, progress } = host;
  const repo = await currentRepository(context, store);
  const { found, number } = await locate(context, repo.path, given);
  const key = keyOfIssue(found, number);
  const previous = await store.items.ofIssue(key);
  if (previous?.plan && !hasEnded(previous.item) && !isAbandoned(previous)) return { plan: previous.plan.id };

  const forge = await openForge(found, { signal: new AbortController().signal, progress });
  const issue = await forge.issue(number);
  if (issue.isPull) throw new Failure("BAD_BRIEF", `${issue.url} is a pull request. Name an issue.`);
  if (!issue.isOpen) throw new Failure("BAD_BRIEF", `${issue.url} is closed. Reopen it first.`);
  const { clean } = createMasker(agentSecrets(host));
  const { brief, read, notices } = await briefOfIssue(forge, accessIn(forge), issue, clean);
  const item = {
    id: itemIdAfter(key, previous?.item),
    remote: found.remote,
    issue: { ...itemIssueOf(key, issue, null), title: clean(issue.title) },
    read,
    notices,
  };
  return {
    brief: { ...brief, fromIssue: "run" },
    notices,
    alongside: (sql, now, plan) => insertItem(sql, now, { ...item, repoId: plan.repo.id, plan: plan.id }, plan),
  };
}

/** An address only picks among the clone's remotes. Nothing is ever sent to the host that it names. */
async function locate(context: Context, root: string, given: string): Promise<{ found: FoundForge; number: number }> {
  if (given.startsWith("#")) {
    return {
      found: await findForge(context, root, await mainRemote(root, ["origin"])),
      number: Number(given.slice(1)),
    };
  }
  const url = URL.canParse(given) ? new URL(given) : null;
  const [, repository = "", number] = /([^/]+\/[^/]+)\/issues\/(\d+)\/?$/.exec(url?.pathname ?? "") ?? [];
  if (!url || !number) {
    throw new Failure("BAD_BRIEF", "That is no issue's address. Give one that ends in /issues/12, or '#12'.");
  }
  const host = url.host.replace(/^www\./, "");
  for (const remote of (await userGit(root)(["remote"])).stdout.split("\n").filter(Boolean)) {
    const addresses = await addressesOf(root, remote);
    const same = addresses.filter((address) => address.repository.toLowerCase() === repository.toLowerCase());
    if (same.length === 0) continue;
    const isThere = same.some(
      (address) =>
        address.host === host || (address.scheme === "ssh" && address.host.replace(/:\d+$/, "") === url.hostname),
    );
    const finding = findForge(context, root, remote);
    const found = await (isThere ? finding : finding.catch(nullOn("NO_FORGE")));
    if (found && (isThere || [found.host, new URL(found.apiUrl).host].includes(host)))
      return { found, number: Number(number) };
  }
  throw new Failure("NO_FORGE", `No remote of ${root} leads to ${host}/${repository}. Run this in a clone of it.`);
}
