// Tab completion, asked for as the shells ask.

import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, ONE_GOAL, world } from "../support/world.ts";

const TWO_GOALS = "# Parser\n\n## Goal: Read\n\n- It reads.\n\n## Goal: Write\n\n- It writes.\n";

/** A | stands for the end of a word. */
async function offered(w, line: string): Promise<string[] | "files"> {
  const { stdout, code } = await w.cli("complete", "--", ...line.split("|"));
  expect(code).toBe(0);
  const lines = stdout.trimEnd().split("\n");
  return lines.pop() === ":0" ? "files" : lines.map((each) => each.split("\t")[0]);
}

async function withPlans() {
  const w = world();
  for (const input of [TWO_GOALS, ONE_GOAL]) expect((await w.start(["plan", "-"], { input }).result).code).toBe(0);
  return w;
}

test("offers commands, flags, plans, goals, agents, harnesses and files, each in its place", async () => {
  const w = await withPlans();
  const expected = {
    stat: ["status"],
    dri: [],
    "help|mer": ["merge"],
    "steer|re": ["reorder", "reword", "retry"],
    "merge|--p": ["--plan", "--pr"],
    "status|": ["greet", "parser"],
    "status|--json|p": ["parser"],
    "status|greet|": [],
    "say|--plan=g": ["greet"],
    "say|--plan|=": ["greet", "parser"],
    "say|--|--p": [],
    "merge|parser|--through|": ["G1", "G2"],
    "demo|--agent|ge": ["gemini"],
    "revise|": ["G1"],
    "diff|parser|--goal|": ["G1", "G2"],
    "steer|reorder|--plan|=|parser|G2|": ["G1", "G2"],
    "diff|nothing|--goal|": [],
    "install|claude|co": ["codex"],
    "agents|test|c": ["c", "claude", "codex"],
    "completion|z": ["zsh"],
    "run|br": "files",
    "run|-m|": [],
    "export|gr": ["greet"],
    "export|../": "files",
  };
  for (const [line, values] of Object.entries(expected)) expect(await offered(w, line), line).toEqual(values);
});

test("a Tab before the first plan, or with a broken config, offers nothing and makes no store", async () => {
  const w = world();
  writeFileSync(join(w.home, "config.json"), "{ broken");
  expect(await offered(w, "status|")).toEqual([]);
  expect(await offered(w, "demo|--agent|")).toEqual([]);
  expect(readdirSync(w.home)).not.toContain("store.db");
});

test("bash completes a plan's id, and runs nothing of what was typed", async () => {
  const w = await withPlans();
  const script = `
    steadyhand() { node "$CLI" "$@"; }
    eval "$(steadyhand completion bash)"
    COMP_WORDS=(steadyhand say '$(touch ran)' '>' ran --plan pa later) COMP_CWORD=6
    _steadyhand
    echo "\${COMPREPLY[@]}"`;
  expect(
    execFileSync("bash", ["--norc", "-c", script], { cwd: w.repo, env: { ...w.env, CLI }, encoding: "utf8" }),
  ).toBe("parser\n");
  expect(existsSync(join(w.repo, "ran"))).toBe(false);
});

test("zsh and fish get scripts that ask this program, and another shell is refused", async () => {
  const w = world();
  for (const shell of ["zsh", "fish"])
    expect((await w.cli("completion", shell)).stdout).toContain("steadyhand complete --");
  expect(await w.cli("completion", "tcsh")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("bash, zsh, fish"),
  });
});
