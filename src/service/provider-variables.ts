// Which of a shell's variables choose an agent's provider, or sign in to it. Without them, the service's agents would
// be signed out, or would bill another account than they do in the shell.

import { environmentOf, listAgents } from "../agents/catalog.ts";
import { needsOf } from "../agents/needs.ts";
import type { HomeConfig } from "../config/schema.ts";
import { CREDENTIALS, type Credentials } from "../confine/credentials.ts";
import type { Environment } from "../system/processes.ts";

/** Claude Code's other variables are left out, since it sets some for each of its own sessions. */
const OF_PROVIDERS = [
  /^(ANTHROPIC_\w+|CLAUDE_CODE_(USE_\w+|SKIP_\w+_AUTH|CLIENT_(CERT|KEY\w*))|CLOUD_ML_REGION|VERTEX_(REGION_\w+|LOCATION))$/,
  /^(OPENAI_\w+|AZURE_(OPENAI_\w+|API_KEY|RESOURCE_NAME))$/,
  /^(GOOGLE_(CLOUD_(PROJECT\w*|LOCATION|REGION|QUOTA_PROJECT|ACCESS_TOKEN)|GENAI_\w+|VERTEX_\w+)|GEMINI_(MODEL|API_KEY_AUTH_MECHANISM))$/,
  /^(OPENCODE|OPENROUTER|GOOGLE_GENERATIVE_AI|CEREBRAS|DEEPSEEK|FIREWORKS|GROQ|MISTRAL|MOONSHOT|TOGETHER|XAI|ZHIPU)_API_KEY$/,
];

/** A cloud's variables open much more than a model, so they are taken only for an agent that signs in with them. */
const OF_CLOUDS: [Credentials | undefined, RegExp][] = [
  [CREDENTIALS.aws, /^AWS_/],
  [CREDENTIALS.google, /^(GOOGLE_(APPLICATION_)?CREDENTIALS$|GCLOUD_PROJECT$|CLOUDSDK_)/],
  [CREDENTIALS.azure, /^AZURE_/],
];

/** How an agent's settings name a variable: Codex's `env_key = "NAME"`, OpenCode's `{env:NAME}`, and `${NAME}`. */
const REFERENCE = /(?:\benv_key\s*=\s*["']|\{env:|\$\{)(\w+)/g;
/** The service's manager sets these, and a setting may name them only as part of a path. */
const OF_THE_SESSION = /^(PATH|HOME|USER|LOGNAME|SHELL|PWD|TMPDIR|XDG_RUNTIME_DIR|STEADYHAND_\w+)$/;

export function providerVariables(home: string, env: Environment, config: HomeConfig): string[] {
  const described = listAgents(config.agents, home, env)
    .filter(({ found }) => found)
    .map((agent) => needsOf(agent, environmentOf(agent, env), home).description)
    .join("\n");
  const clouds = OF_CLOUDS.flatMap(([cloud, variables]) => (cloud?.login?.test(described) ? variables : []));
  const named = [...described.matchAll(REFERENCE)].map(([, name]) => name);
  return Object.keys(env).filter(
    (name) =>
      [...OF_PROVIDERS, ...clouds].some((pattern) => pattern.test(name)) ||
      (named.includes(name) && !OF_THE_SESSION.test(name)),
  );
}
