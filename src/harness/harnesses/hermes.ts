// Hermes. Its SOUL.md is for its identity alone, so it gets no instructions.

import { join, resolve } from "node:path";
import type { Harness } from "./harness.ts";

export const hermes: Harness = {
  name: "hermes",
  skill: (name) => `\`/${name}\``,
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
      contents: ({ server }) => ({
        entries: [{ path, format: "yaml", at: ["mcp_servers", "steadyhand"], value: server }],
      }),
      notes: () => ["Hermes gets no hooks: a goal is proven when it reports, and nothing stops it from ending a turn."],
    };
  },
};
