// Everything that can be asked of a work item, and what a decision about one is made of.

import type { Command } from "../plan/commands.ts";
import type { Round, Write } from "./next.ts";
import type { Branches, Ci, ItemState, WorkItem } from "./state.ts";
import type { Access, JobFailure, Pull, Remark } from "./tracker.ts";

/** A remark that the item has not read. `access` is its author's, and false for a bot's or ours. */
export interface NewRemark extends Remark {
  on: "issue" | "pull";
  access: Access;
}

/** What the issue and the pull request say now. */
export interface Talk {
  pull: Pick<Pull, "state" | "base"> | null;
  /** Why the issue calls for no work now. */
  stop: string | null;
  /** Set if someone with write access has labelled it anew. `text` is the issue as agents may read it. */
  relabelled?: { labelling: string; by: string; digest: string; text: string };
  remarks: NewRemark[];
  /** The questions that our comments ask, by their keys, with the time of each comment's last edit. */
  asked: Record<string, number>;
}

/** What the holder of the item's lease did or found. */
export type ItemResult =
  | ({ type: "sawTalk" } & Talk)
  | { type: "sawBranches"; branches: Branches; mergedGoals: string[] }
  | { type: "sawCi"; ci: Ci }
  | { type: "abandoned" }
  | { type: "named"; head: NonNullable<WorkItem["head"]>; base: string; notices: string[]; mergedGoals: string[] }
  | { type: "pushed"; commit: string }
  | { type: "opened"; pull: Pick<Pull, "number" | "url"> }
  | { type: "writing"; key: string }
  | ({ type: "wrote"; asked?: WorkItem["asked"]; notice?: string } & Write)
  | { type: "round"; round: Round; failures: JobFailure[] }
  | { type: "troubled"; problem: string | null }
  | { type: "release" };

export type ItemCommand =
  | (ItemResult & { epoch: number })
  /** `isHeld` says that its holder is alive, read in the same transaction. */
  | { type: "takeLease"; holder: string; isHeld: boolean }
  /** The user's `merge --pr` has pushed the plan. */
  | ({ type: "delivered"; commit: string; pull: Pick<Pull, "number" | "url" | "base"> } & Pick<WorkItem, "head">);

export interface ItemDecision {
  item: WorkItem;
  /** For its plan, in the same transaction. */
  commands: Command[];
  /** What happened, in words. */
  news: string[];
}

/** One decision in the making. `item` may be changed, and `plan` is only read. */
export interface ItemChange extends ItemState, Omit<ItemDecision, "item"> {
  now: number;
}

/** For the terminal and the plan's ledger. */
export function tell(change: ItemChange, text: string): void {
  change.news.push(text);
  if (change.plan) change.commands.push({ type: "note", text, by: "user" });
}

export function addNotice(change: ItemChange, text: string): void {
  if (change.item.notices.includes(text)) return;
  change.item.notices.push(text);
  tell(change, text);
}
