import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { type Agent, chooseRoles, listAgents } from "../../src/agents/catalog.ts";
import type { AgentConfig } from "../../src/config/schema.ts";
import { temporaryFolder } from "./support.ts";

function agentsWith(programs: string[], configured: Record<string, AgentConfig> = {}): Agent[] {
  const bin = temporaryFolder();
  for (const name of programs) writeFileSync(join(bin, name), "", { mode: 0o755 });
  return listAgents(configured, temporaryFolder(), { PATH: bin });
}

test("each agent says how it was found", () => {
  const agents = agentsWith(["claude", "codex-acp", "my-agent"], {
    mine: { command: "my-agent" },
    gone: { command: "/missing/agent" },
    inCheckout: { command: "./agent.sh" },
    work: { preset: "claude" },
    gemini: { model: "flash" },
    hermes: {},
  });

  expect(agents.map(({ name, preset, found }) => [name, preset?.name, found])).toEqual([
    ["mine", undefined, "configured"],
    ["gone", undefined, null],
    ["inCheckout", undefined, "configured"],
    ["work", "claude", "configured"],
    ["gemini", "gemini", "configured"],
    ["hermes", "hermes", null],
    ["claude", "claude", "harness"],
    ["codex", "codex", "adapter"],
    ["opencode", "opencode", null],
  ]);
});

test("a single agent takes every role", () => {
  const only = ["codex"];
  expect(chooseRoles(agentsWith(only), {})).toEqual({ planner: only, owner: only, reviewer: only, arbiter: only });
});

test("a configured agent owns, and another vendor reviews, not another login", () => {
  expect(chooseRoles(agentsWith(["claude", "codex", "gemini"], { work: { preset: "claude" } }), {})).toEqual({
    planner: ["work"],
    owner: ["work"],
    reviewer: ["codex"],
    arbiter: ["work"],
  });
});

test("given roles are kept, even one that is off or whose agent is yet to be installed", () => {
  const owner = ["gemini", "codex"];
  expect(chooseRoles(agentsWith([]), { owner, reviewer: [] })).toEqual({
    planner: owner,
    owner,
    reviewer: [],
    arbiter: owner,
  });
});

test.each([
  { roles: {}, configured: {}, words: "No coding agent was found" },
  { roles: {}, configured: { mine: { command: "my-agent" } }, words: "needs the program my-agent" },
  { roles: { owner: ["claude"] }, configured: { claude: { command: "/missing" } }, words: "agents.claude.command" },
  { roles: { owner: ["claude"], reviewer: ["hermes"] }, configured: {}, words: "needs the program hermes" },
  { roles: { owner: ["clod"] }, configured: {}, words: 'The owner is "clod"' },
])("a role that nothing can take is refused: $words", ({ roles, configured, words }) => {
  expect(() => chooseRoles(agentsWith([], configured as Record<string, AgentConfig>), roles)).toThrow(
    expect.objectContaining({ code: "NO_AGENT", message: expect.stringContaining(words) }),
  );
});
