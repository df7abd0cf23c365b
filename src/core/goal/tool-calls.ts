// Takes or refuses the call that an agent makes during its turn.

import { Failure, hasCode } from "../errors.ts";
import type { PlanChange } from "../plan/change.ts";
import type { CommandOf } from "../plan/commands.ts";
import { isGoal } from "../plan/find-goals.ts";
import { proposedGoals } from "../plan/planning.ts";
import type { Assignment, Goal, Plan, Turn } from "../plan/state.ts";
import { reasonToAccept } from "../proof/proven.ts";
import { count } from "../words.ts";
import type { Call, CallOf } from "./tool-schemas.ts";

export const TOOL_OF = { planner: "propose", owner: "report", reviewer: "review", arbiter: "rule" } as const;

/** An agent that keeps getting a call wrong would otherwise spend tokens until `turnSeconds`. */
const MOST_REFUSED_CALLS = 10;

/** Returns the refusal, if there is one. Unlike a thrown one, it is counted. */
export function takeCall(
  change: PlanChange,
  goal: Assignment,
  command: CommandOf<"call" | "miscall">,
): Failure | undefined {
  const { turn } = goal;
  if (turn?.session !== command.session || turn.stop) throw badCall("This session has no turn running. End your turn.");
  const { role, agent } = turn;
  try {
    if (command.type === "miscall") throw badCall(command.problem);
    check(change.plan, goal, turn, command.call);
  } catch (error) {
    if (!hasCode(error, "BAD_CALL")) throw error;
    change.log("call.refused", goal, `The ${role}'s call was refused: ${error.message}`, { role, agent });
    if (++turn.refusedCalls >= MOST_REFUSED_CALLS) {
      const message = `It made ${count(turn.refusedCalls, "invalid call")} in one turn. The last: ${error.message}`;
      turn.stop = { kind: "failed", reason: "stopped", message };
    }
    return error;
  }
  turn.call = withEarlier(turn.call, command.call);
  change.log("turn.called", goal, `The ${role} called \`${command.call.tool}\`.`, { role, agent, call: command.call });
  return undefined;
}

/** A turn's last call stands, but what an earlier report added to it is not lost. */
function withEarlier(earlier: Call | null, call: Call): Call {
  if (earlier?.tool !== "report" || call.tool !== "report") return call;
  const merged = { ...(earlier.attachedFiles && { attachedFiles: earlier.attachedFiles }), ...call };
  for (const name of ["tips", "wrongTips"] as const) {
    if (earlier[name]) merged[name] = [...new Set([...earlier[name], ...(call[name] ?? [])])];
  }
  return merged;
}

function badCall(message: string): Failure {
  return new Failure("BAD_CALL", message);
}

function check(plan: Plan, goal: Assignment, { role }: Turn, call: Call): void {
  if (call.tool !== TOOL_OF[role]) throw badCall(`The ${role}'s only tool is \`${TOOL_OF[role]}\`.`);
  if (call.tool === "review" && isGoal(goal)) checkReview(plan, goal, call);
  if (call.tool === "propose") proposedGoals(plan, call);
}

function checkReview(plan: Plan, goal: Goal, call: CallOf<"review">): void {
  const { verdict, findings = [], acceptedChanges = [], acceptUnshown } = call;
  if (verdict === "revise" && findings.length === 0) {
    throw badCall("A verdict of revise needs `findings`: [{text, path?, line?}]. Call again with them.");
  }
  const accepted = acceptedChanges.map((path) => path.replace(/^\.\//, ""));
  const missing = (goal.proof?.guarded ?? []).map(({ path }) => path).filter((path) => !accepted.includes(path));
  if (verdict === "approve" && missing.length > 0) {
    throw badCall(
      `No verdict was recorded: these guarded files changed and are not in \`acceptedChanges\`: ${missing.join(", ")}. ` +
        "If each change is sound, call again and name them there. Otherwise call again with the verdict revise.",
    );
  }
  if (verdict === "approve" && !acceptUnshown && reasonToAccept(plan, goal)) {
    throw badCall(
      "No verdict was recorded: no check fails without this change. If you accept the owner's reason for that, call " +
        "again with `acceptUnshown: true`. Otherwise call again with the verdict revise.",
    );
  }
}
