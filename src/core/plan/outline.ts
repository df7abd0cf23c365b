// What a plan is made from, whether a person wrote it as a brief or the planner proposed it.

export const MAX_GOALS = 500;
/** A prompt holds this many characters of the context, and as many of an objective. */
export const LONGEST_PROMPTED = 30_000;
/** The same for a brief that goes to the planner. */
export const LONGEST_PLANNED = 60_000;

export interface CriterionOutline {
  text: string;
  check: string | null;
}

export interface GoalOutline {
  title: string;
  /** Markdown. */
  objective: string;
  criteria: CriterionOutline[];
  /** Ids of the goals that must land first; the goal at index `i` is `G${i + 1}`. Null: it follows the one above. */
  after: string[] | null;
  /** It changes no behaviour, so its checks need only hold. */
  unchanged?: boolean;
}

export interface Outline {
  title: string;
  /** Markdown that applies to every goal. */
  context: string;
  /** Plan-wide checks. */
  checks: string[];
  goals: GoalOutline[];
  /** What its author should know of how it was read, or of what the planner left out. */
  notices?: OutlineNotice[];
}

export interface OutlineNotice {
  kind: "ticked" | "not_checked" | "reading" | "left_out";
  text: string;
}

export function goalIdAt(index: number): string {
  return `G${index + 1}`;
}

/** The goals with their ids, and with what each one waits for spelled out. */
export function withDependencies(goals: readonly Pick<GoalOutline, "after">[]): { id: string; after: string[] }[] {
  return goals.map(({ after }, index) => ({
    id: goalIdAt(index),
    after: after ?? (index > 0 ? [goalIdAt(index - 1)] : []),
  }));
}

/** The ids along one cycle of `after`, with the first repeated at the end, or null if there is none. */
export function findCycle(goals: readonly { id: string; after: readonly string[] }[]): string[] | null {
  const after = new Map(goals.map((goal) => [goal.id, goal.after]));
  const cleared = new Set<string>();
  const visit = (id: string, path: string[]): string[] | null => {
    if (cleared.has(id)) return null;
    if (path.includes(id)) return [...path.slice(path.indexOf(id)), id];
    for (const earlier of after.get(id) ?? []) {
      const cycle = visit(earlier, [...path, id]);
      if (cycle) return cycle;
    }
    cleared.add(id);
    return null;
  };
  for (const { id } of goals) {
    const cycle = visit(id, []);
    if (cycle) return cycle;
  }
  return null;
}
