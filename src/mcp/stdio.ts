// What both of our MCP servers do alike.

import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { asFailure } from "../core/errors.ts";

/** Gives the text of the answer. `name` and `args` are as the client sent them. */
type Answer = (name: string, args: unknown, signal: AbortSignal) => Promise<string>;

export function describeTool(name: string, { description, input }: { description: string; input: z.ZodType }): Tool {
  return {
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: "input", target: "draft-7" }) as Tool["inputSchema"],
  };
}

/** The SDK's low-level server, since its other one would refuse an invalid call before `answer` could hear of it. */
export function createServer(version: string, listTools: () => Tool[], answer: Answer): Server {
  const server = new Server({ name: "steadyhand", version }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools() }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    resultOf(() => answer(params.name, params.arguments ?? {}, signal)),
  );
  return server;
}

/** A failure is a result like any other, so that the model reads it and can mend its call. */
async function resultOf(work: () => Promise<string>): Promise<CallToolResult> {
  try {
    return { content: [{ type: "text", text: await work() }] };
  } catch (error) {
    const { code, message } = asFailure(error);
    return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
  }
}

/** Resolves when the client closes the connection. */
export async function serveOnStdio(server: Server): Promise<void> {
  const closed = new Promise((resolve) => process.stdin.once("close", resolve).once("end", resolve));
  await server.connect(new StdioServerTransport());
  await closed;
}
