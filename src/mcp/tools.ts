// The MCP server that a session's agent is given. It offers that role's tool, and commits each call under the fence.

import { existsSync, readFileSync } from "node:fs";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { requireRightTreeInCall } from "../app/plans/refuse-full-paths.ts";
import type { Context } from "../app/process/context.ts";
import { Failure, hasCode } from "../core/errors.ts";
import { TOOL_OF } from "../core/goal/tool-calls.ts";
import { type Call, TOOLS } from "../core/goal/tool-schemas.ts";
import { ROLES } from "../core/plan/settings.ts";
import { clip } from "../core/words.ts";
import type { Store } from "../store/store.ts";
import { searchByFingerprint } from "../system/secrets/fingerprints.ts";
import { maskOrRefuseCall } from "../system/secrets/in-tool-calls.ts";
import type { Search } from "../system/secrets/search.ts";
import { describeTool, serveOnStdio } from "./stdio.ts";

const SessionEnvironment = z.object({
  STEADYHAND_SESSION: z.string(),
  STEADYHAND_PLAN: z.string(),
  STEADYHAND_GOAL: z.string().optional(),
  STEADYHAND_ROLE: z.enum(ROLES),
  STEADYHAND_EPOCH: z.coerce.number().int(),
  STEADYHAND_FINGERPRINTS: z.string().optional(),
});

type Reading = { type: "call"; call: Call } | { type: "miscall"; problem: string };

/** Resolves when the agent closes the connection. */
export async function serveTools(context: Context, store: Store): Promise<void> {
  const parsed = SessionEnvironment.safeParse(context.env);
  if (!parsed.success)
    throw new Failure("BAD_USAGE", "`steadyhand tools` is started by steadyhand, for an agent that it drives.");
  const session = parsed.data;
  const fence = { goal: session.STEADYHAND_GOAL ?? null, epoch: session.STEADYHAND_EPOCH };

  const tool = TOOL_OF[session.STEADYHAND_ROLE];
  const { input } = TOOLS[tool];
  const read = (name: string, args: unknown, secrets: Search): Reading => {
    if (name !== tool)
      return { type: "miscall", problem: `The ${session.STEADYHAND_ROLE}'s only tool is \`${tool}\`.` };
    try {
      const { data, error } = input.safeParse(maskOrRefuseCall(args, secrets));
      if (data) return { type: "call", call: { ...data, tool } as Call };
      const problem = `Nothing was recorded. Mend this and call again:\n${clip(z.prettifyError(error), 2000)}`;
      return { type: "miscall", problem };
    } catch (error) {
      if (!hasCode(error, "BAD_CALL")) throw error;
      return { type: "miscall", problem: clip(error.message, 4000) };
    }
  };

  const list = (): Tool[] => [{ ...describeTool(tool, TOOLS[tool]), _meta: { "anthropic/alwaysLoad": true } }];
  await serveOnStdio(list, async (name, args) => {
    let command = read(name, args, readSecrets(session.STEADYHAND_FINGERPRINTS));
    try {
      // A check that names another checkout is a fault that the core cannot see.
      if (command.type === "call")
        await requireRightTreeInCall(context, (await store.plans.read(session.STEADYHAND_PLAN)).plan, command.call);
    } catch (error) {
      if (!hasCode(error, "BAD_CALL")) throw error;
      command = { type: "miscall", problem: error.message };
    }
    // An invalid call is committed too, since the core counts those.
    await store.plans.commit(session.STEADYHAND_PLAN, {
      ...command,
      fence,
      session: session.STEADYHAND_SESSION,
    });
    return "Recorded. End your turn now.";
  });
}

/** The file goes with its holder. A call that cannot be masked is not stored. */
function readSecrets(path: string | undefined): Search {
  if (!path || !existsSync(path))
    throw new Failure("LEASE_LOST", "The worker that started this session has ended. End your turn.");
  return searchByFingerprint(JSON.parse(readFileSync(path, "utf8")));
}
