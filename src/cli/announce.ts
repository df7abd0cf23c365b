// What the user is told before a plan's work begins.

import { warningsAboutAgents } from "../app/views/warnings.ts";
import { describeBudget } from "../core/plan/budget.ts";
import { isPlanning, liveGoals } from "../core/plan/find-goals.ts";
import { ROLES } from "../core/plan/settings.ts";
import type { Plan } from "../core/plan/state.ts";
import { count, shortCommit } from "../core/words.ts";
import { describeConfinement } from "../worker/confinement.ts";
import type { Host } from "../worker/host.ts";
import { describeFolder, describeUnchecked, oneLine } from "./describe.ts";
import { colorsFor, type Printing, progressStream, writeWrapped } from "./output.ts";

/** `proof` also names the goals without a check, and says how the brief was read. */
export function announce(options: Printing, plan: Plan, host: Host, { dirty = false, proof = false } = {}): void {
  const stream = progressStream(options);
  const colors = colorsFor(stream);
  const { roles, folder } = plan.settings;
  const roleLines = ROLES.filter((role) => role !== "planner" || isPlanning(plan)).map(
    (role) => `${role}: ${roles[role].join(", then ") || "none"}`,
  );
  const warnings = [
    dirty && `You have uncommitted changes. Work starts from HEAD (${shortCommit(plan.base)}), without them.`,
    ...warningsAboutAgents(plan, host.agents),
    ...(proof ? describeGaps(plan) : []),
  ];
  const lines = [
    `${colors.bold(oneLine(plan.title))}: ${isPlanning(plan) ? "drafting goals" : count(liveGoals(plan).length, "goal")} for ${plan.branch.name}`,
    ...(folder ? [describeFolder(folder)] : []),
    roleLines.join(" · "),
    describeBudget(plan.budget),
    oneLine(describeConfinement(host)),
    ...warnings.flatMap((warning) => (warning ? colors.yellow(warning) : [])),
  ];
  writeWrapped(stream, `${lines.join("\n")}\n\n`);
}

function describeGaps(plan: Plan): string[] {
  const notices = (plan.briefNotices ?? []).map(({ text }) => oneLine(text));
  const unchecked = isPlanning(plan) ? "" : describeUnchecked(liveGoals(plan), plan.settings.checks);
  const isOwn = plan.planning === null && plan.origin === null;
  return [
    ...notices,
    unchecked,
    unchecked && isOwn ? "With `--add-checks`, the planner adds checks and keeps your words." : "",
  ];
}
