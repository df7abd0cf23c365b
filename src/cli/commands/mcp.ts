// mcp: the tools for the user's own harness.

import { currentContext } from "../../app/process/context.ts";
import { attachedTools } from "../../attached/tools.ts";
import { serveAttached } from "../../mcp/attached.ts";
import { withStore } from "../with-store.ts";

export function mcp({ harness }: { harness?: string }): Promise<void> {
  const context = currentContext();
  // An agent that steadyhand drives loads the user's servers too, and has its own role's tool and no other.
  if (context.env.STEADYHAND_SESSION) return serveAttached({});
  return withStore(context, { create: true }, (store) => serveAttached(attachedTools(context, store, harness)));
}
