// Says what a goal's checks show, and what to do where that falls short.

import type { Goal, Plan } from "../plan/state.ts";
import { bullets, code, count, listOf, listOfTests, paragraphs } from "../words.ts";
import type { Comparison, LostTests, Probing } from "./state.ts";
import { isShown, lacksShowing, type Showing, type Strength, showingOf, strengthOf } from "./strength.ts";

/** Such as "3 tests fail without this change: …". Empty while the strength is not known. */
export function describeStrength({ strength, shown }: { strength: Strength | null; shown: Showing | null }): string {
  if (strength === "judged") return "No check shows this change, so it is judged.";
  if (strength === "holds") return "Its checks pass with or without this change.";
  if (!shown) return "";
  const { tests, count: total, checks, weakly } = shown;
  const fail = `${(total || checks.length) > 1 ? "fail" : "fails"} without this change`;
  if (total > 0) return `${count(total, "test")} ${fail}: ${listOfTests(tests, total)}.`;
  const caveat = ", but only because something new cannot be loaded. That does not show that the change is right";
  return `${listOf(checks)} ${fail}${weakly ? caveat : ""}.`;
}

const WITHOUT_THE_CHANGE = {
  failed: "Shown: it fails without the change",
  did_not_load: "Shown, weakly: without the change it cannot load something new",
  passed: "Holds: it passes without the change too",
};

/** For one check that has passed. Empty if how it does without the change is not known. */
export function describeBefore(before: Comparison["before"], tests: readonly string[] = []): string {
  return before === "unknown"
    ? ""
    : `${WITHOUT_THE_CHANGE[before]}${tests.length > 0 ? `, in ${listOfTests(tests)}` : ""}.`;
}

export function describeStrengthOf(plan: Plan, goal: Goal): string {
  return describeStrength({ strength: strengthOf(plan, goal), shown: showingOf(plan, goal) });
}

/** Why work whose checks pass is not proven. Empty if it is, or if they did not pass. */
export function describeShortfall(plan: Plan, goal: Goal): string {
  const { lost = [], comparisons = [] } = goal.proof ?? {};
  if (lost.length > 0) return lost.map(describeLostTests).join(" ");
  return isSentBackUnshown(plan, goal)
    ? `Nothing shows the change: ${comparisons.map(describeUnshown).join("; ")}.`
    : "";
}

/** The same for the owner, with what to do. */
export function adviceOnShortfall(plan: Plan, goal: Goal): string {
  const shortfall = describeShortfall(plan, goal);
  if (!shortfall) return "";
  if (goal.proof?.lost.length) {
    const advice =
      "Make them run and pass again. If one is meant to go, take it out of its file, where that is seen and judged.";
    return paragraphs(shortfall, advice);
  }
  const ways = [
    "If the behaviour is not mended yet, mend it.",
    "Add a test that one of the goal's checks runs, with an input that goes wrong without your change, and assert its " +
      "right result. Watch it fail with your change undone. A test that is skipped, or asserts nothing, does not count.",
    "If no check can fail without this change, report again with `unshownBecause`, and say why. That reason is judged.",
  ];
  return paragraphs(`${shortfall} They were run on the base, with only your tests laid over it.`, bullets(ways));
}

function isSentBackUnshown(plan: Plan, goal: Goal): boolean {
  const compared = goal.proof?.comparisons ?? [];
  return compared.length > 0 && !compared.some(isShown) && lacksShowing(plan, goal) && !goal.unshownBecause;
}

export function describeLostTests({ command, tests, count: total }: LostTests): string {
  const [are, their] = total > 1 ? ["are", "their"] : ["is", "its"];
  return (
    `${count(total, "test")} that passed in ${code(command)} before this change ${are} now gone or skipped, though ` +
    `${their} file did not change: ${listOfTests(tests, total)}.`
  );
}

function describeUnshown({ command, before }: Comparison): string {
  return before === "passed"
    ? `${code(command)} passes without it too`
    : `${code(command)} could not be run without it, or no test that fails there passes now`;
}

/** The hints, and how far the probes got. Empty if the goal was not probed. */
export function describeProbing(probing: Probing | null | undefined): string {
  if (!probing) return "";
  const { hints, run, unreached } = probing;
  const paths = [...new Set(unreached.map(({ path }) => path))];
  const left = unreached.reduce((sum, file) => sum + file.count, 0);
  const reach = left > 0 ? ` The budget did not reach ${left} more, in ${listOf(paths)}.` : "";
  const noticed = hints.length === 0 ? " They did." : " Any that they missed is among the hints.";
  const result = run > 0 ? noticed : "";
  const summary = `The new code was broken on purpose in ${count(run, "small way")}, to see if the checks notice.${result}${reach}`;
  return paragraphs(
    hints.length > 0 &&
      `Hints:\n${bullets(hints.map(({ path, line, text }) => `${code(`${path}:${line}`)}: ${text}`))}`,
    run + left > 0 && summary,
  );
}
