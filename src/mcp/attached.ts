// The MCP server that the user's own harness starts.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { AttachedTool } from "../attached/tools.ts";
import { resultOf, serveOnStdio } from "./stdio.ts";

/** Resolves when the harness closes the connection. */
export async function serveAttached(tools: Record<string, AttachedTool>, version: string): Promise<void> {
  const server = new McpServer({ name: "steadyhand", version });
  for (const [name, { description, input, run }] of Object.entries(tools)) {
    server.registerTool(name, { description, inputSchema: input }, (args, { signal }) =>
      resultOf(() => run(args as never, signal)),
    );
  }
  await serveOnStdio(server);
  await server.close();
}
