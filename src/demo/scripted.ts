// An ACP agent that follows a script and calls no model. It speaks the real protocol, and calls its tools over real MCP.

import { randomUUID } from "node:crypto";
import { Readable, Writable } from "node:stream";
import * as acp from "@agentclientprotocol/sdk";
import type { Client } from "@modelcontextprotocol/sdk/client/index.js";

export interface ScriptedTurn {
  prompt: string;
  /** Aborts when the turn is cancelled. */
  signal: AbortSignal;
  update(update: acp.SessionUpdate): Promise<void>;
  say(text: string): Promise<void>;
  /** The session's `steadyhand` tool server. */
  tools(): Promise<Client>;
}

/** A script that throws fails its turn. */
export type Script = (turn: ScriptedTurn) => Promise<unknown>;

/** Serves one session on stdin and stdout, until the client leaves. */
export async function serveScript(script: Script): Promise<void> {
  let server: acp.McpServer | undefined;
  let tools: Promise<Client> | undefined;
  let turn = new AbortController();

  const connection = acp
    .agent({ name: "scripted" })
    .onRequest("initialize", () => ({
      protocolVersion: acp.PROTOCOL_VERSION,
      agentCapabilities: { sessionCapabilities: { resume: {} } },
    }))
    .onRequest("session/new", ({ params }) => {
      [server] = params.mcpServers;
      return { sessionId: randomUUID() };
    })
    .onRequest("session/resume", ({ params }) => {
      [server] = params.mcpServers ?? [];
      return {};
    })
    .onNotification("session/cancel", () => turn.abort())
    .onRequest("session/prompt", async ({ params: { sessionId, prompt }, client }) => {
      turn = new AbortController();
      const update: ScriptedTurn["update"] = (update) => client.notify("session/update", { sessionId, update });
      await script({
        prompt: textOf(prompt),
        signal: turn.signal,
        update,
        say: (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
        tools: () => (tools ??= connect(server)),
      });
      return { stopReason: turn.signal.aborted ? "cancelled" : "end_turn" };
    })
    .connect(
      acp.ndJsonStream(Writable.toWeb(process.stdout), Readable.toWeb(process.stdin) as ReadableStream<Uint8Array>),
    );
  await connection.closed;
  await (await tools)?.close();
}

function textOf(prompt: acp.ContentBlock[]): string {
  return prompt.map((block) => (block.type === "text" ? block.text : "")).join("\n");
}

async function connect(server: acp.McpServer | undefined): Promise<Client> {
  if (!server || !("command" in server)) throw new Error("The session was given no stdio MCP server.");
  // Most turns call no tool.
  const { Client } = await import("@modelcontextprotocol/sdk/client/index.js");
  const { StdioClientTransport } = await import("@modelcontextprotocol/sdk/client/stdio.js");
  const client = new Client({ name: "scripted", version: "1" });
  const env = Object.fromEntries(server.env.map(({ name, value }) => [name, value]));
  await client.connect(new StdioClientTransport({ command: server.command, args: server.args, env }));
  return client;
}
