// Questions that an agent's program answers without a model call: its version, its login, its usage and why a turn failed.

import { tmpdir } from "node:os";
import type { UsageWindow } from "../core/capacity/login.ts";
import { onLines } from "../system/lines.ts";
import { type Environment, supervise } from "../system/processes.ts";
import { type Agent, environmentOf } from "./catalog.ts";
import type { AgentConfinement } from "./connection.ts";
import { at, textAt } from "./json.ts";
import { HELLO } from "./json-rpc.ts";
import type { ErrorMeaning, Program, Rpc } from "./presets/preset.ts";
import { within } from "./time-limit.ts";

export interface Inquiry {
  agent: Agent;
  program: Program;
  env: Environment;
  holder: string;
  signal: AbortSignal;
  /** For a question about a session, which is asked where that runs. Any other is asked outside all checkouts. */
  place?: { cwd: string; confinement?: AgentConfinement };
}

const ANSWER_SECONDS = 15;

export async function askVersion(inquiry: Inquiry): Promise<string | null> {
  const hello = await converse(inquiry, [], ({ request }) => request("initialize", HELLO));
  return textAt(hello, "agentInfo", "version");
}

/** Empty if the vendor has no such query, or gives no answer. */
export async function askUsage(inquiry: Inquiry): Promise<UsageWindow[]> {
  const query = inquiry.agent.preset?.usageQuery;
  return (query && (await converse(inquiry, query.args, query.ask))) ?? [];
}

/** Null if the vendor has no such query, or gives no answer. */
export async function askWhyFailed(inquiry: Inquiry, session: string, retried: boolean): Promise<ErrorMeaning | null> {
  const query = inquiry.agent.preset?.failureQuery;
  const asking = query && converse(inquiry, query.args, (rpc) => query.ask(rpc, { session, retried }));
  return (await asking?.catch(() => null)) ?? null;
}

/** A program says so unasked as it starts. It is a hint, not proof: it says the same of logins it has no name for. */
export async function knowsNoLogin(inquiry: Inquiry): Promise<boolean> {
  const { agent } = inquiry;
  const env = environmentOf(agent, inquiry.env);
  const keys = agent.preset?.login.variables.filter((name) => /_(KEY|TOKEN)$/.test(name));
  if (!keys || keys.some((name) => env[name])) return false;

  const status = await converse(inquiry, [], ({ request, nextNotification }) => {
    const told = nextNotification("_auth/status_update");
    const hello = request("initialize", HELLO);
    return Promise.race([
      told,
      hello.then((answer) => (at(answer, "agentCapabilities", "_meta", "authStatus") ? told : null)),
    ]);
  });
  return at(status, "authStatus", "kind") === "none";
}

/** Plain JSON-RPC, since not every program that is asked speaks ACP. An error or an abort counts as no answer. */
export async function converse<T>(
  { agent, program, env, holder, signal, place }: Inquiry,
  args: string[],
  talk: (rpc: Rpc) => Promise<T>,
): Promise<T | undefined> {
  if (signal.aborted) return undefined;
  const launch = {
    command: program.command,
    args: [...program.args, ...args],
    cwd: place?.cwd ?? tmpdir(),
    env: environmentOf(agent, env),
    holder,
  };
  const { child, exited, end } = supervise(place?.confinement?.apply(launch) ?? launch);
  child.stderr.resume();
  const listeners = new Map<unknown, (params: unknown) => void>();
  const waiting = new Map<unknown, (result: unknown) => void>();
  onLines(child.stdout, (line) => {
    try {
      const message: unknown = JSON.parse(line);
      if (!at(message, "method")) waiting.get(at(message, "id"))?.(at(message, "result"));
      else listeners.get(at(message, "method"))?.(at(message, "params"));
    } catch {} // a banner
  });
  const send = (message: object): void => void child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  const request: Rpc["request"] = (method, params) =>
    new Promise((resolve) => {
      const id = waiting.size + 1;
      waiting.set(id, resolve);
      send({ id, method, params });
    });
  const nextNotification: Rpc["nextNotification"] = (method) => new Promise((heard) => listeners.set(method, heard));
  signal.addEventListener("abort", end);
  try {
    const answer = talk({ request, notify: (method) => send({ method }), nextNotification });
    const given = await within(ANSWER_SECONDS, Promise.race([answer, exited.then(() => undefined)]));
    return given ?? undefined;
  } finally {
    signal.removeEventListener("abort", end);
    await end();
  }
}
