// What both of our MCP servers do alike.

import type { Readable, Writable } from "node:stream";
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
import { VERSION } from "../system/self.ts";

/** Gives the text of the answer. `name` and `args` are as the client sent them. */
type Answer = (name: string, args: unknown, signal: AbortSignal) => Promise<string>;

export function describeTool(name: string, { description, input }: { description: string; input: z.ZodType }): Tool {
  return {
    name,
    description,
    inputSchema: z.toJSONSchema(input, { io: "input", target: "draft-7" }) as Tool["inputSchema"],
  };
}

/**
 * Resolves when the client has closed `input`. It uses the SDK's low-level server, since the other one would refuse
 * an invalid call before `answer` could hear of it.
 */
export async function serveMcp(
  { input, output }: { input: Readable; output: Writable },
  listTools: () => Tool[],
  answer: Answer,
): Promise<Server> {
  const server = new Server({ name: "steadyhand", version: VERSION }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools() }));
  server.setRequestHandler(CallToolRequestSchema, ({ params }, { signal }) =>
    resultOf(() => answer(params.name, params.arguments ?? {}, signal)),
  );
  const closed = new Promise((resolve) => input.once("close", resolve).once("end", resolve));
  await server.connect(new StdioServerTransport(input, output));
  await closed;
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
