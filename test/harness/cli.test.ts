// The installer's commands and its launcher, through the built program.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, readdirSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { copyPackage, machine, treeOf } from "./machine.ts";

test("--dry-run shows the diff without the user's keys, and changes nothing", async () => {
  const m = machine({ ".claude/settings.json": '{\n  "theme": "dark",\n  "apiKey": "not-for-the-screen"\n}\n' });
  const before = treeOf(m.root);
  const { code, stdout } = await m.cli("install", "claude", "--dry-run");
  expect(code).toBe(0);
  expect(stdout).toContain(`+++ ${m.path(".claude/settings.json")}\n@@ -3`);
  expect(stdout).toContain('+  "apiKey": "[secret]",\n+  "hooks": {');
  expect(stdout).not.toMatch(/dark|not-for-the-screen/);
  expect(treeOf(m.root)).toEqual(before);
});

test("bad input names its cause, and exits with 2", async () => {
  const m = machine({ ".codex/config.toml": "[a" });
  const before = treeOf(m.root);
  for (const [args, code, cause] of [
    [["install", "cursor"], "BAD_USAGE", "claude, codex"],
    [["install", "claude", "codex"], "BAD_HARNESS_FILE", m.path(".codex/config.toml")],
    [["rollback"], "WRONG_STATE", "no earlier install"],
  ]) {
    const result = await m.cli(...args, "--json");
    expect(result.code).toBe(2);
    expect(JSON.parse(result.stdout).error).toMatchObject({ code, message: expect.stringContaining(cause) });
  }
  expect(treeOf(m.root)).toEqual(before);
});

test("an update says what it pruned and kept, and rollback starts the older copy again", async () => {
  const m = machine();
  const older = copyPackage(join(m.root, "older"), { "skills/old/SKILL.md": "Old.", "skills/edited/SKILL.md": "Old." });
  await m.exec(process.execPath, [older, "install", "codex"]);
  const launcher = treeOf(join(m.home, "bin"));
  m.write({ ".agents/skills/edited/SKILL.md": "Mine." });
  const before = m.tree();
  const { stdout } = await m.cli("install", "codex");
  expect(stdout).toContain(`pruned  ${m.path(".agents/skills/old/SKILL.md")}\n`);
  expect(stdout).toContain(`pruned  ${m.path(".agents/skills/old")}/\n`);
  expect(stdout).toContain(`${m.path(".agents/skills/edited/SKILL.md")}: you edited it`);
  expect(stdout).toContain("`/hooks`");
  expect(treeOf(join(m.home, "bin"))).not.toEqual(launcher);
  expect(await m.cli("rollback")).toMatchObject({ code: 0 });
  expect(m.tree()).toEqual(before);
  expect(treeOf(join(m.home, "bin"))).toEqual(launcher);
});

test("the launcher outlives the package and the Node that installed it", async () => {
  const m = machine();
  const [cache, prefix] = [join(m.root, "cache"), join(m.root, "node")];
  const node = join(prefix, "bin/node");
  cpSync(process.execPath, node);
  symlinkSync(join(process.execPath, "../../lib"), join(prefix, "lib")); // some builds keep their libraries there
  expect(await m.exec(node, [copyPackage(cache), "install", "claude"])).toMatchObject({ code: 0 });
  for (const path of [cache, prefix]) rmSync(path, { recursive: true });
  expect(statSync(m.home).mode & 0o777).toBe(0o700);

  const elsewhere = { env: { STEADYHAND_HOME: "" } };
  const { findings } = JSON.parse((await m.exec(m.launcher, ["doctor", "--json"], elsewhere)).stdout);
  const statuses = findings.filter(({ check }) => /node|installs|hooks/.test(check)).map(({ status }) => status);
  expect(statuses).toEqual(["ok", "ok", "ok"]);
  const input = `${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/list" })}\n`;
  expect((await m.exec(m.launcher, ["mcp", "--harness", "claude"], { input })).stdout).toContain('"name":"claim"');
  expect((await m.exec(m.launcher, ["install", "claude"])).stdout).toMatch(/^edited {2}.*bin\/steadyhand\n\n/);
  expect(await m.exec(m.launcher, ["uninstall", "claude"])).toMatchObject({ code: 0, stderr: "" });
  expect(m.tree()).toEqual({});
});

test("with its copy gone, a hook lets the user work and anything else says what to do", async () => {
  const m = machine();
  await m.cli("install", "hermes");
  rmSync(join(m.home, "app"), { recursive: true });
  expect(await m.exec(m.launcher, ["hook", "claude"], { env: { STEADYHAND_HOOK_PROBE: "1" } })).toMatchObject({
    code: 0,
    stdout: "",
  });
  expect(await m.exec(m.launcher, ["mcp"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("install again"),
  });
});

test("a copy that is still running outlives an uninstall, until the next", async () => {
  const m = machine();
  await m.cli("install", "hermes");
  const server = spawn(m.launcher, ["mcp", "--harness", "hermes"], { cwd: m.root, env: m.env });
  onTestFinished(() => void server.kill("SIGKILL"));
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" })}\n`);
  await once(server.stdout, "data");
  expect((await m.cli("uninstall", "hermes")).stdout).toContain("is still running");
  expect(readdirSync(join(m.home, "app"))).toHaveLength(1);
  server.stdin.end();
  await once(server, "close");
  await m.cli("uninstall", "hermes");
  expect(readdirSync(m.home)).not.toContain("app");
});

test("installs at the same time all take effect", async () => {
  const m = machine();
  const names = ["codex", "gemini", "opencode", "codex"];
  const results = await Promise.all(names.map((name) => m.cli("install", name)));
  expect(results.map(({ code, stderr }) => [code, stderr])).toEqual(names.map(() => [0, ""]));
  expect(readdirSync(join(m.home, "app"))).toHaveLength(1);
  expect((await m.cli("install", ...names)).stdout).toContain("Nothing to change.");
  await m.cli("uninstall", ...names);
  expect(m.tree()).toEqual({});
});
