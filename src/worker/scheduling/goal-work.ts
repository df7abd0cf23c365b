// Holds one goal and performs its owed work, step after step, until it has none, must wait, or is told to stop.

import { commitsOf } from "../../core/capacity/workers.ts";
import { hasCode, isAbort } from "../../core/errors.ts";
import { baseOf } from "../../core/goal/commits.ts";
import { owesHooks } from "../../core/goal/hooks.ts";
import { roleAt } from "../../core/goal/steps.ts";
import type { Fence, GoalResult, Sharing } from "../../core/plan/commands.ts";
import { goalOrPlanning, goalsAndPlanning, isGoal } from "../../core/plan/find-goals.ts";
import { leaseOf } from "../../core/plan/leases.ts";
import { type GoalWork, workOf } from "../../core/plan/next.ts";
import type { Assignment, Goal, Plan } from "../../core/plan/state.ts";
import type { StoredPlan } from "../../store/plan-rows.ts";
import { BesideOwner } from "../checks/beside-owner.ts";
import { storingCheckTools } from "../checks/check-tools.ts";
import { checkWork, saveFiles } from "../checks/goal-steps.ts";
import { combine, mergeWithTip } from "../checks/merge-steps.ts";
import { whenChecksStart } from "../checks/perform-runs.ts";
import { hookGoal } from "../commits/hook-goal.ts";
import type { Uses } from "../context.ts";
import { takeLease } from "../holder.ts";
import { agentChooser } from "../logins/choose-agent.ts";
import { takeInOwnBranch } from "../own-branch.ts";
import { ownerTurn, type TurnContext, throwawayTurn } from "../turns/goal-turn.ts";
import type { NextOwners } from "../turns/next-owners.ts";
import { NextReviewer } from "../turns/next-reviewer.ts";
import { OwnerWorkspace } from "../turns/owner-workspace.ts";
import { faultIn, haltPlan, isOfThisMachine } from "./faults.ts";

type GoalContext = TurnContext & Uses<"secrets" | "lapsed">;

export interface GoalOptions {
  /** Of the plan's lease, if the driver has it. */
  fence: Fence | undefined;
  sharing: Sharing | undefined;
  drain: AbortSignal | undefined;
  nextOwners: NextOwners;
}

/** What lasts from one of a goal's steps to the next. */
interface Lasting {
  workspace: OwnerWorkspace;
  beside: BesideOwner;
  nextReviewer: NextReviewer;
  nextOwners: NextOwners;
}

export async function workOnGoal(
  driver: Omit<GoalContext, "fence">,
  id: string,
  goalId: string,
  options: GoalOptions,
): Promise<void> {
  const { plans } = driver.store;
  let { plan, revision } = await takeLease(driver, id, goalId, options.fence, options.sharing);
  const fence: Fence = { goal: goalId, epoch: plan.epoch };
  const context = { ...driver, fence };
  const workspace = new OwnerWorkspace(context);
  const beside = new BesideOwner(context);
  const nextReviewer = new NextReviewer(context);
  const lasting = { workspace, beside, nextReviewer, nextOwners: options.nextOwners };
  try {
    // The user may have mended something there before they answered a question, or resumed the plan.
    if (!driver.signal.aborted && (await takeInOwnBranch(driver, plan))) ({ plan, revision } = await plans.read(id));
    for (; holds(plan, fence); { plan, revision } = await plans.read(id)) {
      const goal = goalOrPlanning(plan, goalId);
      const work = workOf(plan, goal);
      if (!work || work.kind === "watch") return;
      // Told to stop, it still saves the owner's files.
      if ((context.signal.aborted || options.drain?.aborted) && work.kind !== "save") return;
      await context.mirror.obtain(commitsOf(plan, [goal]));
      const step = (stepContext: GoalContext): Promise<boolean> => perform(stepContext, plan, goal, work, lasting);
      if (!(await untilOvertaken(context, { plan, revision }, goal, step))) return;
    }
  } catch (error) {
    // A driver with the plan's lease halts the plan itself, once its other goals have stopped.
    const fault = !options.fence && faultIn(error, context, context.signal);
    if (fault && !isOfThisMachine(fault)) await haltPlan(context, id, fence, fault);
    throw error;
  } finally {
    await Promise.all([beside.stop(), nextReviewer.end()]);
    await workspace.release({ unreserve: plan.goals.some(({ id, step }) => id === goalId && step.kind === "done") });
    await plans.commit(id, { type: "release", fence, ifIdle: false }).catch((error: unknown) => {
      if (!hasCode(error, "LEASE_LOST")) throw error; // a goal that lands or asks has released its lease already
    });
  }
}

function holds(plan: Plan, fence: Fence): boolean {
  return leaseOf(plan, fence.goal)?.epoch === fence.epoch;
}

/**
 * Stops a step as soon as its result could no longer count, as when the user changes or drops the goal. Returns the
 * step's own answer, or true if it was stopped so, which makes the caller read the goal again.
 */
async function untilOvertaken(
  context: GoalContext,
  from: StoredPlan,
  { id, attempt }: Assignment,
  step: (context: GoalContext) => Promise<boolean>,
): Promise<boolean> {
  const overtaken = new AbortController();
  const unwatch = context.watch(({ plan, revision }) => {
    const same = goalsAndPlanning(plan).some((goal) => goal.id === id && goal.attempt === attempt);
    if (revision > from.revision && !(same && holds(plan, context.fence))) overtaken.abort();
  });
  try {
    return await step({ ...context, signal: AbortSignal.any([context.signal, overtaken.signal]) });
  } catch (error) {
    if (hasCode(error, "STALE_RESULT") || (overtaken.signal.aborted && isAbort(error))) return true;
    throw error;
  } finally {
    unwatch();
  }
}

/** Starts the program whose turn is likely to come after the goal's checks or its review. */
function startNextAgent(plan: Plan, goal: Goal, after: "checks" | "review", lasting: Lasting): void {
  const { workspace, beside, nextReviewer, nextOwners } = lasting;
  if (!workspace.checkout) return;
  if (after === "review" || plan.settings.roles.reviewer.length === 0)
    nextOwners.startAfter(plan, goal, workspace.checkout);
  else nextReviewer.start(plan, goal, workspace.checkout, beside.untilReviewCanStart());
}

/** False if no agent can take the turn that is owed. */
async function perform(
  context: GoalContext,
  plan: Plan,
  goal: Assignment,
  { kind }: GoalWork,
  lasting: Lasting,
): Promise<boolean> {
  const { workspace, beside, nextReviewer, nextOwners } = lasting;
  const role = kind === "turn" && roleAt(goal.step);
  if (role) {
    // Any other turn means that the programs which were started ahead are no longer next.
    if (role !== "reviewer") await Promise.all([nextReviewer.end(), nextOwners.end((_, after) => after === goal.id)]);
    else if (isGoal(goal)) startNextAgent(plan, goal, "review", lasting);
    const choice = await agentChooser(context, plan)(goal, role);
    if ("wait" in choice) return false;
    const owed = { plan, goal, role, ...choice };
    if (role === "owner" && isGoal(goal)) {
      const { checkout } = await nextOwners.fillAround(() => workspace.hold(plan, goal));
      await beside.start(plan, goal, checkout);
      await ownerTurn(context, { ...owed, goal }, workspace, nextOwners);
    } else {
      await beside.untilReviewCanStart();
      await throwawayTurn(context, owed, nextReviewer);
    }
  }
  if (role || !isGoal(goal)) return true;
  const ref = `${plan.id}/${goal.id}/e${context.fence.epoch}-${goal.attempt}`;
  let result: GoalResult;
  if (kind === "save") {
    const { tree, ...leftOut } = await workspace.save(plan, goal);
    const files = { tree, parent: baseOf(plan, goal), message: goal.commitMessage, ref };
    result = { type: "saved", ...(await saveFiles(context.mirror, plan, goal, files)), ...leftOut };
  } else if (kind === "combine") {
    await beside.baseRun.stop();
    result = await combine(context.mirror, plan, goal, ref);
  } else {
    const tools = storingCheckTools(context, plan);
    await beside.untilChecksCanStart();
    await beside.baseRun.finish(tools, plan, goal, context.signal);
    // Any sooner, an agent's start would hold up that of the checks.
    const checking = whenChecksStart(tools, () => startNextAgent(plan, goal, "checks", lasting));
    if (kind !== "check") result = await mergeWithTip(context.mirror, tools, plan, goal, ref);
    else if (owesHooks(plan, goal)) result = await hookGoal(context, tools, plan, goal, ref);
    else result = await checkWork(checking, plan, goal);
  }
  await context.store.plans.commit(plan.id, { ...result, fence: context.fence, attempt: goal.attempt });
  return true;
}
