// Claude Code, through its ACP adapter.

import { type UsageWindow, WEEK_MINUTES } from "../../core/capacity/login.ts";
import { amountAt, at, textAt, timeAt } from "../json.ts";
import { type ErrorMeaning, inFolder, nodePackage, type Preset, type Spending, type UsageReport } from "./preset.ts";

const MEANINGS = new Map<unknown, ErrorMeaning>([
  ["rate_limit", "limited"],
  ["billing_error", "limited"],
  ["account_on_hold", "limited"],
  ["authentication_failed", "signed_out"],
  ["oauth_org_not_allowed", "signed_out"],
  ["cloud_credential_error", "signed_out"],
  ["verification_required", "signed_out"],
  ["overloaded", "overloaded"],
  ["server_error", "overloaded"],
]);

/** These make it use a cloud's credentials, and each outranks the keys. */
const CLOUDS = ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY"];
/** In the order in which it prefers them. Each outranks a login. */
const KEYS = ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"];

const fixFor: Preset["fixFor"] = ({ data }, env) => {
  const kind = at(data, "errorKind");
  if (kind === "verification_required") return "Have its organization verified in the Claude Console";
  if (kind === "cloud_credential_error" || CLOUDS.some((name) => /^(1|true|yes|on)$/i.test(env[name] ?? "")))
    return "Check or refresh its credentials for Bedrock, Vertex or Foundry";
  const key = KEYS.find((name) => env[name]);
  return key ? `Put a working key in ${key}, or unset that to use a login` : null;
};

/** Each kind of token: its key for a turn, its key for a session, and its usual price beside that of input. */
const TOKEN_KINDS = [
  { turn: "input_tokens", session: "inputTokens", price: 1 },
  { turn: "output_tokens", session: "outputTokens", price: 5 },
  { turn: "cache_read_input_tokens", session: "cacheReadInputTokens", price: 0.1 },
  { turn: "cache_creation_input_tokens", session: "cacheCreationInputTokens", price: 1.25 },
];

function spendingIn(result: unknown): Spending {
  const models = Object.values(Object(at(result, "modelUsage")));
  let [tokens, ofTurn, ofSession] = [0, 0, 0];
  for (const { turn, session, price } of TOKEN_KINDS) {
    const used = amountAt(result, "usage", turn) ?? 0;
    tokens += used;
    ofTurn += used * price;
    for (const model of models) ofSession += (amountAt(model, session) ?? 0) * price;
  }
  const total = amountAt(result, "total_cost_usd");
  return total && ofSession ? { tokens, cost: { total, own: total * Math.min(1, ofTurn / ofSession) } } : { tokens };
}

/** Windows are keyed `five_hour`, `seven_day`, or one of those and a model's name. */
function windowOf(key: string | null): Pick<UsageWindow, "name" | "minutes"> | null {
  const [, span, model] = /^(five_hour|seven_day)(?:_(\w{1,40}))?$/.exec(key ?? "") ?? [];
  if (!span) return null;
  const [name, minutes] = span === "five_hour" ? ["5-hour", 300] : ["weekly", WEEK_MINUTES];
  return { name: model ? `${name} (${model})` : name, minutes };
}

function usageIn(method: string, params: unknown): UsageReport | null {
  const message = at(params, "message");
  if (method === "_claude/sdkMessage" && at(message, "type") === "result") return spendingIn(message);
  const info =
    method === "_claude/sdkMessage"
      ? at(message, "rate_limit_info")
      : at(params, "update", "_meta", "_claude/rateLimit");
  if (!(info instanceof Object)) return null;
  const main = textAt(info, "rateLimitType");
  const figures = { ...(main && { [main]: info }), ...Object(at(info, "unifiedWindows")) };
  const windows = Object.entries(figures).flatMap(([key, figure]) => {
    const [window, used] = [windowOf(key), amountAt(figure, "utilization")];
    return window && used !== null ? { ...window, used, resetsAt: timeAt(figure, "resetsAt") } : [];
  });
  const limit = { until: timeAt(info, "resetsAt"), window: windowOf(main)?.name ?? null };
  if (at(info, "isUsingOverage") === true) return { windows, refused: { ...limit, overage: true } };
  return { windows, refused: at(info, "status") === "rejected" ? limit : null };
}

/** Claude shortens a longer name for a project's history, in a way that is its own affair. */
const LONGEST_PROJECT_NAME = 200;

const files: Preset["files"] = ({ folder, cwd }) => {
  const project = cwd.replace(/[^a-zA-Z0-9]/g, "-");
  const isKnown = project.length <= LONGEST_PROJECT_NAME;
  const instructions = ["CLAUDE.md", "rules", "skills", "agents", "commands", "hooks", "plugins", "output-styles"];
  return {
    state: [folder, ...(isKnown ? inFolder(folder, `projects/${project}`) : [])],
    settings: inFolder(folder, "settings.json", "settings.local.json"),
    readOnly: inFolder(folder, ".claude.json", ...instructions, ...(isKnown ? ["projects"] : [])),
  };
};

export const claude: Preset = {
  name: "claude",
  program: "claude-agent-acp",
  args: [],
  harness: "claude",
  package: nodePackage("@agentclientprotocol/claude-agent-acp", "0.101.0", "dist/index.js"),
  // A prompt suggestion sends the whole context again after each turn, for a line that nobody reads.
  env: { CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION: "false" },
  // Root may not bypass permissions. The default, "auto", pays for a model call to judge each command.
  modes: ["bypassPermissions", "acceptEdits", "default"],
  systemPrompt: "kept",
  tokens: "turn",
  reportsCost: true,
  login: {
    command: "claude auth login",
    folder: { variable: "CLAUDE_CONFIG_DIR", below: ".claude" },
    file: ".credentials.json",
    variables: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_BASE_URL"],
  },
  files,
  projectFiles: {
    local: ["CLAUDE.local.md", ".claude/settings.local.json"],
    shared: ["CLAUDE.md", ".claude/CLAUDE.md", ".claude/settings.json"],
  },
  // The usual update is dropped when a session's first request is the one refused, and an error has no tokens.
  sessionMeta: { claudeCode: { emitRawSDKMessages: [{ type: "rate_limit_event" }, { type: "result" }] } },
  meaningOf: ({ data }) => MEANINGS.get(at(data, "errorKind")) ?? null,
  fixFor,
  usageIn,
};
