// What an agent's program says of its own login, unasked, just after it starts. It takes no session and no model call.

import { environmentOf } from "./catalog.ts";
import { converse, type Inquiry } from "./inquire.ts";
import { at } from "./json.ts";
import { HELLO } from "./json-rpc.ts";

/** A hint, not proof: a program also says so of kinds of login that it has no name for. */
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
