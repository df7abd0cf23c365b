// The MCP server that a session's agent is given. It offers that role's tool, and commits each call under the fence.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { type Call, TOOLS } from "../core/calls.ts";
import { asFailure, Failure } from "../core/errors.ts";
import { ROLES } from "../core/settings.ts";
import type { Store } from "../store/store.ts";
import { maskByFingerprint } from "../system/secrets.ts";

const SessionEnvironment = z.object({
  STEADYHAND_SESSION: z.string(),
  STEADYHAND_PLAN: z.string(),
  STEADYHAND_GOAL: z.string().optional(),
  STEADYHAND_ROLE: z.enum(ROLES),
  STEADYHAND_EPOCH: z.coerce.number().int(),
  STEADYHAND_MASKS: z.string(),
});

/** Resolves when the agent closes the connection. */
export async function serveTools(store: Store, env: unknown, version: string): Promise<void> {
  const parsed = SessionEnvironment.safeParse(env);
  if (!parsed.success)
    throw new Failure("BAD_USAGE", "`steadyhand tools` is started by steadyhand, for an agent that it drives.");
  const session = parsed.data;
  const fence = { goal: session.STEADYHAND_GOAL ?? null, epoch: session.STEADYHAND_EPOCH };
  const mask = (_key: string, value: unknown): unknown =>
    typeof value === "string" ? maskByFingerprint(value, session.STEADYHAND_MASKS) : value;

  const server = new McpServer({ name: "steadyhand", version });
  for (const [tool, { role, description, input }] of Object.entries(TOOLS)) {
    if (role !== session.STEADYHAND_ROLE) continue;
    server.registerTool(tool, { description, inputSchema: input as z.ZodObject }, async (args) => {
      try {
        const call = { ...JSON.parse(JSON.stringify(args), mask), tool } as Call;
        await store.plans.commit(session.STEADYHAND_PLAN, {
          type: "call",
          fence,
          session: session.STEADYHAND_SESSION,
          call,
        });
        return { content: [{ type: "text", text: "Recorded. End your turn now." }] };
      } catch (error) {
        const { code, message } = asFailure(error);
        return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
      }
    });
  }
  const closed = new Promise((resolve) => process.stdin.once("close", resolve).once("end", resolve));
  await server.connect(new StdioServerTransport());
  await closed;
}
