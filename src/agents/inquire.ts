// Questions that an agent's program answers without a session or a model call: its version, and its login's usage.

import { tmpdir } from "node:os";
import { createInterface } from "node:readline";
import { PROTOCOL_VERSION } from "@agentclientprotocol/sdk";
import type { UsageWindow } from "../core/capacity.ts";
import { type Environment, supervise } from "../system/processes.ts";
import type { Agent } from "./catalog.ts";
import { at, textAt } from "./json.ts";
import type { Preset, Program } from "./presets/preset.ts";
import { within } from "./within.ts";

type Rpc = Parameters<NonNullable<Preset["usageQuery"]>["ask"]>[0];

export interface Inquiry {
  agent: Agent;
  program: Program;
  env: Environment;
  holder: string;
  signal: AbortSignal;
}

const ANSWER_SECONDS = 15;

export async function askVersion(inquiry: Inquiry): Promise<string | null> {
  const hello = await converse(inquiry, [], ({ request }) =>
    request("initialize", { protocolVersion: PROTOCOL_VERSION, clientCapabilities: {} }),
  );
  return textAt(hello, "agentInfo", "version");
}

/** Empty if the vendor has no such query, or gives no answer. */
export async function askUsage(inquiry: Inquiry): Promise<UsageWindow[]> {
  const query = inquiry.agent.preset?.usageQuery;
  return (query && (await converse(inquiry, query.args, query.ask))) ?? [];
}

/** Plain JSON-RPC, since not every program that is asked speaks ACP. An error or an abort counts as no answer. */
export async function converse<T>(
  { agent, program, env, holder, signal }: Inquiry,
  args: string[],
  talk: (rpc: Rpc) => Promise<T>,
): Promise<T | undefined> {
  if (signal.aborted) return undefined;
  const { child, exited, end } = supervise({
    command: program.command,
    args: [...program.args, ...args],
    cwd: tmpdir(),
    env: { ...env, ...agent.preset?.env, ...agent.config.env },
    holder,
  });
  child.stderr.resume();
  const waiting = new Map<unknown, (result: unknown) => void>();
  createInterface({ input: child.stdout }).on("line", (line) => {
    try {
      const message: unknown = JSON.parse(line);
      if (!at(message, "method")) waiting.get(at(message, "id"))?.(at(message, "result"));
    } catch {} // a banner
  });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request: Rpc["request"] = (method, params) =>
    new Promise((resolve) => {
      const id = waiting.set(waiting.size + 1, resolve).size;
      send({ id, method, params });
    });
  signal.addEventListener("abort", end);
  try {
    const answer = talk({ request, notify: (method) => send({ method }) });
    const given = await within(ANSWER_SECONDS, Promise.race([answer, exited.then(() => undefined)]));
    return given ?? undefined;
  } finally {
    signal.removeEventListener("abort", end);
    await end();
  }
}
