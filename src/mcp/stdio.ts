// What both of our MCP servers do alike.

import type { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { asFailure } from "../core/errors.ts";

/** A failure is a result like any other, so that the model reads it and can mend its call. */
export async function resultOf(work: () => Promise<string>): Promise<CallToolResult> {
  try {
    return { content: [{ type: "text", text: await work() }] };
  } catch (error) {
    const { code, message } = asFailure(error);
    return { isError: true, content: [{ type: "text", text: `${code}: ${message}` }] };
  }
}

/** Resolves when the client closes the connection. */
export async function serveOnStdio(server: Pick<Server, "connect">): Promise<void> {
  const closed = new Promise((resolve) => process.stdin.once("close", resolve).once("end", resolve));
  await server.connect(new StdioServerTransport());
  await closed;
}
