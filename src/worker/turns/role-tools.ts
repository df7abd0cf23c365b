// The MCP server behind a session's relay. It offers that role's tool, and commits each call under the fence.

import type { Readable, Writable } from "node:stream";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { describeTool, serveMcp } from "../../agents/mcp-server.ts";
import { requireRightTreeInCall } from "../../checkouts/wrong-tree.ts";
import { hasCode } from "../../core/errors.ts";
import { requireCorrectable } from "../../core/goal/tips.ts";
import { TOOL_OF } from "../../core/goal/tool-calls.ts";
import { type Call, TOOLS } from "../../core/goal/tool-schemas.ts";
import type { Role } from "../../core/plan/settings.ts";
import { clip } from "../../core/words.ts";
import type { OwnersPlaces } from "../../proof/artifacts/attachments.ts";
import { maskOrRefuseCall } from "../../system/secrets/in-tool-calls.ts";
import { asPrinted } from "../../system/secrets/masking.ts";
import { searchFor } from "../../system/secrets/search.ts";
import type { Uses } from "../context.ts";
import { storeAttachments } from "./attachments.ts";

export type ToolContext = Uses<"store" | "home" | "secrets" | "fence">;

export interface ToolSession {
  plan: string;
  session: string;
  role: Role;
  /** Where its attachments may come from, given the time at which the goal's work began. */
  places(since: number): OwnersPlaces;
}

type Reading = { type: "call"; call: Call } | { type: "miscall"; problem: string };

/** `onRecorded` hears of each call that was taken. */
export async function serveRoleTools(
  { store, home, secrets, fence }: ToolContext,
  { plan, session, role, places }: ToolSession,
  streams: { input: Readable; output: Writable },
  onRecorded: () => void,
): Promise<void> {
  const tool = TOOL_OF[role];
  const read = async (name: string, args: unknown): Promise<Reading> => {
    if (name !== tool) return { type: "miscall", problem: `The ${role}'s only tool is \`${tool}\`.` };
    try {
      const { data, error } = TOOLS[tool].input.safeParse(maskOrRefuseCall(args, searchFor(asPrinted(secrets))));
      if (!data) {
        const problem = `Nothing was recorded. Mend this and call again:\n${clip(z.prettifyError(error), 2000)}`;
        return { type: "miscall", problem };
      }
      const call = { ...data, tool } as Call;
      // A check that names another checkout is a fault that the core cannot see.
      const current = (await store.plans.read(plan)).plan;
      await requireRightTreeInCall(home, current, call);
      if (call.tool !== "report") return { type: "call", call };
      if (call.wrongTips) requireCorrectable(call.wrongTips, await store.tips.list(current.repo.id));
      if (!call.attachments) return { type: "call", call };
      const since = current.goals.find(({ id }) => id === fence.goal)?.startedAt ?? current.createdAt;
      return { type: "call", call: await storeAttachments({ store, secrets }, plan, call, places(since)) };
    } catch (error) {
      if (!hasCode(error, "BAD_CALL")) throw error;
      return { type: "miscall", problem: clip(error.message, 4000) };
    }
  };

  const list = (): Tool[] => [{ ...describeTool(tool, TOOLS[tool]), _meta: { "anthropic/alwaysLoad": true } }];
  await serveMcp(streams, list, async (name, args) => {
    // An invalid call is committed too, since the core counts those.
    await store.plans.commit(plan, { ...(await read(name, args)), fence, session });
    onRecorded();
    return "Recorded. End your turn now.";
  });
}
