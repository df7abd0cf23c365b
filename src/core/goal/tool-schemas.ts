// The tools that agents call. A typed call is the only thing an agent can say that changes state.

import * as z from "zod";
import { MAX_GOALS } from "../plan/outline.ts";
import { MOST } from "../proof/artifact-bounds.ts";
import type { Artifact } from "../proof/state.ts";

/** In characters. */
export const LONGEST_TIP = 1000;

const words = (description: string): z.ZodString => z.string().trim().min(1).max(50_000).describe(description);

const finding = z.object({
  text: words("What is wrong, and what would fix it."),
  path: z.string().max(4096).optional().describe("The file, relative to the repository's root."),
  line: z.number().int().positive().optional(),
});

const command = z.string().trim().min(1).max(10_000);

const goal = z.object({
  title: z.string().trim().min(1).max(200),
  objective: z.string().trim().max(50_000).describe("What to do, in Markdown."),
  criteria: z
    .array(
      z.object({
        text: words("Something that must be true when the goal is done."),
        check: command
          .nullish()
          .describe("A shell command that exits 0 only if so. It runs in a clean checkout: use relative paths."),
      }),
    )
    .min(1)
    .max(100),
});

const earlier = z.union([z.string(), z.number().int()]);

export const TOOLS = {
  propose: {
    role: "planner",
    description: "Propose the plan, then end your turn. A turn without this call proposes nothing.",
    input: z.object({
      title: z.string().trim().min(1).max(200),
      goals: z
        .array(
          goal.extend({
            after: z
              .union([z.array(earlier), earlier])
              .nullish()
              .describe("The goals it needs first, by title or id (G1 is the first). Left out: the one before it."),
            unchanged: z
              .boolean()
              .optional()
              .describe(
                "True if it changes no behaviour, as with refactoring or docs. Its checks need then only hold.",
              ),
          }),
        )
        .min(1)
        .max(MAX_GOALS),
      checks: z.array(command).max(100).optional().describe("Shell commands that must pass for every goal."),
      assumptions: z.array(words("A choice that you made where the brief is silent.")).max(100).optional(),
      leftOut: z
        .array(z.object({ what: words("The item, in the brief's words."), why: words("Why no goal covers it.") }))
        .max(MAX_GOALS)
        .optional()
        .describe("Each thing that the brief asks for and no goal covers. The user is shown these."),
    }),
  },
  report: {
    role: "owner",
    description: "Say where your work on the goal stands, then end your turn. steadyhand runs the checks itself.",
    input: z.object({
      status: z
        .enum(["done", "progress", "blocked"])
        .describe("done: run the checks. progress: give me another turn. blocked: I cannot go on without a decision."),
      summary: words(
        "It replaces your last summary. For the reviewer: what the whole change does. If blocked: exactly what you need, " +
          "in words that the arbiter or the user can answer.",
      ),
      commitMessage: z
        .string()
        .trim()
        .max(10_000)
        .optional()
        .describe(
          "The commit's message, for the goal's whole change and in the repository's style: a subject, a blank line " +
            "and a body. Left out: the one that you gave before.",
        ),
      unshownBecause: z
        .string()
        .trim()
        .max(5000)
        .optional()
        .describe("Only if none of the goal's checks can fail without your change: why not. The reviewer judges it."),
      suggestedGoals: z
        .array(goal.partial({ objective: true, criteria: true }))
        .max(5)
        .optional()
        .describe("Work outside this goal that you found is needed. It waits for the user to add it to the plan."),
      attachments: z
        .array(z.string().min(1).max(4096))
        .max(MOST.files)
        .optional()
        .describe(
          "Files to look at, such as a screenshot, from your checkout or temporary folder. They count as your claim, and replace earlier ones.",
        ),
      tips: z
        .array(z.string().trim().min(1).max(LONGEST_TIP))
        .max(20)
        .optional()
        .describe("Lasting facts about this repository that cost you time, one sentence each. Later agents get them."),
      wrongTips: z
        .array(z.string().trim().min(1).max(100))
        .max(100)
        .optional()
        .describe(
          "The ids of tips that you were given and found wrong. To correct one, also give the right one in `tips`.",
        ),
    }),
  },
  review: {
    role: "reviewer",
    description: "Give your verdict on this commit, then end your turn. A turn without this call gives no verdict.",
    input: z.object({
      verdict: z.enum(["approve", "revise", "blocked"]),
      summary: words("Why."),
      findings: z.array(finding).max(100).optional().describe("What must change. Needed for revise."),
      acceptedChanges: z
        .array(z.string().max(4096))
        .optional()
        .describe("The guarded paths whose change you accept. An approval must name every one."),
      acceptUnshown: z
        .boolean()
        .optional()
        .describe(
          "True if you accept the owner's reason why no check fails without the change. Needed to approve such work.",
        ),
    }),
  },
  rule: {
    role: "arbiter",
    description: "Settle the deadlock, then end your turn. A turn without this call gives no ruling.",
    input: z.object({
      ruling: z.enum(["proceed", "revise", "reset", "escalate"]),
      reason: words(
        "Why. For revise or reset, also what the owner should do. For escalate, the question for the user.",
      ),
    }),
  },
} as const;

export type ToolName = keyof typeof TOOLS;
/** What steadyhand adds to a call, and no agent can give. `attachedFiles` are the `attachments` as they were stored. */
type Added<Name> = Name extends "report" ? { attachedFiles?: Artifact[] } : unknown;
export type Call = {
  [Name in ToolName]: { tool: Name } & z.infer<(typeof TOOLS)[Name]["input"]> & Added<Name>;
}[ToolName];
export type CallOf<Name extends ToolName> = Extract<Call, { tool: Name }>;
export type Finding = z.infer<typeof finding>;
export type Verdict = CallOf<"review">["verdict"];
export type Ruling = CallOf<"rule">["ruling"];
