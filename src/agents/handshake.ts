// Takes a program that has just started to a session that is ready for a prompt: new or resumed, with its model, mode
// and system prompt set.

import type { Environment } from "../system/processes.ts";
import type { Agent } from "./catalog.ts";
import { type Connection, isRefusal } from "./connection.ts";
import { at, textAt } from "./json.ts";
import { HELLO } from "./json-rpc.ts";
import { chooseMode, chooseModel } from "./model-and-mode.ts";

export interface SessionRequest {
  agent: Agent;
  cwd: string;
  systemPrompt: string;
  /** The stdio MCP server that offers the role's tools. */
  tools: { command: string; args: string[]; env: Environment } | null;
  /** The id of a session to carry on with, if the agent still can. */
  resume: string | null;
  /** Someone is there to answer permission requests, so it runs in a mode that asks. */
  attended?: boolean;
}

export interface Handshake {
  id: string;
  resumed: boolean;
  mode: string | null;
  /** The system prompt, if the agent may not have it and so must be told in a prompt. */
  preamble: string;
  canSteer: boolean;
  canClose: boolean;
  takesImages: boolean;
}

/** Has no time limit of its own: it rejects when the connection ends. */
export async function handshake(connection: Connection, request: SessionRequest): Promise<Handshake> {
  const { agent, cwd, systemPrompt, tools, resume } = request;
  const hello = await connection.request("initialize", HELLO);
  const can = (name: string): boolean => Boolean(at(hello, "agentCapabilities", "sessionCapabilities", name));
  const fate = can("systemPrompt") ? (agent.preset?.systemPrompt ?? "kept") : "ignored";

  const env = Object.entries(tools?.env ?? {}).map(([name, value]) => ({ name, value }));
  const params = {
    cwd,
    mcpServers: tools ? [{ name: "steadyhand", command: tools.command, args: tools.args, env }] : [],
    ...(agent.preset?.sessionMeta && { _meta: agent.preset.sessionMeta }),
    ...(fate !== "ignored" &&
      systemPrompt && { systemPrompt: { mode: "append", content: [{ type: "text", text: systemPrompt }] } }),
  };
  const methods = [
    ...(can("resume") ? ["session/resume"] : []),
    ...(at(hello, "agentCapabilities", "loadSession") ? ["session/load"] : []),
  ];
  const reopened = resume === null ? null : await reopen(connection, methods, resume, params);
  const { id, state } = reopened ?? (await create(connection, params));

  // A reload resets both in some agents, and the model decides which modes there are in others.
  await chooseModel(connection, id, state);
  return {
    id,
    resumed: reopened !== null,
    mode: await chooseMode(connection, id, state, request.attended ? ["default"] : (agent.preset?.modes ?? [])),
    preamble: fate === "ignored" || (fate === "lost_on_reload" && reopened) ? systemPrompt : "",
    canSteer: at(hello, "_meta", "steering", "supported") === true,
    canClose: can("close"),
    takesImages: at(hello, "agentCapabilities", "promptCapabilities", "image") === true,
  };
}

interface Opened {
  id: string;
  /** The agent's answer, which lists its models and modes. */
  state: unknown;
}

async function create(connection: Connection, params: object): Promise<Opened> {
  const state = await connection.request("session/new", params);
  const id = textAt(state, "sessionId");
  if (!id) throw new Error("opened a session without an id.");
  return { id, state };
}

async function reopen(connection: Connection, methods: string[], id: string, params: object): Promise<Opened | null> {
  for (const method of methods) {
    try {
      return { id, state: await connection.request(method, { ...params, sessionId: id }) };
    } catch (error) {
      // Agents do not agree on how to say "no such session", so any refusal counts as that.
      if (!isRefusal(error)) throw error;
    }
  }
  return null;
}
