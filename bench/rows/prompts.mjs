// The size of each role's first prompt, and how much of it a provider can cache from one goal or plan to the next.

import { rig } from "../rig.mjs";
import { everyRoleAgent, soleAgent } from "../work.mjs";

const ROLES = ["planner", "owner", "reviewer", "arbiter"];

function configFor(root) {
  return { ...soleAgent(everyRoleAgent(root)), roles: Object.fromEntries(ROLES.map((role) => [role, "bench"])) };
}

function sharedLength(one, other) {
  let length = 0;
  while (length < one.length && one[length] === other[length]) length++;
  return length;
}

export function measure() {
  const { cli } = rig(configFor);
  const promptsOf = (...command) => {
    const { id } = JSON.parse(cli([...command, "--json"]));
    const chunks = cli(["log", id, "--transcript", "--json"]).trim().split("\n");
    return chunks.map((line) => JSON.parse(line)).filter(({ kind }) => kind === "prompt");
  };
  const prompts = promptsOf("run", "-m", "Write two files.", "--yes");
  const [ofNextPlan] = promptsOf("plan", "-m", "Add two more.");

  return ROLES.map((role) => {
    const own = prompts.filter((prompt) => prompt.role === role);
    const [first, next] = [own[0], role === "planner" ? ofNextPlan : own.find(({ goal }) => goal === "G2")];
    const shared = sharedLength(next.text, first.text);
    return {
      work: `The ${role}'s prompt`,
      beside: role === "planner" ? "the last plan's" : "the last goal's",
      measured: `the first ${shared} are the same`,
      result: next.text.length,
      unit: " characters",
      digits: 0,
    };
  });
}
