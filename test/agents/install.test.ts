import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import type { Agent } from "../../src/agents/catalog.ts";
import { type InstallOptions, resolveProgram } from "../../src/agents/install.ts";
import { PRESETS } from "../../src/agents/presets/index.ts";
import type { AgentConfig, PresetName } from "../../src/config/schema.ts";
import { temporaryFolder } from "./support.ts";

const GEMINI = "node_modules/@google/gemini-cli/bundle/gemini.js";
const creating = (path: string): string => `mkdir -p "$(dirname ${path})" && touch ${path}`;

function agent(name: PresetName, config: AgentConfig = {}): Agent {
  return { name, preset: PRESETS[name], config, found: "configured" };
}

/** A home, and a PATH with these shell scripts on it. Each notes its arguments in `calls`. */
function machine(scripts: Record<string, string>): InstallOptions & { bin: string; calls: string; said: string[] } {
  const bin = temporaryFolder();
  const calls = join(bin, "calls");
  for (const [name, script] of Object.entries(scripts)) {
    writeFileSync(join(bin, name), `#!/bin/sh\nPATH=/usr/bin:/bin\necho "$@" >> ${calls}\n${script}`, { mode: 0o755 });
  }
  const said: string[] = [];
  const signal = new AbortController().signal;
  return { home: temporaryFolder(), env: { PATH: bin }, signal, progress: (text) => said.push(text), bin, calls, said };
}

function adapters({ home }: InstallOptions): string[] {
  return readdirSync(join(home, "adapters")).filter((name) => !name.endsWith(".lock"));
}

test("a configured command is used as it is, with the preset's arguments unless it has its own", async () => {
  const resolve = (config: AgentConfig): Promise<unknown> => resolveProgram(agent("gemini", config), machine({}));
  expect(await resolve({ command: "./gemini" })).toEqual({ command: "./gemini", args: ["--acp"] });
  expect(await resolve({ command: "node", args: ["a.js"] })).toEqual({ command: "node", args: ["a.js"] });
});

test("an adapter on PATH is used, and nothing is run or installed", async () => {
  const here = machine({ gemini: "", npm: "" });
  const program = await resolveProgram(agent("gemini", { args: ["--debug"] }), here);
  expect(program).toEqual({ command: join(here.bin, "gemini"), args: ["--acp", "--debug"] });
  expect([existsSync(here.calls), here.said]).toEqual([false, []]);
});

test("the pinned version is installed once, without scripts, however many ask for it", async () => {
  const here = machine({ npm: creating(GEMINI) });
  const resolve = (): Promise<unknown> => resolveProgram(agent("gemini"), here);
  const programs = [...(await Promise.all([resolve(), resolve()])), await resolve()];

  const script = join(here.home, "adapters/gemini-cli-0.72.0", GEMINI);
  expect(programs).toEqual(Array(3).fill({ command: process.execPath, args: [script, "--acp"] }));
  expect(readFileSync(here.calls, "utf8")).toMatch(/^install .*--ignore-scripts.* @google\/gemini-cli@0\.72\.0\n$/);
  expect(here.said[0]).toContain("Installing @google/gemini-cli@0.72.0");
});

test("an install that fails gives npm's words and leaves no half of it", async () => {
  const here = machine({ npm: `${creating(GEMINI)}; echo "No space left" >&2; exit 1` });
  await expect(resolveProgram(agent("gemini"), here)).rejects.toMatchObject({
    code: "AGENT_INSTALL_FAILED",
    message: expect.stringContaining("No space left"),
  });
  expect(adapters(here)).toEqual([]);
});

test("OpenCode's stub is not taken for its program", async () => {
  const here = machine({ npm: creating("node_modules/opencode-ai/bin/opencode.exe") });
  await expect(resolveProgram(agent("opencode"), here)).rejects.toThrow("has no program for");
});

test("an install that is interrupted is no failure, and leaves nothing", async () => {
  const here = machine({ npm: "exec sleep 600" });
  const stop = new AbortController();
  const installing = resolveProgram(agent("gemini"), { ...here, signal: stop.signal });
  await vi.waitUntil(() => existsSync(here.calls), { timeout: 30_000 });
  stop.abort();

  await expect(installing).rejects.toMatchObject({ name: "AbortError" });
  expect(adapters(here)).toEqual([]);
});

test("the versions that are installed are those that the real programs are tested at", () => {
  const tested = JSON.parse(readFileSync(join(import.meta.dirname, "../real/agents/package.json"), "utf8"));
  const pinned = Object.values(PRESETS).flatMap((preset) => preset.package ?? []);
  expect(Object.fromEntries(pinned.map(({ name, version }) => [name, version]))).toEqual(tested.dependencies);
});
