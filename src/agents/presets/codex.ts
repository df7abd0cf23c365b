// Codex, through its ACP adapter.

import { windowName } from "../../core/capacity/login.ts";
import { amountAt, at, textAt, timeAt } from "../json.ts";
import { type ErrorMeaning, inFolder, nodePackage, type Preset } from "./preset.ts";

const MEANINGS = new Map<unknown, ErrorMeaning>([
  ["usageLimitExceeded", "limited"],
  ["unauthorized", "signed_out"],
  ["serverOverloaded", "overloaded"],
]);

/** Codex says nothing of its windows over ACP. Its own server does, for a ChatGPT login. */
const usageQuery: Preset["usageQuery"] = {
  args: ["cli", "app-server"],
  async ask({ request, notify }) {
    await request("initialize", { clientInfo: { name: "steadyhand", version: "1" } });
    notify("initialized");
    const limits = at(await request("account/rateLimits/read"), "rateLimits");
    // Either one can be the weekly window, so each is named by its length.
    return [at(limits, "primary"), at(limits, "secondary")].flatMap((window) => {
      const [minutes, percent] = [amountAt(window, "windowDurationMins"), amountAt(window, "usedPercent")];
      if (!minutes || percent === null) return [];
      return { name: windowName(minutes), minutes, used: percent / 100, resetsAt: timeAt(window, "resetsAt") };
    });
  },
};

export const codex: Preset = {
  name: "codex",
  program: "codex-acp",
  args: [],
  harness: "codex",
  package: nodePackage("@agentclientprotocol/codex-acp", "2.13.0", "dist/index.js"),
  // Otherwise it drops our tool server in favour of the one of the same name that `steadyhand install` adds.
  env: { NO_BROWSER: "1", DISABLE_MCP_CONFIG_FILTERING: "true" },
  // Every other mode is a sandbox with no network, not even loopback.
  modes: ["agent-full-access"],
  systemPrompt: "lost_on_reload",
  tokens: "turn",
  reportsCost: false,
  login: {
    command: "codex login",
    folder: { variable: "CODEX_HOME", below: ".codex" },
    file: "auth.json",
    variables: ["CODEX_API_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"],
  },
  files: ({ folder }) => ({
    state: [folder],
    settings: inFolder(folder, "config.toml"),
    readOnly: inFolder(folder, "AGENTS.md", "AGENTS.override.md", "hooks.json", "rules", "skills", "agents", "prompts"),
  }),
  meaningOf: ({ data }) => MEANINGS.get(at(data, "codexErrorInfo")) ?? null,
  usageQuery,
  // What it gives as the size of its context is the tokens of its last request.
  usageIn(_, params) {
    const tokens = at(params, "update", "sessionUpdate") === "usage_update" ? amountAt(params, "update", "used") : null;
    return tokens === null ? null : { tokens };
  },
  // Most failed turns end in "end_turn", with the error as ordinary text. This status is the only sign.
  signalsFailure: (update) => at(update, "_meta", "codex", "threadStatus", "type") === "systemError",
  toolOutput: (update) =>
    textAt(update, "_meta", "terminal_output_delta", "data") ??
    textAt(update, "rawOutput", "result", "content", "0", "text"),
};
