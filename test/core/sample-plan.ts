// A plan that a test gives commands to, and whose goals it can put straight at the step that a rule is about.

import { produce } from "immer";
import type * as z from "zod";
import type { PlanEvent } from "../../src/core/events.ts";
import type { Command } from "../../src/core/plan/commands.ts";
import { createPlan } from "../../src/core/plan/create.ts";
import { decide } from "../../src/core/plan/decide.ts";
import { goalOrPlanning, liveGoals } from "../../src/core/plan/find-goals.ts";
import type { Role } from "../../src/core/plan/settings.ts";
import type { Goal, Plan, Step, Turn } from "../../src/core/plan/state.ts";
import { STEER } from "../../src/core/steering/schema.ts";
import { type Given, newPlan } from "./plans.ts";

export const NOW = 5000;
export const WORKING: Step = { kind: "working" };
export const SNAPSHOT = { commit: "work", tree: "tree" };
export type Asked = z.input<typeof STEER>;

export class SamplePlan {
  plan: Plan;
  /** Those of the last command. */
  entries: PlanEvent[] = [];

  /** Its baseline has passed. */
  constructor(given: Given = {}) {
    this.plan = { ...createPlan(newPlan(given), 0).plan, red: [] };
  }

  /** Throws any refusal. */
  do(command: Command): this {
    const { plan, entries, refusal } = decide(this.plan, command, NOW);
    Object.assign(this, { plan, entries });
    if (refusal) throw refusal;
    return this;
  }

  steer(steer: Asked): this {
    return this.do({ type: "steer", steer: STEER.parse(steer), reason: "Why.", by: "user" });
  }

  set(more: Partial<Plan>): this {
    this.plan = { ...this.plan, ...more };
    return this;
  }

  put(id: string, more: Partial<Goal>): this {
    this.plan = produce(this.plan, (plan) => void Object.assign(goalOrPlanning(plan, id), more));
    return this;
  }

  /** The nth landing is the commit `tip<n>`. */
  land(...ids: string[]): this {
    for (const goal of ids) {
      const commit = `tip${this.plan.landed.length + 1}`;
      this.put(goal, { step: { kind: "done" } }).set({ tip: commit, landed: [...this.plan.landed, { goal, commit }] });
    }
    return this;
  }

  goal(id = "G1"): Goal {
    return goalOrPlanning(this.plan, id);
  }

  /** Such as "G1 G2<G1 G3<G1,G2". */
  get order(): string {
    return liveGoals(this.plan)
      .map(({ id, after }) => (after.length > 0 ? `${id}<${after}` : id))
      .join(" ");
  }

  get kinds(): string[] {
    return this.entries.map(({ kind }) => kind);
  }

  /** The text of the last entry. */
  get said(): string | undefined {
    return this.entries.at(-1)?.text;
  }
}

export function turnOf(role: Role, more: Partial<Turn> = {}): Turn {
  return {
    role,
    agent: "a",
    session: "s",
    startedAt: 0,
    call: null,
    refusedCalls: 0,
    messages: [],
    stop: null,
    ...more,
  };
}

export function stuck(resume: Step = WORKING, text = "Stuck."): Step {
  return { kind: "needs_you", question: { kind: "stuck", text, resume } };
}
