// A worker's functions pass one `context` object along. Each says with `Uses` which of its members it needs.

import type { Fence } from "../core/plan/commands.ts";
import type { StoredPlan } from "../store/plan-rows.ts";
import type { ProjectContext } from "./project.ts";

/** What belongs to one running piece of owed work. */
interface Task {
  /** Of the lease under which it writes. */
  fence: Fence;
  signal: AbortSignal;
  /** Calls `listener` each time the plan is read, until the returned function is called. */
  watch(listener: (reading: StoredPlan) => void): () => void;
}

type Members = ProjectContext & Task;

export type Uses<Name extends keyof Members> = Pick<Members, Name>;
