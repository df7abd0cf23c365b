// Opens the repository of a plan or a chat on this machine, and finds the secrets to mask while working in it.

import { repositoryHere } from "../checkouts/local-clone.ts";
import { stampOfSettings } from "../checkouts/setup-conditions.ts";
import type { Plan, ProjectSettings } from "../core/plan/state.ts";
import type { Mirror } from "../git/mirror.ts";
import { openMirror } from "../git/open-mirror.ts";
import { createMasker, type Masker } from "../system/secrets/masking.ts";
import { findAgentFiles } from "./agent-files.ts";
import { asHolder, type LiveHolder } from "./holder.ts";
import { agentSecrets, type Host, hostOfPlan } from "./host.ts";
import { requireRepository } from "./relocate.ts";
import { type KnownSecrets, knownSecrets } from "./secrets/known-secrets.ts";

export interface Project extends KnownSecrets {
  mirror: Mirror;
  masker: Masker;
  /** The user's own files for agents, which their checkouts get as they do those of `copy`. */
  agentFiles: string[];
  /** Of the user's settings for package managers. It is taken once, since setup itself may write to them. */
  settingsStamp: string;
}

export type ProjectContext = Host & LiveHolder & Project;

export function withProject<T>(
  host: Host,
  plan: ProjectSettings & Pick<Plan, "base"> & { tip?: string },
  work: (context: ProjectContext) => Promise<T>,
): Promise<T> {
  return asHolder(hostOfPlan(host, plan), plan.settings.limits.leaseSeconds, async (context) => {
    const repo = await repositoryHere(host.home, await requireRepository(host, plan, process.cwd()), host.clones);
    const mirror = openMirror(host.home, repo, context.holder);
    await mirror.obtain([plan.base, plan.tip ?? plan.base]);
    const agentFiles = await findAgentFiles(repo.path, plan.settings.folder);
    const known = await knownSecrets({
      home: host.home,
      given: agentSecrets(context),
      root: repo.path,
      copy: [...plan.settings.copy, ...agentFiles],
      base: { mirror, commit: plan.base },
      progress: host.progress,
    });
    const settingsStamp = stampOfSettings(host.env);
    return work({ ...context, ...known, mirror, agentFiles, settingsStamp, masker: createMasker(known.secrets) });
  });
}
