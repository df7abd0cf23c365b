// Hermes, which speaks ACP itself. It is not on npm, and no test here runs the real program.

import { inFolder, type Preset } from "./preset.ts";

export const hermes: Preset = {
  name: "hermes",
  program: "hermes",
  args: ["acp"],
  harness: "hermes",
  ensureGateway: ["gateway", "ensure"],
  package: null,
  env: {},
  modes: [],
  systemPrompt: "ignored",
  tokens: "turn",
  reportsCost: false,
  login: {
    command: "hermes setup",
    folder: { variable: "HERMES_HOME", below: ".hermes" },
    file: "auth.json",
    variables: [],
  },
  files: ({ folder }) => ({
    state: [folder],
    settings: inFolder(folder, "config.yaml"),
    readOnly: inFolder(folder, "SOUL.md", ".env", "skills", "hooks", "hermes-agent"),
  }),
};
