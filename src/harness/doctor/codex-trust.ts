// Asks Codex which of our hooks the user has trusted, since it skips the others without a word.

import { listAgents } from "../../agents/catalog.ts";
import { converse } from "../../agents/inquire.ts";
import { findProgram } from "../../agents/install.ts";
import { at, listAt, textAt } from "../../agents/json.ts";
import { findCommand } from "../../agents/locate.ts";
import type { Context } from "../../app/process/context.ts";
import { environmentForOthers } from "../../app/process/host.ts";
import { loadHomeConfig } from "../../config/load.ts";
import { VERSION } from "../../system/self.ts";

/** How many of the hooks that run `command`. Null if Codex gives no answer. */
export async function trustedByCodex(context: Context, command: string): Promise<number | null> {
  const { home, cwd } = context;
  const env = environmentForOthers(context);
  const agent = listAgents(loadHomeConfig(home).agents, home, env).find(({ preset }) => preset?.name === "codex");
  const [own, adapter] = [findCommand("codex", env), agent && findProgram(agent, home, env)];
  const program = own ? { command: own, args: [] } : adapter && { ...adapter, args: [...adapter.args, "cli"] };
  if (!agent || !program) return null;
  const { signal } = new AbortController();
  // Without the agent's own variables, which may point to another login's home.
  const inquiry = { agent: { ...agent, config: {} }, program, env, holder: `doctor${process.pid}`, signal };
  const listed = await converse(inquiry, ["app-server"], async ({ request, notify }) => {
    await request("initialize", {
      clientInfo: { name: "steadyhand", version: VERSION },
      capabilities: { experimentalApi: true },
    });
    notify("initialized");
    return request("hooks/list", { cwds: [cwd] });
  });
  if (!listed) return null;
  return listAt(listed, "data")
    .flatMap((place) => listAt(place, "hooks"))
    .filter((hook) => textAt(hook, "command")?.includes(command) && at(hook, "enabled") !== false)
    .filter((hook) => /^(trusted|managed)$/.test(textAt(hook, "trustStatus") ?? "")).length;
}
