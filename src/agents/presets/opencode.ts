// OpenCode, which speaks ACP itself.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { inFolder, type Preset, type Program } from "./preset.ts";

/** Without its install script the package's own `bin` is a stub. The binary is in a package for each platform. */
function locate(modules: string): Program {
  const binary = (variant: string): string =>
    join(modules, `opencode-${process.platform}-${process.arch}${variant}`, "bin/opencode");
  // A baseline build runs on any processor. The musl builds come last, since npm may install them beside glibc's.
  const variants = existsSync("/etc/alpine-release")
    ? ["-baseline-musl", "-musl"]
    : ["-baseline", "", "-baseline-musl", "-musl"];
  return { command: variants.map(binary).find(existsSync) ?? binary(""), args: [] };
}

export const opencode: Preset = {
  name: "opencode",
  program: "opencode",
  args: ["acp"],
  harness: "opencode",
  package: { name: "opencode-ai", version: "1.19.5", locate },
  env: { OPENCODE_DISABLE_AUTOUPDATE: "1" },
  modes: ["build"],
  systemPrompt: "ignored",
  tokens: "last_request",
  reportsCost: true,
  login: {
    command: "opencode auth login",
    folder: { variable: "XDG_DATA_HOME", below: ".local/share" },
    file: "opencode/auth.json",
    variables: ["OPENCODE_CONFIG_CONTENT", "OPENCODE_CONFIG"],
  },
  files: ({ folder, home, env }) => ({
    state: [join(folder, "opencode"), join(env.XDG_STATE_HOME || join(home, ".local/state"), "opencode")],
    settings: inFolder(
      join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode"),
      "opencode.json",
      "opencode.jsonc",
    ),
    readOnly: [],
  }),
};
