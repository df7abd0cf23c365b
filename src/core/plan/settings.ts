// What is frozen into a plan when it is made: who works on it, how far they may go, and what proves it.

export const ROLES = ["planner", "owner", "reviewer", "arbiter"] as const;
export type Role = (typeof ROLES)[number];

/** Agent names in failover order. An empty list turns the role off. */
export type Roles = Record<Role, string[]>;

export const DEFAULT_LIMITS = {
  rounds: 3,
  arbitrations: 1,
  failures: 2,
  backoffs: 15,
  failedChecks: 5,
  idleTurns: 3,
  turns: 30,
  followUps: 6,
  silenceSeconds: 900,
  turnSeconds: 7200,
  backgroundSeconds: 1800,
  checkSeconds: 1800,
  probes: 12,
  probeSeconds: 120,
  leaseSeconds: 30,
  claimSeconds: 1800,
};
export type Limits = typeof DEFAULT_LIMITS;

export interface Budget {
  tokens: number | null;
  /** US dollars. */
  cost: number | null;
  /** `asked` is how the user put it, such as "until 07:30". */
  deadline: { at: number; asked: string } | null;
  /** No turn starts on a login that has less than this percentage of its weekly window left. */
  reserve: number;
}

export const DEFAULT_BUDGET: Budget = { tokens: null, cost: null, deadline: null, reserve: 10 };

/** What a config file or a flag asks for. A plan's `Budget` is made from it when the work starts. */
export interface BudgetRequest {
  maxTokens?: number;
  maxCost?: number;
  /** Such as "1h30m". */
  maxTime?: string;
  /** A local time of day, such as "07:30". */
  until?: string;
  reserve?: number;
}

export interface Settings {
  /** The folder of the plan's `steadyhand.json`, from the repository's root. Setup and checks run there. Absent at the root. */
  folder?: string;
  /** Null: detect it from each commit's lock file. Empty: no setup. */
  setup: string | null;
  copy: string[];
  /** The plan-wide checks. */
  checks: string[];
  guard: string[];
  /** Globs of the JUnit files that checks write, from `folder`. */
  results?: string[];
  /** Each commit gets the user's `Signed-off-by` trailer. */
  signOff?: true;
  /** The repository's checks may run at the same time as each other. */
  parallelChecks: boolean;
  /** Its brief is an issue's. A queue's plan may not run unconfined, unless the user has turned confinement off. */
  fromIssue?: "run" | "queue";
  /** Its pull request has called for further work, so its agents read text from a forge. */
  isFollowed?: true;
  roles: Roles;
  limits: Limits;
  budget: BudgetRequest;
}
