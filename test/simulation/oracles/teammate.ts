// The user's own work counts: what a sync brings, or they hand in, is in what lands. A clean sync that passes costs no turn.

import assert from "node:assert/strict";
import type { World } from "../world.ts";
import { accepted, entryIn, goalIn, keyOf, type Oracle } from "./oracle.ts";

export function teammateOracle(world: World): Oracle {
  const { repo } = world;
  /** For each goal, the files that were handed in. */
  const handedIn = new Map<string, string[]>();
  /** The syncs that have had a reason for a turn. */
  const troubled = new Set<string>();
  return {
    commit(commit): void {
      const { plan } = commit.after;
      for (const { kind, goal: id, data } of commit.entries) {
        const goal = goalIn(plan, id);
        if (!goal) continue;
        const key = keyOf(plan, id);
        const files = entryIn(handedIn, key, () => []);
        if (kind === "goal.submitted") files.push(...data.paths);
        if (["goal.conflicted", "checks.failed", "goal.submitted", "message.sent", "question.asked"].includes(kind))
          troubled.add(key);
        if (kind === "turn.started" && goal.sync) assert(troubled.has(key), `${id} got a turn for a clean merge.`);
        if (kind !== "goal.landed") continue;
        const tree = repo.tree(data.commit);
        for (const file of files) assert(file in tree, `${id} landed without ${file}, which was handed in.`);
        if (files.splice(0).length > 0) world.note("changes landed");
        if (!goal.sync) continue;
        assert(repo.ancestry(data.commit).has(goal.sync.commit), `${id} landed without the commit that it brings.`);
        const brought = Object.keys(repo.tree(goal.sync.commit)).filter((path) => path.startsWith("by hand"));
        for (const file of brought) assert(file in tree, `${id} landed without ${file}.`);
        world.note(
          `${goal.sync.isOwn ? "own branch" : "main"} synced ${goal.spent.length > 0 ? "by an owner" : "cleanly"}`,
        );
      }
      const command = accepted(commit);
      if (command?.type !== "turnStarted") return;
      const goal = goalIn(plan, command.fence.goal);
      assert(!goal.submitted, `${goal.id} got a turn on work that lacks the user's changes.`);
    },
  };
}
