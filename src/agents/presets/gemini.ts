// Gemini CLI, which speaks ACP itself.

import { inFolder, meaningOfHttpStatus, nodePackage, type Preset } from "./preset.ts";

const AUTH_REQUIRED = -32000;
const BAD_KEY = /API key (?:not valid|expired)|API_KEY_INVALID/;
/** The 404 for a model, in the words of Gemini's API, of Code Assist and of Vertex. Gemini CLI drops that status. */
const NO_SUCH_MODEL = /^models\/\S+ is not found|^Requested entity was not found|^Publisher Model .*not found/;

const fixFor: Preset["fixFor"] = ({ message }, env) =>
  BAD_KEY.test(message) && env.GEMINI_API_KEY ? "Put a working key in GEMINI_API_KEY" : null;

/** Its error codes are the provider's HTTP statuses, and its messages the provider's or its own: never a model's. */
const meaningOf: Preset["meaningOf"] = ({ code, message }) => {
  // It answers so for any trouble while it refreshes a login, such as a network that is down.
  if (code === AUTH_REQUIRED)
    return /\bAPI key\b|GOOGLE_CLOUD_PROJECT|^Authentication required/i.test(message) ? "signed_out" : "overloaded";
  if (code === 400 && BAD_KEY.test(message)) return "signed_out";
  if (code !== 500) return meaningOfHttpStatus(code);
  // Any error that has no status is given as a 500.
  return NO_SUCH_MODEL.test(message) ? "error" : "maybe_overloaded";
};

export const gemini: Preset = {
  name: "gemini",
  program: "gemini",
  args: ["--acp"],
  harness: "gemini",
  package: nodePackage("@google/gemini-cli", "0.72.0", "bundle/gemini.js"),
  // Each checkout is a folder that it has never seen, and it works unattended only in one that it trusts.
  env: { GEMINI_CLI_TRUST_WORKSPACE: "true", NO_BROWSER: "true" },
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
  projectFiles: { local: [], shared: ["GEMINI.md", ".gemini/settings.json"] },
  needsFilledCheckout: true,
  asksToSignIn: /Please visit the following URL to authorize/,
  meaningOf,
  fixFor,
};
