// What a plan keeps of confinement: what its work runs under, and what the user should know where that is nothing.

import { listOf } from "../words.ts";
import type { PlanChange } from "./change.ts";
import type { Confinement } from "./commands.ts";
import { publicId } from "./find-goals.ts";
import type { Assignment, Notice } from "./state.ts";

const MOST_PATHS = 10;

/** A notice stays when a later worker does confine, since some of the work was done without. */
export function recordConfinement(change: PlanChange, { name, problem, exceptions = [] }: Confinement): void {
  const { plan } = change;
  plan.confinement = name;
  const addOnce = (start: string, rest = ""): void => {
    if (plan.unconfined?.some(({ text }) => text.startsWith(start))) return;
    add(change, null, { kind: "unconfined", goal: null, paths: [], text: start + rest });
  };
  if (problem) addOnce("Agents and checks are not confined: ", problem);
  for (const exception of exceptions) addOnce(exception);
}

/** An unconfined agent's tool calls named these paths in the user's checkout. A goal has one notice for them all. */
export function recordOutsidePaths(change: PlanChange, at: Assignment, named: string[]): void {
  const { plan } = change;
  const goal = publicId(at.id);
  const earlier = plan.unconfined?.find((notice) => notice.kind === "outside" && notice.goal === goal);
  const paths = [...new Set([...(earlier?.paths ?? []), ...named])].slice(0, MOST_PATHS);
  if (paths.length === (earlier?.paths.length ?? 0)) return;
  plan.unconfined = plan.unconfined?.filter((notice) => notice !== earlier);
  const text = `An agent that was not confined named ${listOf(paths)} in your own checkout. See whether it changed anything there.`;
  add(change, at, { kind: "outside", goal, paths, text });
}

function add(change: PlanChange, at: Assignment | null, notice: Notice): void {
  change.plan.unconfined = [...(change.plan.unconfined ?? []), notice];
  change.log("plan.noticed", at, notice.text, { ...notice });
}
