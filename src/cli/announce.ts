// What the user is told before a plan's work begins.

import type { Plan } from "../core/plan.ts";
import { count, short } from "../core/words.ts";
import { oneLine } from "./describe.ts";
import { colorsFor, type Printing, progressStream } from "./output.ts";

export function announce(options: Printing, plan: Plan, dirty: boolean): void {
  const stream = progressStream(options);
  const colors = colorsFor(stream);
  const { roles } = plan.settings;
  const cast = (["owner", "reviewer", "arbiter"] as const).map(
    (role) => `${role}: ${roles[role].join(", then ") || "none"}`,
  );
  const unchecked = plan.goals.flatMap(({ criteria }) => criteria).filter(({ check }) => check === null).length;
  const warnings = [
    dirty && `You have uncommitted changes. Work starts from HEAD (${short(plan.base)}), without them.`,
    roles.reviewer.length === 0 &&
      unchecked > 0 &&
      `There is no reviewer, so you will be asked to judge ${unchecked === 1 ? "the criterion" : `the ${unchecked} criteria`} with no check.`,
  ];
  const lines = [
    `${colors.bold(oneLine(plan.title))}: ${count(plan.goals.length, "goal")} for ${plan.branch.name}`,
    cast.join(" · "),
    ...warnings.flatMap((warning) => (warning ? colors.yellow(warning) : [])),
  ];
  stream.write(`${lines.join("\n")}\n\n`);
}
