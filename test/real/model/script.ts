// The words in which a test tells the scripted model what to do, the same for every vendor.

export const VENDORS = ["claude", "codex", "opencode", "gemini"] as const;
export type Vendor = (typeof VENDORS)[number];

/** One call that an agent made to its model in the course of a turn. */
export interface ModelRequest {
  vendor: Vendor;
  model: string;
  /** The latest prompt, with whatever the agent put around it. */
  prompt: string;
  /** The results of the tools called since that prompt. */
  results: string[];
  /** The whole request as JSON: system prompt, history and all. */
  body: string;
}

/** `options` are more of the input of the vendor's own shell tool. */
export type Action =
  | { write: string; content: string }
  | { shell: string; options?: object }
  | { tool: string; input: object }
  | { say: string };

export interface HttpError {
  status: number;
  headers?: Record<string, string>;
  body?: object;
}

export type Step = Action | HttpError;

/** The reply is held for as long as the promise is pending. */
export type Script = (request: ModelRequest) => Step | Promise<Step>;

/** A script that takes these steps in each turn, one for each tool result so far, and then ends the turn. */
export function inOrder(...steps: (Step | Promise<Step>)[]): Script {
  return ({ results }) => steps[results.length] ?? { say: "Finished." };
}

/** A reply that never comes. */
export const NEVER: Promise<Step> = new Promise(() => {});

/** Each vendor's way to say that the plan's usage is spent until `resetsAt`, in epoch seconds. */
export function usageLimit(vendor: Vendor, resetsAt: number): HttpError {
  if (vendor === "codex") {
    return { status: 429, body: { error: { type: "usage_limit_reached", plan_type: "plus", resets_at: resetsAt } } };
  }
  if (vendor === "gemini") {
    const violations = [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel" }];
    const details = [{ "@type": "type.googleapis.com/google.rpc.QuotaFailure", violations }];
    return { status: 429, body: { error: { code: 429, status: "RESOURCE_EXHAUSTED", message: "Spent.", details } } };
  }
  const limit = {
    status: "rejected",
    reset: `${resetsAt}`,
    "representative-claim": "five_hour",
    "5h-status": "rejected",
    "5h-utilization": "1.0",
    "5h-reset": `${resetsAt}`,
  };
  return {
    status: 429,
    headers: usageHeaders(limit),
    body: { type: "error", error: { type: "rate_limit_error", message: "Spent." } },
  };
}

/** The headers in which Anthropic tells a subscription's usage. */
export function usageHeaders(figures: Record<string, string | number>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(figures).map(([key, is]) => [`anthropic-ratelimit-unified-${key}`, `${is}`]),
  );
}
