// The user: any command at any moment while faults last, and afterwards only what status asks of them.

import assert from "node:assert/strict";
import type { UserCommand } from "../../../src/core/plan/commands.ts";
import { hasWork } from "../../../src/core/plan/next.ts";
import { DEFAULT_BUDGET } from "../../../src/core/plan/settings.ts";
import { DELIVERIES, type Plan } from "../../../src/core/plan/state.ts";
import { viewPlan } from "../../../src/core/views/status.ts";
import type { PlanReading } from "../../../src/store/plans.ts";
import { Crash, Process } from "../process.ts";
import { afterChanges, type Script, type World } from "../world.ts";
import { unlessRefused } from "./holder.ts";
import { budget, newPlan, outline } from "./outlines.ts";
import { anyGoal, anySteer } from "./steers.ts";
import { commitToPlansBranch, handIn, syncWithMain } from "./teammate.ts";

export async function* meddle(world: World, id: string, commands: number): Script {
  const { random } = world;
  const sent: { command: UserCommand; key: string }[] = [];
  let process = new Process(world);
  for (let left = commands; left > 0; left--) {
    yield* random.chance(0.4) ? ambush(world, id) : afterChanges(world, random.pick([1, 8]));
    const command = anyCommand(world, world.latest(id).plan);
    const key = random.chance(0.3) ? world.name("key") : undefined;
    if (key) sent.push({ command, key });
    if (key && world.fault(0.3)) process.doom = random.pick(["before commit", "after commit"]);
    await unlessRefused(process.send(id, command, { key })).catch(async (error: unknown) => {
      if (!(error instanceof Crash)) throw error;
      process = new Process(world);
      await unlessRefused(process.send(id, command, { key }));
    });
    if (sent.length === 0 || !random.chance(0.1)) continue;
    await unlessRefused(process.send(id, random.pick(sent).command, { key: random.pick(sent).key }));
  }
}

/** Waits for a step that is soon over, and that chance alone would seldom hit. */
async function* ambush(world: World, id: string): Script {
  const wanted = world.random.pick(["saving", "checking", "reviewing", "arbitrating", "landing", "landing"]);
  const reached = ({ plan }: PlanReading): boolean =>
    !hasWork(plan) || plan.goals.some(({ step }) => step.kind === wanted);
  for (let left = 30; left > 0 && !reached(world.latest(id)); left--) yield { atMost: world.pace.effect };
}

function anyCommand(world: World, plan: Plan): UserCommand {
  const { random } = world;
  const draft = plan.phase.kind === "draft";
  const asking =
    plan.question !== null || [plan.planning, ...plan.goals].some((goal) => goal?.step.kind === "needs_you");
  const type = random.weighted({
    steer: 40,
    say: 20,
    pause: 6,
    sync: 6,
    submit: 6,
    commit: 4,
    note: 2,
    replace: 2,
    cancel: 0.5,
    answer: asking ? 40 : 2,
    resume: plan.phase.kind === "paused" ? 60 : 1,
    budget: 1,
    accept: draft ? 60 : 0.5,
    replan: draft ? 20 : 0.5,
    redraft: draft ? 20 : 0.5,
  });
  const text = world.name("Words ");
  const goal = (...steps: string[]): string | null => (random.chance(0.3) ? null : anyGoal(world, plan, ...steps));
  switch (type) {
    case "steer":
      return { type, steer: anySteer(world, plan), reason: text, by: random.chance(0.03) ? "agent" : "user" };
    case "say":
      return { type, text, goal: goal("working", "reviewing", "landing"), delivery: random.pick(DELIVERIES) };
    case "sync":
      return syncWithMain(world, plan);
    case "submit":
      return handIn(world, plan);
    case "commit":
      return commitToPlansBranch(world, plan);
    case "answer":
      return { type, text: random.pick([text, "yes"]), goal: goal("needs_you"), accept: random.chance(0.1) };
    case "accept":
    case "resume":
      return { type, budget: random.chance(0.5) ? budget(world, 0.1) : undefined };
    case "budget":
      return { type, budget: budget(world, 0.1) };
    case "replace":
      return { type, plan: newPlan(world, plan.id, 0.03) };
    case "redraft":
      return { type, text, outline: outline(world, random.chance(0.1)) };
    case "note":
    case "replan":
      return { type, text };
    default:
      return { type };
  }
}

/** Uses every control that status shows. Each must work, so a refusal fails the run. */
export async function oblige(world: World, id: string): Promise<void> {
  const process = new Process(world);
  const { plan, revision, driven } = await world.inspect(id);
  const { status, questions } = viewPlan({ plan, revision, driven });
  if (status === "draft" || status === "paused") {
    const { plan: after } = await process.send(id, {
      type: status === "draft" ? "accept" : "resume",
      budget: DEFAULT_BUDGET,
    });
    assert.equal(after.phase.kind, "active", `The plan is still ${after.phase.kind}, with no budget.`);
  }
  for (const { goal, command } of questions.filter(({ command }) => command.includes(" answer "))) {
    await process.send(id, { type: "answer", goal, text: command.endsWith("yes") ? "yes" : "Go on.", accept: false });
  }
}
