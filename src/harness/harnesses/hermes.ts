// Hermes. Its SOUL.md is for its identity alone, so it gets no instructions.

import { join, resolve } from "node:path";
import type { Harness } from "./harness.ts";

export const hermes: Harness = {
  name: "hermes",
  skill: (name) => `\`/${name}\``,
  tool: (name) => `steadyhand's \`${name}\` tool`,
  hasHooks: false,
  layout(home, env) {
    const folder = resolve(env.HERMES_HOME || join(home, ".hermes"));
    const path = join(folder, "config.yaml");
    return {
      folder,
      skills: join(folder, "skills"),
      sharesSkills: false,
      subagents: null,
      files: [path],
      contents: ({ launcher }) => ({
        entries: [
          {
            path,
            format: "yaml",
            at: ["mcp_servers", "steadyhand"],
            value: { command: launcher, args: ["mcp", "--harness", "hermes"] },
          },
        ],
      }),
      notes: () => ["Hermes gets no hooks: a goal is proven when it reports, and nothing stops it from ending a turn."],
    };
  },
};
