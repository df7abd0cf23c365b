// Gemini CLI.

import { join, resolve } from "node:path";
import { type Harness, hookEntries, instructionsEntry, markdownSubagent, sharedSkills } from "./harness.ts";

const EVENTS = {
  quick: ["SessionStart", "BeforeAgent", "BeforeTool", "AfterTool"],
  stop: "AfterAgent",
  perSecond: 1000,
};

export const gemini: Harness = {
  name: "gemini",
  tool: (name) => `\`mcp_steadyhand_${name}\``,
  hasHooks: true,
  layout(home, env) {
    const parent = resolve(env.GEMINI_CLI_HOME || home);
    const folder = join(parent, ".gemini");
    const [settings, instructions] = [join(folder, "settings.json"), join(folder, "GEMINI.md")];
    return {
      folder,
      skills: sharedSkills(parent),
      sharesSkills: true,
      subagents: { folder: join(folder, "agents"), file: (subagent) => markdownSubagent(subagent) },
      files: [settings, instructions],
      contents: (parts) => ({
        entries: [
          { path: settings, format: "json", at: ["mcpServers", "steadyhand"], value: parts.server },
          ...hookEntries(settings, EVENTS, parts),
          instructionsEntry(instructions, parts),
        ],
      }),
    };
  },
};
