// OpenCode. A global AGENTS.md would hide the user's CLAUDE.md from it, so our lines get a file of their own.

import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { type Harness, INSTRUCTIONS_FILE, markdownSubagent, sharedSkills } from "./harness.ts";

export const opencode: Harness = {
  name: "opencode",
  tool: (name) => `\`steadyhand_${name}\``,
  hasHooks: true,
  layout(home, env) {
    const folder = resolve(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
    const [plain, commented] = [join(folder, "opencode.json"), join(folder, "opencode.jsonc")];
    const path = existsSync(commented) ? commented : plain;
    const [lines, plugin] = [join(folder, INSTRUCTIONS_FILE), join(folder, "plugins", "steadyhand.js")];
    return {
      folder,
      skills: sharedSkills(home),
      sharesSkills: true,
      subagents: {
        folder: join(folder, "agents"),
        file: (subagent) => markdownSubagent(subagent, { mode: "subagent", permission: { edit: "deny" } }),
      },
      files: [plain, commented, lines, plugin],
      contents: ({ server: { command, args }, instructions, asset }) => ({
        entries: [
          { path, format: "json", at: ["mcp", "steadyhand"], value: { type: "local", command: [command, ...args] } },
          { path, format: "json", at: ["instructions"], item: lines, value: lines },
        ],
        files: [
          { path: lines, text: instructions },
          {
            path: plugin,
            text: asset("opencode/plugin.js").replace('"STEADYHAND_LAUNCHER"', () => JSON.stringify(command)),
          },
        ],
      }),
    };
  },
};
