// Status is true: "running" has a live holder, "needs you" has a question, and "pass" passes.

import assert from "node:assert/strict";
import { viewPlan } from "../../../src/core/views/status.ts";
import { passes } from "../model/repo.ts";
import type { World } from "../world.ts";
import { everyGoal, type Oracle } from "./oracle.ts";

export function statusOracle(world: World): Oracle {
  return {
    read({ plan, revision, driven }): void {
      const { status, questions, goals } = viewPlan({ plan, revision, driven });
      const live = world.isLive(plan.lease?.holder);
      const inTurn = everyGoal(plan).some(({ turn }) => turn !== null);
      if (status === "running" || status === "waiting") assert(live, `The plan is ${status}, and nothing is on it.`);
      if (status === "stopped") assert(!live, "The plan is stopped, and a live worker has it.");
      if (status === "needs_you") assert(questions.length > 0, "The plan needs the user, and asks nothing.");
      if (["needs_you", "waiting", "done", "draft"].includes(status))
        assert(!inTurn, `The plan is ${status} in a turn.`);

      for (const goal of goals) {
        const asked = questions.some((question) => question.goal === goal.id);
        assert.equal(goal.status === "needs_you", asked, `${goal.id}'s status and its question disagree.`);
        for (const { id, check, status, evidence } of goal.criteria) {
          if (goal.status === "done") assert.equal(status, "pass", `${goal.id} is done, and its ${id} is ${status}.`);
          if (check === null || (status !== "pass" && status !== "fail")) continue;
          // Work that changes nothing has no commit of its own.
          const commit = goal.commit ?? plan.goals.find((one) => one.id === goal.id)?.base;
          assert.equal(evidence?.commit, commit, `${goal.id}'s ${id} shows evidence of other work.`);
          const [work, base] = [commit, plan.goals.find((one) => one.id === goal.id)?.base].map((one) =>
            world.repo.tree(one ?? ""),
          );
          // The suite also fails for a test that the work has it skip. The proof's oracle says when it must.
          const losesTest = status === "fail" && check === "suite" && work.muted && !base.muted;
          assert.equal(
            status === "pass",
            passes(check, work) && !losesTest,
            `${goal.id}'s ${id} is shown as ${status}.`,
          );
        }
      }
    },
  };
}
