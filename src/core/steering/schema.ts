// The changes that the user can make to a plan, running or not.

import * as z from "zod";
import { MAX_GOALS } from "../plan/outline.ts";

const text = z.string().trim().min(1);
const goal = text.describe("A goal's id.");
const after = z.array(goal).describe("The goals that must land first.");
const unchanged = z.boolean().optional().describe("It changes no behaviour, so its checks need only hold.");

const outlines = z
  .array(
    z.object({
      title: text,
      objective: z.string().default(""),
      criteria: z.array(z.object({ text, check: text.nullable().default(null) })).default([]),
      after: after.nullable().default(null).describe("Among these goals, where G1 is the first. Null: the one above."),
      unchanged,
    }),
  )
  .max(MAX_GOALS);

export const STEER = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("add"), goals: outlines.min(1), after: after.optional() }),
  z.object({ kind: z.literal("adopt"), suggestion: text }),
  z.object({ kind: z.literal("split"), goal, into: outlines }),
  z.object({ kind: z.literal("reorder"), goals: z.array(goal).min(1), after: after.optional() }),
  z.object({ kind: z.literal("reword"), goal, title: text.optional(), objective: z.string().optional(), unchanged }),
  z.object({
    kind: z.literal("criterion"),
    goal,
    id: text.optional().describe("The criterion to change. Without one, a criterion is added."),
    text: text.optional(),
    check: text.nullable().optional().describe("Null takes the check away, so that the criterion is judged."),
    remove: z.boolean().optional(),
  }),
  z.object({ kind: z.literal("check"), command: text, remove: z.boolean().optional() }),
  z.object({ kind: z.literal("drop"), goal: text.describe("A goal's id, or a suggestion's.") }),
  z.object({ kind: z.literal("retry"), goal, fresh: z.boolean().optional() }),
  z.object({ kind: z.literal("revise"), goal }),
]);

export type Steer = z.infer<typeof STEER>;
export type SteerOf<Kind extends Steer["kind"]> = Extract<Steer, { kind: Kind }>;
