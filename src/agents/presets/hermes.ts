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
  tokens: "session",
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
  // Behind a gateway, this is all that it says of a provider's failure.
  meaningOf: ({ message, data }) =>
    JSON.stringify([message, data]).includes("admitted_turn_failed") ? "maybe_overloaded" : null,
  projectFiles: { local: [], shared: [".hermes.md", "HERMES.md", "AGENTS.md"] },
};
