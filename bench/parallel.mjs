// How much sooner 8 independent goals finish at `parallel` 8 than at 1, on the built CLI. Every turn takes 5 s.
// Usage: node bench/parallel.mjs [--no-reviewer]

import { parseArgs } from "node:util";
import { rig } from "./rig.mjs";
import { describeMachine } from "./timing.mjs";
import { briefOf, bundled, soleAgent } from "./work.mjs";

const GOALS = 8;
const TURN_SECONDS = 5;
const TARGET = 4;

const reviewed = !parseArgs({ options: { "no-reviewer": { type: "boolean" } } }).values["no-reviewer"];
const brief = briefOf(GOALS, { check: "test -f README.md", independent: true });

function secondsAt(parallel) {
  const agent = (root) => [bundled(root, "slow-agent.mjs"), String(TURN_SECONDS)];
  const seconds = rig((root) => ({ parallel, ...soleAgent(agent(root), { reviewed }) })).runPlan(brief);
  console.log(`parallel ${parallel}: ${seconds.toFixed(1)} s`);
  return seconds;
}

console.log(describeMachine());
console.log(
  `${GOALS} goals, each with ${reviewed ? "an owner's and a reviewer's turn" : "one turn"} of ${TURN_SECONDS} s`,
);
const together = secondsAt(GOALS);
const ratio = secondsAt(1) / together;
console.log(`${ratio.toFixed(2)} times sooner (target: ${TARGET})`);
if (ratio < TARGET) process.exitCode = 1;
