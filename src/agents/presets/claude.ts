// Claude Code, through its ACP adapter.

import { join } from "node:path";
import { at } from "../json.ts";
import type { Preset } from "./preset.ts";

const PACKAGE = "@agentclientprotocol/claude-agent-acp";

export const claude: Preset = {
  name: "claude",
  program: "claude-agent-acp",
  args: [],
  harness: "claude",
  package: {
    name: PACKAGE,
    version: "0.101.0",
    locate: (modules) => ({ command: process.execPath, args: [join(modules, PACKAGE, "dist/index.js")] }),
  },
  // A prompt suggestion sends the whole context again after each turn, for a line that nobody reads.
  env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false" },
  // Root may not bypass permissions. The default, "auto", pays for a model call to judge each command.
  modes: ["bypassPermissions", "acceptEdits", "default"],
  systemPrompt: "kept",
  tokens: "turn",
  login: "claude auth login",
  meaningOf: ({ data }) => (at(data, "errorKind") === "rate_limit" ? "limited" : null),
};
