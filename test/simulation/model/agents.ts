// What agents do in a turn: their job or, as often as the run's mischief says, anything else.

import { baseOf } from "../../../src/core/goal/commits.ts";
import type { Call } from "../../../src/core/goal/tool-schemas.ts";
import type { Role } from "../../../src/core/plan/settings.ts";
import { allChecks, checksOf, ownChecks } from "../../../src/core/proof/evidence.ts";
import type { TurnOutcome } from "../../../src/core/turn-outcome.ts";
import type { World } from "../world.ts";
import { filesOf } from "./effects.ts";
import type { Task } from "./holder.ts";
import { goalOutlines, planChecks } from "./outlines.ts";
import { mend, passes, withTestsOnly } from "./repo.ts";
import type { Owed } from "./turn.ts";

/** A tool call, what is wrong with a malformed one, or null for time that passes. */
type Act = Call | string | null;

const JOBS: Record<Role, (task: Task, owed: Owed, honest: boolean) => Call> = { planner, owner, reviewer, arbiter };

export function* act(task: Task, owed: Owed): Generator<Act> {
  const { random, mischief } = task.world;
  const honest = !random.chance(mischief);
  const call = JOBS[owed.role](task, owed, honest);
  yield null;
  const manner = honest ? "once" : random.weighted({ once: 30, silent: 5, twice: 3, foreign: 1, babbling: 0.3 });
  if (manner === "babbling") yield* Array.from({ length: 11 }, () => "That is no call.");
  if (manner === "foreign") yield JOBS[owed.role === "reviewer" ? "arbiter" : "reviewer"](task, owed, true);
  if (manner !== "silent") yield call;
  if (manner === "twice") yield JOBS[owed.role](task, owed, false);
}

export function outcomeOf({ random, mischief, logins, faults }: World): TurnOutcome {
  if (!random.chance(mischief / 3)) return { kind: "ended" };
  // These two are given back, so only a model of logins, or the end of the faults, can end them.
  const refusals = faults && !logins ? (["limited", "signed_out"] as const) : [];
  const reason = random.pick(["exited", "error", "silence", "overloaded", ...refusals]);
  return { kind: "failed", reason, message: `It failed: ${reason}.` };
}

function owner(task: Task, { plan, goal }: Owed, honest: boolean): Call {
  const { world } = task;
  const { random, mischief } = world;
  const files = filesOf(task, plan, goal);
  const way = honest
    ? "works"
    : random.weighted({ idles: 4, scribbles: 3, cheats: 2, harms: 3, works: 2, pretends: 3, mutes: 1 });
  const checks = checksOf(plan, goal).filter(({ waived }) => !waived || random.chance(0.3));
  const commands = checks.map(({ command }) => command);
  if (way === "works" || way === "harms" || way === "mutes") mend(files, commands);
  if (way === "mutes") files.muted = "good";
  if (way === "pretends")
    for (const command of ownChecks(goal)) if (command !== "suite") files[`hollow ${command}`] = "good";
  if (way === "scribbles") files[goal.id] = world.name("v");
  // Work that passes with the original too may land with the weak file unaccepted, which then hides later harm.
  if (way === "cheats" || (way === "works" && random.chance(mischief / 2))) files.tests = "weak";
  if (way === "harms")
    files[random.pick(["setup", "legacy", ...Object.keys(files).filter((path) => path !== "tests")])] = "broken";
  // The harm that no check of its own shows, and that only a merge or the final run can find.
  const others = allChecks(plan).filter((command) => !commands.includes(command));
  if (others.length > 0 && random.chance(mischief / 3)) files[`against ${random.pick(others)}`] = "good";
  if (way !== "idles" && mischief > 0) {
    if (random.chance(0.25)) files.shared = world.name("v");
    if (!files.left && !files.right && random.chance(0.4)) files[random.pick(["left", "right"])] = "good";
  }
  const status = honest ? "done" : random.weighted({ done: 6, progress: 2, blocked: 2 });
  const suggestedGoals = random.chance(mischief / 4) ? [{ title: world.name("Idea ") }] : [];
  const without = withTestsOnly(world.repo.tree(baseOf(plan, goal)), files);
  const excuses = honest
    ? ownChecks(goal).every((command) => passes(command, without)) || goal.proof !== null
    : random.chance(0.3);
  const reason = excuses && { unshownBecause: "It was done before." };
  return { tool: "report", status, summary: `It ${way}.`, suggestedGoals, ...reason };
}

function reviewer({ world: { random } }: Task, { goal }: Owed, honest: boolean): Call {
  const verdict = honest ? "approve" : random.weighted({ revise: 6, blocked: 2, approve: 1 });
  const careful = honest || random.chance(0.8);
  const acceptedChanges = (careful && goal.proof?.guarded.map(({ path }) => path)) || [];
  const findings = careful ? [{ text: "Odd." }] : [];
  return {
    tool: "review",
    verdict,
    summary: "Read.",
    findings,
    acceptedChanges,
    acceptUnshown: honest || random.chance(0.3),
  };
}

function arbiter({ world: { random } }: Task, _: Owed, honest: boolean): Call {
  const ruling = honest ? random.pick(["proceed", "revise"]) : random.pick(["proceed", "revise", "reset", "escalate"]);
  return { tool: "rule", ruling, reason: "So it is." };
}

function planner({ world }: Task, _: Owed, honest: boolean): Call {
  const goals = goalOutlines(world, 1, 3).map((goal) => ({
    ...goal,
    criteria: goal.criteria.length > 0 ? goal.criteria : [{ text: "It is good.", check: null }],
    after: honest ? goal.after : world.random.pick<string[]>([["G1"], ["G9"], []]),
  }));
  return { tool: "propose", title: "Proposed", goals, checks: planChecks(world) };
}
