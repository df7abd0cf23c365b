// All the I/O of a work item, which the simulation replaces.

import type { ItemResult } from "../../core/items/commands.ts";
import type { WorkItem } from "../../core/items/state.ts";
import type { Plan } from "../../core/plan/state.ts";
import type { ItemReading } from "../../store/items.ts";
import type { Store } from "../../store/store.ts";
import type { Forge, Head } from "../forges/forge.ts";

export interface ItemTools {
  store: Store;
  holder: string;
  forge: Forge;
  git: ItemGit;
  pollMs: number;
  progress(text: string): void;
  /** For what the plan's ledger has too. */
  tell(text: string): void;
}

export interface ItemGit {
  /** Each branch of a remote with its tip. */
  branches(remote: string): Promise<Map<string, string>>;
  /** Where the user pushes the plan to, and the branch that it is for. Null for the repository's default. */
  destination(item: WorkItem, plan: Plan): Promise<{ remote: string; base: string | null }>;
  headOf(head: NonNullable<WorkItem["head"]>): Promise<Head>;
  /** Gives the mirror, and other machines, a commit of a remote. */
  bring(plan: Plan, remote: string, commit: string): Promise<void>;
  /**
   * For a commit of the base branch: whether the tip has it or can be merged with it, how many of the user's commits it
   * lacks, and which goals it has.
   */
  compare(
    plan: Plan,
    remote: string,
    commit: string,
  ): Promise<{ isMerged: boolean; conflicts: boolean; unpushed: number; mergedGoals: string[] }>;
  push(item: WorkItem, plan: Plan, head: NonNullable<WorkItem["head"]>): Promise<void>;
  template(plan: Plan): Promise<string>;
  /** Strips control codes, and masks the plan's secrets or, with no plan, the environment's. */
  cleaner(plan: Plan | null): Promise<(text: string) => string>;
  /** Frees the disk of finished plans. */
  reclaim(): Promise<void>;
}

/** An item whose lease this process has. */
export interface HeldItem extends ItemTools {
  /** As of the last commit. */
  readonly state: ItemReading;
  /** Rejects with LEASE_LOST once another worker has the item. */
  commit(result: ItemResult): Promise<void>;
}
