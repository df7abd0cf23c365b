// Before a plan is made: says where its proof would be empty and, where there is someone to ask, offers checks.

import { join } from "node:path";
import type { PreparedPlan } from "../app/plans/create-plan.ts";
import { hasRepoConfig, REPO_CONFIG } from "../config/folders.ts";
import { detectChecks } from "../config/toolchains.ts";
import { goalIdAt } from "../core/plan/outline.ts";
import { checksOfGoals } from "../core/proof/full-paths.ts";
import { code } from "../core/words.ts";
import { describeUnchecked, oneLine } from "./describe.ts";
import { colorsFor, writeWrapped } from "./output.ts";

export interface Offered {
  prepared: PreparedPlan;
  /** The user has been shown the goals without a check, and the brief's notices. */
  told: boolean;
}

/** Null if the user gave up with Ctrl-C. */
export async function offerChecks(
  given: PreparedPlan,
  output: NodeJS.WriteStream,
  { interactive, addChecks }: { interactive: boolean; addChecks?: boolean },
): Promise<Offered | null> {
  const warn = (text: string): void => writeWrapped(output, `${colorsFor(output).yellow(text)}\n`);
  const ask = async (message: string, initialValue: boolean): Promise<boolean | symbol> =>
    (await import("@clack/prompts")).confirm({ message, initialValue, output });
  const { outline } = given;
  let { settings } = given;

  const found = testsFound(given);
  if (found.length > 0) {
    const news = `There is no ${REPO_CONFIG}. This project's tests seem to run with ${found.map(code).join(" and ")}.`;
    warn(interactive ? news : `${news} \`steadyhand init\` makes that a check of every later plan.`);
    const answer = interactive && (await ask("Must every goal of this plan pass that?", true));
    if (typeof answer === "symbol") return null;
    if (answer) settings = { ...settings, checks: [...settings.checks, ...found] };
  }

  const goals = outline.goals.map((goal, index) => ({ ...goal, id: goalIdAt(index) }));
  const unchecked = describeUnchecked(goals, [...outline.checks, ...settings.checks]);
  const told = interactive && !addChecks && unchecked !== "";
  if (told)
    for (const text of [...(outline.notices ?? []).map((notice) => oneLine(notice.text)), unchecked]) warn(text);
  const answer = told ? await ask("Have the planner add checks? The goals keep their words.", true) : addChecks;
  if (typeof answer === "symbol") return null;
  return { prepared: { ...given, settings, ...(answer && goals.length > 0 && { addChecks: true }) }, told };
}

/** The test commands of a repository without a config file, less those that the brief has. */
function testsFound({ repo, settings, outline }: PreparedPlan): string[] {
  if (hasRepoConfig(join(repo.path, settings.folder ?? ""))) return [];
  const known = [...outline.checks, ...checksOfGoals(outline.goals)];
  return detectChecks(repo.path).filter((command) => !known.includes(command));
}
