// The session in which a goal's agent is taking a turn. The plan owns it, so it is only looked at from here.

import { assignmentTitle, goalsAndPlanning, publicId } from "../../core/plan/find-goals.ts";
import type { SessionView } from "../../core/views/chat.ts";
import type { Store } from "../../store/store.ts";
import { iso } from "../../system/time-formats.ts";

export interface GoalSession extends SessionView {
  activeTurnId: string;
  plan: string;
  /** Null for the planner. */
  goal: string | null;
}

/** `id` is an agent's STEADYHAND_SESSION. Null unless a live worker has a turn running in it. */
export async function findGoalSession({ plans }: Store, id: string): Promise<GoalSession | null> {
  for (const planId of await plans.active()) {
    const { plan, revision, driven } = await plans.read(planId);
    const goal = goalsAndPlanning(plan).find(({ turn }) => turn?.session === id);
    if (!driven || !goal?.turn) continue;
    const activeTurnId = `${goal.turn.role}-${goal.turn.startedAt}`;
    const createdAt = iso(goal.turn.startedAt);
    const said = { key: null, text: "", images: [], adjustments: [] };
    return {
      id,
      mode: "managed",
      activeTurnId,
      revision,
      title: assignmentTitle(goal),
      agent: goal.turn.agent,
      repo: plan.repo.path,
      createdAt,
      permission: null,
      turns: [{ id: activeTurnId, ...said, state: "running", error: null, waiting: null, createdAt, endedAt: null }],
      plans: [],
      plan: plan.id,
      goal: publicId(goal.id),
    };
  }
  return null;
}
