// Gemini CLI, which speaks ACP itself.

import { type ErrorMeaning, inFolder, nodePackage, type Preset } from "./preset.ts";

const MEANINGS: Record<number, ErrorMeaning> = {
  401: "signed_out",
  429: "limited",
  500: "overloaded",
  503: "overloaded",
};

export const gemini: Preset = {
  name: "gemini",
  program: "gemini",
  args: ["--acp"],
  harness: "gemini",
  package: nodePackage("@google/gemini-cli", "0.72.0", "bundle/gemini.js"),
  // Each checkout is a folder that it has never seen, and it works unattended only in one that it trusts.
  env: { GEMINI_CLI_TRUST_WORKSPACE: "true" },
  modes: ["yolo", "autoEdit", "default"],
  systemPrompt: "ignored",
  tokens: "turn",
  reportsCost: false,
  login: {
    command: "gemini",
    folder: { variable: "GEMINI_CLI_HOME", below: "" },
    file: ".gemini/oauth_creds.json",
    variables: ["GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL"],
  },
  files: ({ folder }) => ({
    state: inFolder(folder, ".gemini"),
    settings: inFolder(folder, ".gemini/settings.json"),
    readOnly: inFolder(
      `${folder}/.gemini`,
      "GEMINI.md",
      ".env",
      "skills",
      "agents",
      "commands",
      "extensions",
      "policies",
    ),
  }),
  // Its error codes are the provider's HTTP statuses.
  meaningOf: ({ code }) => MEANINGS[code] ?? null,
};
