// Codex, through its ACP adapter.

import { join } from "node:path";
import { at, textAt } from "../json.ts";
import type { Preset } from "./preset.ts";

const PACKAGE = "@agentclientprotocol/codex-acp";

export const codex: Preset = {
  name: "codex",
  program: "codex-acp",
  args: [],
  harness: "codex",
  package: {
    name: PACKAGE,
    version: "2.13.0",
    locate: (modules) => ({ command: process.execPath, args: [join(modules, PACKAGE, "dist/index.js")] }),
  },
  env: { NO_BROWSER: "1" },
  // Every other mode is a sandbox with no network, not even loopback.
  modes: ["agent-full-access"],
  systemPrompt: "lost_on_reload",
  tokens: "turn",
  login: "codex login",
  meaningOf: ({ data }) => (at(data, "codexErrorInfo") === "usageLimitExceeded" ? "limited" : null),
  // Most failed turns end in "end_turn", with the error as ordinary text. This status is the only sign.
  signalsFailure: (update) => at(update, "_meta", "codex", "threadStatus", "type") === "systemError",
  toolOutput: (update) =>
    textAt(update, "_meta", "terminal_output_delta", "data") ??
    textAt(update, "rawOutput", "result", "content", "0", "text"),
};
