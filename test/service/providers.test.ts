// The service's agents use the provider that they use in the shell.

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serviceWorld } from "./support.ts";

const CHOICES = { GOOGLE_CLOUD_PROJECT: "p", ANTHROPIC_MODEL: "m", OPENROUTER_API_KEY: "k" };
const AWS = { AWS_PROFILE: "work", AWS_REGION: "eu-west-1" };
const VERTEX = { CLAUDE_CODE_USE_VERTEX: "1", CLOUD_ML_REGION: "global", GOOGLE_APPLICATION_CREDENTIALS: "/k.json" };
const OTHERS = { CLAUDE_CODE_ENTRYPOINT: "cli", STRIPE_API_KEY: "s", AZURE_CLIENT_SECRET: "z" };

test.each([
  ["no cloud", {}, {}, {}],
  ["Bedrock, chosen in the shell", { CLAUDE_CODE_USE_BEDROCK: "1" }, {}, AWS],
  ["Bedrock, chosen in settings", {}, { ".claude/settings.json": '{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}' }, AWS],
  ["Vertex", VERTEX, {}, {}],
  ["a key that settings name", { MY_KEY: "k" }, { ".codex/config.toml": 'env_key = "MY_KEY"' }, {}],
])("with %s, it gets the provider's variables and no others", async (_, chosen, settings, cloud) => {
  const config = { agents: { claude: {}, codex: {} } };
  const w = serviceWorld({ config, env: { ...CHOICES, ...AWS, ...OTHERS, ...chosen } });
  for (const [path, text] of Object.entries(settings)) {
    mkdirSync(join(w.env.HOME, path, ".."));
    writeFileSync(join(w.env.HOME, path), text);
  }
  const { json } = await w.install();
  expect(json.variables.sort()).toEqual(Object.keys({ ...CHOICES, ...chosen, ...cloud }).sort());
});
