// A stand-in for steadyhand's MCP server, with one tool that echoes its input and a variable.

import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";

const server = new McpServer({ name: "steadyhand", version: "0" });
server.registerTool("report", { description: "Reports.", inputSchema: { summary: z.string() } }, ({ summary }) => ({
  content: [{ type: "text", text: `Recorded ${summary} for ${process.env.STEADYHAND_SESSION}` }],
}));
await server.connect(new StdioServerTransport());
