// The plans, goals, agents and harnesses that Tab offers. They are found by the name of an argument or a placeholder.

import { currentContext, repositoryIfAny } from "../../app/process/context.ts";
import { Failure } from "../../core/errors.ts";
import { withPlan, withStore } from "../with-store.ts";

export interface Candidate {
  value: string;
  about?: string;
}

/** As `list` has them: this repository's or, outside one, all. */
async function plans(): Promise<Candidate[]> {
  const context = currentContext();
  return withStore(context, { create: false }, async (store) => {
    const here = await repositoryIfAny(context, store);
    return (await store.plans.ids(here?.id)).map((value) => ({ value }));
  });
}

function goals(id: string | undefined): Promise<Candidate[]> {
  return withPlan(id, async ({ plan }) => plan.goals.map((goal) => ({ value: goal.id, about: goal.title })));
}

async function agents(): Promise<Candidate[]> {
  const [{ loadHomeConfig }, { PRESET_NAMES }] = await Promise.all([
    import("../../config/load.ts"),
    import("../../config/schema.ts"),
  ]);
  const names = new Set([...Object.keys(loadHomeConfig(currentContext().home).agents), ...PRESET_NAMES]);
  return [...names].map((value) => ({ value }));
}

async function harnesses(): Promise<Candidate[]> {
  const { HARNESSES } = await import("../../harness/harnesses/index.ts");
  return HARNESSES.map(({ name }) => ({ value: name }));
}

const SOURCES: Record<string, (plan: string | undefined) => Promise<Candidate[]>> = {
  plan: plans,
  goal: goals,
  goals,
  agent: agents,
  agents,
  harness: harnesses,
};

/** A failure offers nothing: the command itself will explain it. */
export async function valuesOf(name: string, plan: string | undefined): Promise<Candidate[]> {
  try {
    return (await SOURCES[name]?.(plan)) ?? [];
  } catch (error) {
    if (error instanceof Failure) return [];
    throw error;
  }
}
