// Codex.

import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { stringify } from "smol-toml";
import { PRESETS } from "../../agents/presets/index.ts";
import { COMMON_EVENTS, type Harness, hookEntries, instructionsEntry, sharedSkills } from "./harness.ts";

const INSTRUCTIONS_READ = 32 * 1024;

/** Codex gives a server only the variables that are named, and a reviewer that ours starts needs its login's. */
const FORWARDED = [
  "STEADYHAND_SESSION",
  "HTTPS_PROXY",
  "HTTP_PROXY",
  "NO_PROXY",
  ...Object.values(PRESETS).flatMap(({ login }) => [login.folder.variable, ...login.variables]),
];

function sizeOf(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.size ?? 0;
}

export const codex: Harness = {
  name: "codex",
  skill: (name) => `\`$${name}\``,
  hasHooks: true,
  layout(home, env) {
    const folder = resolve(env.CODEX_HOME || join(home, ".codex"));
    const [config, hooks] = [join(folder, "config.toml"), join(folder, "hooks.json")];
    const [usual, override] = [join(folder, "AGENTS.md"), join(folder, "AGENTS.override.md")];
    const instructions = sizeOf(override) > 0 ? override : usual; // it reads only one of them
    return {
      folder,
      skills: sharedSkills(home),
      sharesSkills: true,
      subagents: {
        folder: join(folder, "agents"),
        file: ({ name, description, prompt, model }) => ({
          name: `${name}.toml`,
          text: stringify({
            name,
            description,
            ...(model && { model }),
            sandbox_mode: "read-only",
            developer_instructions: prompt,
          }),
        }),
      },
      files: [config, hooks, usual, override],
      contents: (parts) => ({
        entries: [
          {
            path: config,
            format: "toml",
            at: ["mcp_servers", "steadyhand"],
            value: { ...parts.server, env_vars: FORWARDED },
          },
          ...hookEntries(hooks, COMMON_EVENTS, parts),
          instructionsEntry(instructions, parts),
        ],
      }),
      notes: () => [
        "Codex skips a hook until you trust it, and says nothing: open `/hooks` in Codex and trust steadyhand's.",
        ...(sizeOf(instructions) > INSTRUCTIONS_READ
          ? [`Codex reads 32 KiB of instructions, so it will not reach our lines in ${instructions}.`]
          : []),
      ],
    };
  },
};
