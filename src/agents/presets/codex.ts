// Codex, through its ACP adapter.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { quote } from "shell-quote";
import { windowName } from "../../core/capacity/login.ts";
import { amountAt, at, textAt, timeAt } from "../json.ts";
import { type ErrorMeaning, inFolder, meaningOfHttpStatus, nodePackage, type Preset, type Rpc } from "./preset.ts";

/**
 * The adapter takes a key from its environment only when told to, and Codex would then save it as the user's login. So
 * Codex is started through a script that has it keep the key in memory.
 */
const keyLogin: Preset["keyLogin"] = (env, { command, args }, folder) => {
  if (!env.CODEX_API_KEY?.trim() && !env.OPENAI_API_KEY?.trim()) return null;
  const script = join(folder, "codex");
  const codex = env.CODEX_PATH ? [env.CODEX_PATH] : [command, ...args, "cli"];
  const inMemory = quote([...codex, "-c", 'cli_auth_credentials_store="ephemeral"']);
  mkdirSync(folder, { recursive: true });
  writeFileSync(script, `#!/bin/sh\nunset CODEX_PATH\nexec ${inMemory} "$@"\n`, { mode: 0o700 });
  return { CODEX_PATH: script, DEFAULT_AUTH_REQUEST: JSON.stringify({ methodId: "api-key" }) };
};

const OWN_SERVER = ["cli", "app-server"];

async function greet({ request, notify }: Rpc): Promise<void> {
  await request("initialize", { clientInfo: { name: "steadyhand", version: "1" } });
  notify("initialized");
}

/** Codex says nothing of its windows over ACP. Its own server does, for a ChatGPT login. */
const usageQuery: Preset["usageQuery"] = {
  args: OWN_SERVER,
  async ask(rpc) {
    await greet(rpc);
    const limits = at(await rpc.request("account/rateLimits/read"), "rateLimits");
    // Either one can be the weekly window, so each is named by its length.
    return [at(limits, "primary"), at(limits, "secondary")].flatMap((window) => {
      const [minutes, percent] = [amountAt(window, "windowDurationMins"), amountAt(window, "usedPercent")];
      if (!minutes || percent === null) return [];
      return { name: windowName(minutes), minutes, used: percent / 100, resetsAt: timeAt(window, "resetsAt") };
    });
  },
};

const MEANINGS = new Map<unknown, ErrorMeaning>([
  ["usageLimitExceeded", "limited"],
  ["rateLimitExceeded", "limited"],
  ["unauthorized", "signed_out"],
  ["serverOverloaded", "overloaded"],
  ["internalServerError", "overloaded"],
  ["flexUnavailable", "overloaded"],
]);

/** `info` is a name, or an object with one key: `{ httpConnectionFailed: { httpStatusCode } }`, say. */
function meaningOfErrorInfo(info: unknown, retried: boolean): ErrorMeaning {
  if (info instanceof Object) {
    const status = amountAt(Object.values(info)[0], "httpStatusCode") ?? 0;
    return status < 400 ? "overloaded" : (meaningOfHttpStatus(status) ?? "error");
  }
  // A stream that was cut is "other", and so is a request that was refused. Codex tries only the first again.
  return MEANINGS.get(info) ?? (info === "other" && retried ? "overloaded" : "error");
}

/**
 * Its own server has the error's code. The adapter's `sessionFailure` would not do: it gives an unknown model and an
 * overload the same category.
 */
const failureQuery: Preset["failureQuery"] = {
  args: OWN_SERVER,
  async ask(rpc, { session, retried }) {
    await greet(rpc);
    const turns = await rpc.request("thread/turns/list", { threadId: session, limit: 1, itemsView: "notLoaded" });
    const info = at(turns, "data", "0", "error", "codexErrorInfo");
    return info ? meaningOfErrorInfo(info, retried) : null;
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
  projectFiles: { local: ["AGENTS.override.md"], shared: ["AGENTS.md", ".codex/config.toml"] },
  keyLogin,
  // Of all its provider's errors, the adapter raises only a usage limit and a 401.
  meaningOf: ({ data }) => MEANINGS.get(at(data, "codexErrorInfo")) ?? null,
  usageQuery,
  failureQuery,
  // What it gives as the size of its context is the tokens of its last request.
  usageIn(_, params) {
    const tokens = at(params, "update", "sessionUpdate") === "usage_update" ? amountAt(params, "update", "used") : null;
    return tokens === null ? null : { tokens };
  },
  // Most failed turns end in "end_turn", with the error as ordinary text. This status is the only sign.
  signalsFailure: (update) => at(update, "_meta", "codex", "threadStatus", "type") === "systemError",
  signalsRetry: (update) => at(update, "_meta", "codex", "error", "willRetry") === true,
  toolOutput: (update) =>
    textAt(update, "_meta", "terminal_output_delta", "data") ??
    textAt(update, "rawOutput", "result", "content", "0", "text"),
};
