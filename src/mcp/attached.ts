// The MCP server that the user's own harness starts.

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema, type Tool } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import type { AttachedTool } from "../attached/tools.ts";
import { Failure } from "../core/errors.ts";
import { resultOf, serveOnStdio } from "./stdio.ts";

/** Resolves when the harness closes the connection. */
export async function serveAttached(tools: Record<string, AttachedTool>, version: string): Promise<void> {
  // The SDK's own validation would refuse a call without one of our codes.
  const server = new Server({ name: "steadyhand", version }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: Object.entries(tools).map(([name, { description, input }]) => ({
      name,
      description,
      inputSchema: z.toJSONSchema(input, { io: "input", target: "draft-7" }) as Tool["inputSchema"],
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    resultOf(async () => {
      const tool = Object.hasOwn(tools, params.name) ? tools[params.name] : undefined;
      if (!tool) throw new Failure("BAD_CALL", `There is no such tool. Use ${Object.keys(tools).join(", ")}.`);
      const { data, error } = tool.input.safeParse(params.arguments ?? {});
      if (error) throw new Failure("BAD_CALL", `Mend this and call again:\n${z.prettifyError(error)}`);
      return tool.run(data as never, signal);
    }),
  );
  await serveOnStdio(server);
  await server.close();
}
