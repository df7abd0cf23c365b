// The MCP server that the user's own harness starts.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { AttachedTool } from "../attached/tools.ts";
import { asFailure } from "../core/errors.ts";

/** Resolves when the harness closes the connection. */
export async function serveAttached(tools: Record<string, AttachedTool>, version: string): Promise<void> {
  const server = new McpServer({ name: "steadyhand", version });
  for (const [name, { description, input, run }] of Object.entries(tools)) {
    server.registerTool(name, { description, inputSchema: input }, async (args, { signal }) => {
      try {
        return { content: [{ type: "text", text: await run(args as never, signal) }] };
      } catch (error) {
        const { code, message } = asFailure(error);
        return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
      }
    });
  }
  const closed = new Promise((resolve) => process.stdin.once("close", resolve).once("end", resolve));
  await server.connect(new StdioServerTransport());
  await closed;
  await server.close();
}
