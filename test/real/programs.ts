// The real agent programs as entries for config.json: the pinned copies in ./agents, each with a home of its own, a
// dummy key, and only the scripted model to talk to.

import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { PRESETS } from "../../src/agents/presets/index.ts";
import type { AgentConfig } from "../../src/config/schema.ts";
import type { Environment } from "../../src/system/processes.ts";
import type { Vendor } from "./model/script.ts";
import type { ModelServer } from "./model/server.ts";

const MODULES = join(import.meta.dirname, "agents/node_modules");
const KEY = "dummy-key-for-the-scripted-model";

/** Writes what the vendor's program needs into `home`, and gives its variables. */
const SETUPS: Record<Vendor, (url: string, home: string) => Environment> = {
  claude: (url) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    CLAUDE_CODE_MAX_RETRIES: "0",
    DISABLE_AUTOUPDATER: "1",
    DISABLE_ERROR_REPORTING: "1",
    DISABLE_TELEMETRY: "1",
  }),

  codex(url: string, home: string): Environment {
    write(
      join(home, ".codex/config.toml"),
      `model_provider = "scripted"
      chatgpt_base_url = "${url}/backend-api"
      check_for_update_on_startup = false
      web_search = "disabled"
      analytics.enabled = false
      feedback.enabled = false
      features = { plugins = false, apps = false }

      [model_providers.scripted]
      name = "scripted"
      base_url = "${url}/v1"
      wire_api = "responses"
      env_key = "SCRIPTED_API_KEY"
      request_max_retries = 0
      stream_max_retries = 0`,
    );
    return { SCRIPTED_API_KEY: KEY };
  },

  opencode: (url) => ({
    npm_config_fetch_retries: "0", // with a plugin installed, it waits for a package that it cannot get
    OPENCODE_DISABLE_DEFAULT_PLUGINS: "1",
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_CONFIG_CONTENT: JSON.stringify({
      model: "anthropic/claude-sonnet-4-5",
      enabled_providers: ["anthropic"],
      share: "disabled",
      provider: { anthropic: { options: { baseURL: `${url}/v1`, apiKey: KEY } } },
    }),
  }),

  gemini(url: string, home: string): Environment {
    const settings = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false, maxAttempts: 1 },
      model: { name: "gemini-2.5-pro" },
    };
    write(join(home, ".gemini/settings.json"), JSON.stringify(settings));
    return { GEMINI_API_KEY: KEY, GOOGLE_GEMINI_BASE_URL: url };
  },
};

/** Its home is removed when the test ends. Whoever starts it must inherit no variable either. */
export function realAgent(vendor: Vendor, model: ModelServer): AgentConfig {
  const preset = PRESETS[vendor];
  if (!preset.package) throw new Error(`${vendor} has no package.`);
  const { command, args } = preset.package.locate(MODULES);
  const home = mkdtempSync(join(tmpdir(), `steadyhand-${vendor}-`));
  onTestFinished(() => rmSync(home, { recursive: true, force: true, maxRetries: 3 }));
  const env = {
    HOME: home,
    TMPDIR: home,
    // Where there is no network namespace, this is what keeps it from reaching anything else.
    HTTPS_PROXY: model.url,
    HTTP_PROXY: model.url,
    NO_PROXY: "127.0.0.1,localhost",
    ...SETUPS[vendor](`${model.url}/${vendor}`, home),
  };
  return { preset: vendor, command, args: [...args, ...preset.args], env };
}

/** The same with a made-up subscription login, since only a subscription has usage windows. */
export function subscriber(vendor: "claude" | "codex", model: ModelServer): AgentConfig {
  const agent = realAgent(vendor, model);
  const { ANTHROPIC_API_KEY: _, ...env } = agent.env ?? {};
  if (vendor === "claude") return { ...agent, env: { ...env, CLAUDE_CODE_OAUTH_TOKEN: "sk-ant-oat01-dummy" } };
  const claims = {
    email: "test@example.invalid",
    exp: Math.floor(Date.now() / 1000) + 86_400,
    "https://api.openai.com/auth": { chatgpt_plan_type: "plus", chatgpt_account_id: "account" },
  };
  const token = [{ alg: "none" }, claims, "unsigned"]
    .map((part) => Buffer.from(JSON.stringify(part)).toString("base64url"))
    .join(".");
  const tokens = { id_token: token, access_token: token, refresh_token: "dummy", account_id: "account" };
  write(
    join(env.HOME ?? "", ".codex/auth.json"),
    JSON.stringify({ auth_mode: "chatgpt", tokens, last_refresh: new Date().toISOString() }),
  );
  return agent;
}

function write(path: string, content: string): void {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, content);
}
