// Questions that an agent's program answers without a session or a model call: its version, and its login's usage.

import { tmpdir } from "node:os";
import type { UsageWindow } from "../core/capacity/login.ts";
import { onLines } from "../system/lines.ts";
import { type Environment, type Supervised, supervise } from "../system/processes.ts";
import { type Agent, environmentOf } from "./catalog.ts";
import { at, textAt } from "./json.ts";
import { HELLO } from "./json-rpc.ts";
import type { Program, Rpc } from "./presets/preset.ts";
import { within } from "./time-limit.ts";

export interface Inquiry {
  agent: Agent;
  program: Program;
  env: Environment;
  holder: string;
  signal: AbortSignal;
}

export const ANSWER_SECONDS = 15;

/** Starts the program outside any checkout. The caller must end it. */
export function startToAsk({ agent, program, env, holder }: Inquiry, args: string[] = []): Supervised {
  const started = supervise({
    command: program.command,
    args: [...program.args, ...args],
    cwd: tmpdir(),
    env: environmentOf(agent, env),
    holder,
  });
  started.child.stderr.resume();
  return started;
}

export async function askVersion(inquiry: Inquiry): Promise<string | null> {
  const hello = await converse(inquiry, [], ({ request }) => request("initialize", HELLO));
  return textAt(hello, "agentInfo", "version");
}

/** Empty if the vendor has no such query, or gives no answer. */
export async function askUsage(inquiry: Inquiry): Promise<UsageWindow[]> {
  const query = inquiry.agent.preset?.usageQuery;
  return (query && (await converse(inquiry, query.args, query.ask))) ?? [];
}

/** Plain JSON-RPC, since not every program that is asked speaks ACP. An error or an abort counts as no answer. */
export async function converse<T>(
  inquiry: Inquiry,
  args: string[],
  talk: (rpc: Rpc) => Promise<T>,
): Promise<T | undefined> {
  const { signal } = inquiry;
  if (signal.aborted) return undefined;
  const { child, exited, end } = startToAsk(inquiry, args);
  const waiting = new Map<unknown, (result: unknown) => void>();
  onLines(child.stdout, (line) => {
    try {
      const message: unknown = JSON.parse(line);
      if (!at(message, "method")) waiting.get(at(message, "id"))?.(at(message, "result"));
    } catch {} // a banner
  });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request: Rpc["request"] = (method, params) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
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
