// What an agent's program says of its own login, unasked, just after it starts. It takes no session and no model call.

import { tmpdir } from "node:os";
import * as acp from "@agentclientprotocol/sdk";
import { supervise } from "../system/processes.ts";
import type { Inquiry } from "./inquire.ts";
import { at } from "./json.ts";
import { wire } from "./wire.ts";
import { within } from "./within.ts";

const ANSWER_SECONDS = 15;

/** A hint, not proof: a program also says so of kinds of login that it has no name for. */
export async function knowsNoLogin({ agent, program, env: inherited, holder, signal }: Inquiry): Promise<boolean> {
  const env = { ...inherited, ...agent.preset?.env, ...agent.config.env };
  const keys = agent.preset?.login.variables.filter((name) => /_(KEY|TOKEN)$/.test(name));
  if (signal.aborted || !keys || keys.some((name) => env[name])) return false;

  const started = supervise({ ...program, cwd: tmpdir(), env, holder });
  started.child.stderr.resume();
  let tell: (kind: unknown) => void = () => {};
  const told = new Promise((resolve) => {
    tell = resolve;
  });
  const client = acp
    .client({ name: "steadyhand" })
    .connect(
      wire(started, (method, params) => method === "_auth/status_update" && tell(at(params, "authStatus", "kind"))),
    );
  signal.addEventListener("abort", tell);
  try {
    const kind = client.agent
      .request("initialize", { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} })
      .then((hello) => (at(hello, "agentCapabilities", "_meta", "authStatus") ? told : null));
    return (await within(ANSWER_SECONDS, Promise.race([kind, told]))) === "none";
  } finally {
    signal.removeEventListener("abort", tell);
    client.close();
    await started.end();
  }
}
