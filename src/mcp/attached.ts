// The MCP server that the user's own harness starts.

import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { describeTool, serveMcp } from "../agents/mcp-server.ts";
import type { AttachedTool } from "../attached/tools.ts";
import { Failure } from "../core/errors.ts";

/** Resolves when the harness closes the connection. */
export async function serveAttached(tools: Record<string, AttachedTool>): Promise<void> {
  const list = (): Tool[] => Object.entries(tools).map(([name, tool]) => describeTool(name, tool));
  const server = await serveMcp({ input: process.stdin, output: process.stdout }, list, async (name, args, signal) => {
    const tool = Object.hasOwn(tools, name) ? tools[name] : undefined;
    if (!tool) throw new Failure("BAD_CALL", `There is no such tool. Use ${Object.keys(tools).join(", ")}.`);
    const { data, error } = tool.input.safeParse(args);
    if (error) throw new Failure("BAD_CALL", `Mend this and call again:\n${z.prettifyError(error)}`);
    return tool.run(data as never, signal);
  });
  await server.close(); // aborts the calls that are still waiting for a check
}
