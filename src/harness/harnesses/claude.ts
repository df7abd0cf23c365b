// Claude Code.

import { join, resolve } from "node:path";
import { COMMON_EVENTS, type Harness, hookEntries, instructionsEntry, markdownSubagent } from "./harness.ts";

export const claude: Harness = {
  name: "claude",
  skill: (name) => `\`/${name}\``,
  tool: (name) => `\`mcp__steadyhand__${name}\``,
  hasHooks: true,
  layout(home, env) {
    const folder = resolve(env.CLAUDE_CONFIG_DIR || join(home, ".claude"));
    const state = join(env.CLAUDE_CONFIG_DIR ? folder : home, ".claude.json");
    const [settings, instructions] = [join(folder, "settings.json"), join(folder, "CLAUDE.md")];
    return {
      folder,
      skills: join(folder, "skills"),
      sharesSkills: false,
      subagents: {
        folder: join(folder, "agents"),
        file: (subagent) => markdownSubagent(subagent, { disallowedTools: "Write, Edit, NotebookEdit" }),
      },
      files: [state, settings, instructions],
      contents: (parts) => ({
        entries: [
          { path: state, format: "json", at: ["mcpServers", "steadyhand"], value: { type: "stdio", ...parts.server } },
          ...hookEntries(settings, COMMON_EVENTS, parts),
          instructionsEntry(instructions, parts),
        ],
      }),
    };
  },
};
