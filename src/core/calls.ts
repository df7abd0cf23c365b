// The tools that agents call. A typed call is the only thing an agent can say that changes state.

import { z } from "zod";

const words = (description: string): z.ZodString => z.string().trim().min(1).max(50_000).describe(description);

const finding = z.object({
  text: words("What is wrong, and what would fix it."),
  path: z.string().max(4096).optional().describe("The file, relative to the repository's root."),
  line: z.number().int().positive().optional(),
});

export const TOOLS = {
  report: {
    role: "owner",
    description: "Say where your work on the goal stands, then end your turn. steadyhand runs the checks itself.",
    input: z.object({
      status: z
        .enum(["done", "progress", "blocked"])
        .describe("done: run the checks. progress: give me another turn. blocked: I cannot go on without a decision."),
      summary: words("What you did or, if blocked, exactly what you need."),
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
    }),
  },
  rule: {
    role: "arbiter",
    description: "Settle the deadlock, then end your turn. A turn without this call gives no ruling.",
    input: z.object({
      ruling: z.enum(["proceed", "revise", "reset", "escalate"]),
      reason: words("Why, and for revise or reset, what the owner should do differently."),
    }),
  },
} as const;

export type ToolName = keyof typeof TOOLS;
export type Call = { [Name in ToolName]: { tool: Name } & z.infer<(typeof TOOLS)[Name]["input"]> }[ToolName];
export type CallOf<Name extends ToolName> = Extract<Call, { tool: Name }>;
export type Finding = z.infer<typeof finding>;
export type Verdict = CallOf<"review">["verdict"];
export type Ruling = CallOf<"rule">["ruling"];
