// A shift is one holder's time on one plan: its heartbeat, its marked processes, and what all of its effects need.

import type { Agent } from "../agents/catalog.ts";
import { repositoryHere } from "../checkouts/local-clone.ts";
import type { Fence, Sharing } from "../core/plan/commands.ts";
import type { Plan, ProjectSettings } from "../core/plan/state.ts";
import type { Mirror } from "../git/mirror.ts";
import { openMirror } from "../git/open-mirror.ts";
import { thisProcessAs } from "../store/holders.ts";
import type { StoredPlan } from "../store/plan-rows.ts";
import type { Receipt } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { type Environment, endStrays } from "../system/processes.ts";
import { secretsInEnvironment } from "../system/secrets/detect.ts";
import { createMasker, type Masker } from "../system/secrets/masking.ts";
import { startHeartbeat } from "./heartbeat.ts";
import type { PrimerSchedule } from "./logins/primer-schedule.ts";
import { requireRepository } from "./relocate.ts";
import { withoutDatabaseUrl } from "./secrets/database-url.ts";
import { sweepFingerprintFiles, withFingerprintFile } from "./secrets/fingerprint-file.ts";
import { type KnownSecrets, knownSecrets } from "./secrets/known-secrets.ts";

/** The process that hosts a worker, as the worker sees it. */
export interface Host {
  store: Store;
  home: string;
  env: Environment;
  agents: Agent[];
  /** How many more goals may be worked on, in all of its plans together. */
  freeSlots: { goals: number };
  schedule: PrimerSchedule | null;
  /** Clones on this machine of repositories that are shared with others. */
  clones?: string[];
  /** How to start steadyhand again, for the agents' tool server. */
  self: { command: string; args: string[] };
  /** Progress that is not worth a place in the ledger. */
  progress(text: string): void;
  /** Asked when plan-wide checks fail on the base. False pauses the plan. */
  confirmRedBase?(checks: string[], signal: AbortSignal): Promise<boolean>;
}

/** A host that is known to the store as alive, and marks the processes that it starts. */
export interface Holding extends Host {
  holder: string;
  /** Aborts once a shared store has been out of reach for so long that other machines may have taken its work. */
  lapsed: AbortSignal;
}

export interface Shift extends Holding, KnownSecrets {
  mirror: Mirror;
  masker: Masker;
  /** The file from which its tool servers learn what to mask. */
  fingerprints: string;
}

/** A piece of a shift that holds one lease, and stops when `signal` says. */
export interface Task extends Shift {
  fence: Fence;
  signal: AbortSignal;
}

export interface GoalTask extends Task {
  /** Hears the plan each time it is read, until the returned function is called. */
  watch(listener: (reading: StoredPlan) => void): () => void;
}

export function withProject<T>(
  host: Host,
  plan: ProjectSettings & Pick<Plan, "base"> & { tip?: string },
  work: (shift: Shift) => Promise<T>,
): Promise<T> {
  return asHolder(host, plan.settings.limits.leaseSeconds, async (holding) => {
    const repo = await repositoryHere(host.home, await requireRepository(host, plan, process.cwd()), host.clones);
    const mirror = openMirror(host.home, repo, holding.holder);
    await mirror.obtain([plan.base, plan.tip ?? plan.base]);
    const known = await knownSecrets({
      home: host.home,
      given: agentSecrets(host),
      root: repo.path,
      copy: plan.settings.copy,
      base: { mirror, commit: plan.base },
      progress: host.progress,
    });
    return withFingerprintFile(holding, known.secrets, (fingerprints) =>
      work({ ...holding, ...known, mirror, masker: createMasker(known.secrets), fingerprints }),
    );
  });
}

/** However `work` ends, no process that it started is left. */
export async function asHolder<T>(
  host: Host,
  leaseSeconds: number,
  work: (holding: Holding) => Promise<T>,
): Promise<T> {
  const { holders } = host.store;
  const holder = thisProcessAs();
  await endStraysOfTheDead(host.store);
  await sweepFingerprintFiles(host.home);
  const lapsed = new AbortController();
  const lapse = (): void => {
    lapsed.abort();
    void endStrays(holder.id);
  };
  const stopBeating = await startHeartbeat(holders, holder, leaseSeconds, host.store.shared ? lapse : undefined);
  try {
    return await work({ ...withoutDatabaseUrl(host), holder: holder.id, lapsed: lapsed.signal });
  } finally {
    await stopBeating();
    // Left in the store, the holder is swept again by the next shift.
    if (await endStrays(holder.id)) await holders.forget(holder.id).catch(() => {});
  }
}

/** Takes the lease of a goal or, with none, of the plan. */
export async function takeLease(
  { store, holder }: Holding,
  plan: string,
  goal: string | null,
  fence: Fence | undefined,
  sharing: Sharing | undefined,
): Promise<Receipt> {
  const receipt = await store.plans.takeLease(plan, goal, holder, fence, sharing);
  // A predecessor that is only frozen still has agents at work, whose results can no longer count.
  for (const { kind, data } of receipt.entries) if (kind === "lease.takeover") await endStrays(data.from);
  return receipt;
}

export async function endStraysOfTheDead({ holders }: Store): Promise<void> {
  for (const dead of await holders.dead()) {
    if (await endStrays(dead)) await holders.forget(dead);
  }
}

export function agentSecrets({ env, agents }: Pick<Host, "env" | "agents">): string[] {
  return [env, ...agents.map(({ config }) => config.env ?? {})].flatMap(secretsInEnvironment);
}

export type Runner = Shift & { signal: AbortSignal };
