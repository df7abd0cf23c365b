// Sets up sessions with scripted-agent.mjs, and reads what it received.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { AgentSession, SessionOptions } from "../../src/agents/session.ts";
import type { TurnOptions } from "../../src/agents/turn.ts";
import type { AgentConfig } from "../../src/config/schema.ts";
import { sessionOptions, type Turn, turn } from "./support.ts";

interface Script {
  /** Its answer to `initialize`. */
  hello?: object;
  /** Its answer when a session is opened. */
  state?: object;
  /** Errors, by the method or the mode that gets them. */
  refuse?: Record<string, object>;
  /** Methods that it never answers. */
  ignore?: string[];
  /** It writes this to stderr and exits at once. */
  crash?: string;
}

export function scripted(script: Script = {}, config: AgentConfig = {}): SessionOptions {
  return sessionOptions({
    command: process.execPath,
    args: [join(import.meta.dirname, "scripted-agent.mjs")],
    ...config,
    env: { ...config.env, SCRIPT: JSON.stringify(script) },
  });
}

export function capable(...names: string[]): object {
  const sessionCapabilities = Object.fromEntries(names.map((name) => [name, {}]));
  return { agentCapabilities: { loadSession: names.includes("load"), sessionCapabilities } };
}

export function act(session: AgentSession, steps: object[], changes: Partial<TurnOptions> = {}): Promise<Turn> {
  return turn(session, JSON.stringify(steps), changes);
}

/** The params of each message of one method. */
export function received({ cwd }: SessionOptions, method: string): unknown[] {
  const lines = readFileSync(join(cwd, "received.jsonl"), "utf8").trim().split("\n");
  return lines.map((line) => JSON.parse(line)).flatMap((message) => (message.method === method ? message.params : []));
}
