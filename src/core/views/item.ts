// A work item as every door shows it. Its shape is public: fields may be added, never changed or removed.

import type { ItemPhase } from "../items/state.ts";
import type { Job } from "../items/tracker.ts";

export interface ItemView {
  id: string;
  plan: string | null;
  status: ItemPhase["kind"];
  /** Why it was stopped or refused, or why its last work failed. */
  reason: string | null;
  /** A live process looks after it. */
  followed: boolean;
  issue: { number: number; url: string; title: string } | null;
  pullRequest: { number: number; url: string } | null;
  /** On the commit that was last pushed, when it was last read. Null if it has no job. */
  ci: Job["state"] | null;
  notices: string[];
}
