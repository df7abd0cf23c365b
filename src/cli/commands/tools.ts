// tools: the MCP server that steadyhand gives each agent that it drives.

import { currentContext } from "../../app/process/context.ts";
import { serveTools } from "../../mcp/tools.ts";
import { withStore } from "../with-store.ts";

export function tools(): Promise<void> {
  // This is how it ends with its session. Only a run that exits keeps its compiled code for the next.
  process.once("SIGTERM", () => process.exit(0));
  const context = currentContext();
  return withStore(context, { create: false }, (store) => serveTools(context, store));
}
