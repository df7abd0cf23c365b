// What steadyhand knows of one harness. Everything that differs by harness is in its own file beside this one.

import { join } from "node:path";
import { STOP_HOOK_SECONDS } from "../../attached/stop.ts";
import type { Environment } from "../../system/processes.ts";
import type { WantedEntry } from "../manifest.ts";

export interface Subagent {
  name: string;
  description: string;
  prompt: string;
  model: string | null;
}

type SubagentFile = { name: string; text: string };

/** What each harness's entries and files are made from. */
export interface InstallParts {
  /** How the harness starts our MCP server, and the shell command of its hooks. */
  server: { command: string; args: string[] };
  hook: string;
  instructions: string;
  /** Reads a file below `assets`. */
  asset(path: string): string;
}

export interface Layout {
  folder: string;
  skills: string;
  /** Whether other harnesses read `skills` too. */
  sharesSkills: boolean;
  subagents: { folder: string; file(subagent: Subagent): SubagentFile } | null;
  /** Every other path that an install may make, edit or delete. */
  files: string[];
  contents(parts: InstallParts): { entries: WantedEntry[]; files?: { path: string; text: string }[] };
  /** What the user must know or do after an install. */
  notes?(): string[];
}

export interface Harness {
  name: string;
  /** How its instructions name a skill, and one of our tools, where it has a way of its own. */
  skill?(name: string): string;
  tool?(name: string): string;
  /** Whether it calls `steadyhand hook`, from its settings or through a plugin. */
  hasHooks: boolean;
  layout(home: string, env: Environment): Layout;
}

export interface HookEvents {
  quick: string[];
  stop: string;
  /** How many of its timeouts' units make a second. */
  perSecond: number;
}

export const COMMON_EVENTS: HookEvents = {
  quick: ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"],
  stop: "Stop",
  perSecond: 1,
};

const QUICK_HOOK_SECONDS = 10;

/** For a harness in which our instructions have a file of their own, and no block in the user's. */
export const INSTRUCTIONS_FILE = "steadyhand.md";

export function sharedSkills(home: string): string {
  return join(home, ".agents", "skills");
}

export function hookEntries(path: string, events: HookEvents, { hook: command }: InstallParts): WantedEntry[] {
  return [...events.quick, events.stop].map((event) => {
    const timeout = (event === events.stop ? STOP_HOOK_SECONDS : QUICK_HOOK_SECONDS) * events.perSecond;
    const group = { hooks: [{ type: "command", command, timeout }] };
    return { path, format: "json", at: ["hooks", event], item: command, value: group };
  });
}

export function instructionsEntry(path: string, { instructions }: InstallParts): WantedEntry {
  return { path, format: "markdown", at: [], value: instructions };
}

export function markdownSubagent({ name, description, prompt, model }: Subagent, more: object = {}): SubagentFile {
  const matter = Object.entries({ name, description, ...more, ...(model && { model }) });
  return {
    name: `${name}.md`,
    text: `---\n${matter.map(([key, value]) => `${key}: ${JSON.stringify(value)}\n`).join("")}---\n\n${prompt}`,
  };
}
