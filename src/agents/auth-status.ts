// What an agent's program says of its own login, unasked, just after it starts. It takes no session and no model call.

import * as acp from "@agentclientprotocol/sdk";
import { environmentOf } from "./catalog.ts";
import { ANSWER_SECONDS, type Inquiry, startToAsk } from "./inquire.ts";
import { at } from "./json.ts";
import { HELLO, wire } from "./json-rpc.ts";
import { within } from "./time-limit.ts";

/** A hint, not proof: a program also says so of kinds of login that it has no name for. */
export async function knowsNoLogin(inquiry: Inquiry): Promise<boolean> {
  const { agent, signal } = inquiry;
  const env = environmentOf(agent, inquiry.env);
  const keys = agent.preset?.login.variables.filter((name) => /_(KEY|TOKEN)$/.test(name));
  if (signal.aborted || !keys || keys.some((name) => env[name])) return false;

  const started = startToAsk(inquiry);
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
      .request("initialize", HELLO)
      .then((hello) => (at(hello, "agentCapabilities", "_meta", "authStatus") ? told : null));
    return (await within(ANSWER_SECONDS, Promise.race([kind, told]))) === "none";
  } finally {
    signal.removeEventListener("abort", tell);
    client.close();
    await started.end();
  }
}
