import { getEventListeners } from "node:events";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import type { TryResult } from "../../src/core/proof/runs.ts";
import { type CommandOptions, runCommand } from "../../src/proof/run.ts";
import { createMasker } from "../../src/system/secrets/masking.ts";
import { env, isAlive, newHolder, scratchFolder } from "../system/support.ts";

function run(command: string, options: Partial<CommandOptions> = {}): Promise<TryResult> {
  const defaults = { env, holder: newHolder(), seconds: 60, masker: createMasker([]) };
  const { cwd = scratchFolder() } = options;
  const collect = { root: cwd, results: [] };
  return runCommand({ command, cwd, collect, signal: new AbortController().signal, ...defaults, ...options });
}

test("gives the exit code, and both outputs in the order they were written", async () => {
  expect(await run("echo one; echo two >&2; echo three; exit 3")).toEqual({
    outcome: "exited",
    exitCode: 3,
    ranNoTests: false,
    durationMs: expect.any(Number),
    output: "one\ntwo\nthree\n",
  });
});

test("shows the shell's own complaints", async () => {
  expect(await run("no-such-program")).toMatchObject({ exitCode: 127, output: expect.stringContaining("not found") });
  expect(await run("if then")).toMatchObject({ exitCode: 2, output: expect.stringMatching(/syntax error/i) });
});

test("gives a command no input, and only the environment it was told to", async () => {
  const result = await run('cat; echo "$GIVEN/$HOME"', { env: { ...env, GIVEN: "yes" } });
  expect(result).toMatchObject({ exitCode: 0, output: "yes/\n" });
});

test("reports death by a signal as a shell would", async () => {
  expect(await run("kill -9 $$")).toMatchObject({ outcome: "exited", exitCode: 137 });
});

test("reports a command that cannot start", async () => {
  const cwd = join(scratchFolder(), "gone");
  expect(await run("true", { cwd })).toMatchObject({
    outcome: "error",
    exitCode: null,
    ranNoTests: false,
    output: expect.stringContaining(cwd),
  });
  expect(await run("true\0")).toMatchObject({ outcome: "error", exitCode: null });
});

test("ends a command at its time limit, even one that then exits with 0", async () => {
  const result = await run("trap 'exit 0' TERM; sleep 600 & echo $!; wait", { seconds: 1 });
  expect(result).toMatchObject({ outcome: "timeout", exitCode: null, output: expect.stringMatching(/^\d+\n/) });
  expect(isAlive(Number.parseInt(result.output, 10))).toBe(false);
});

test("ends a background child that holds the output open", async () => {
  const result = await run("sleep 600 & echo $!");
  expect(result).toMatchObject({ outcome: "exited", exitCode: 0, output: expect.stringMatching(/^\d+\n$/) });
  expect(isAlive(Number(result.output))).toBe(false);
});

test("does not wait for a process that cannot be found and holds the output open", async () => {
  const options = "{ detached: true, env: {}, stdio: 'inherit' }";
  const code = `const c = require('child_process').spawn('/bin/sleep', ['600'], ${options}); c.unref(); console.log(c.pid)`;
  const result = await run(`node -e "${code}"`);
  expect(result).toMatchObject({ exitCode: 0, output: expect.stringMatching(/^\d+\n$/) });
  onTestFinished(() => void process.kill(Number(result.output)));
});

test("on abort, ends everything and rejects with the reason", async () => {
  const cwd = scratchFolder();
  const controller = new AbortController();
  const running = run("sleep 600 & echo $! > new; mv new pid; wait", { cwd, seconds: 600, signal: controller.signal });
  const pid = await vi.waitFor(() => Number(readFileSync(join(cwd, "pid"), "utf8")), 30_000);
  controller.abort("paused");
  await expect(running).rejects.toBe("paused");
  expect(isAlive(pid)).toBe(false);
});

test("gives no result if it is aborted while its last output is read", async () => {
  const controller = new AbortController();
  const stream = () => ({ push: (text) => text, end: () => controller.abort("paused") ?? "" });
  await expect(run("true", { masker: { stream }, signal: controller.signal })).rejects.toBe("paused");
});

test("leaves no listener on its signal, and takes no longer than its call", async () => {
  const [{ signal }, begun] = [new AbortController(), performance.now()];
  const { durationMs } = await run("true", { signal });
  expect(durationMs).toBeLessThanOrEqual(Math.ceil(performance.now() - begun));
  expect(getEventListeners(signal, "abort")).toEqual([]);
});

test("starts nothing once aborted", async () => {
  const cwd = scratchFolder();
  await expect(run("touch ran", { cwd, signal: AbortSignal.abort("paused") })).rejects.toBe("paused");
  expect(existsSync(join(cwd, "ran"))).toBe(false);
});

test("masks secrets and strips control codes", async () => {
  const command = String.raw`printf '\033[31mopen-'; printf 'sesame\033[0m\r\nopen'`;
  expect((await run(command, { masker: createMasker(["open-sesame"]) })).output).toBe("[secret]\nopen");
});

test("keeps the start and end of a long output, and says how much was cut", async () => {
  const { output } = await run("echo first; head -c 50000000 /dev/zero | tr '\\0' x; echo last");
  const cut = 50_000_011 - 32 * 1024;
  expect(output).toBe(`first\n${"x".repeat(8186)}\n[… ${cut} characters cut …]\n${"x".repeat(24_571)}last\n`);
});

test("sees a runner's summary in the part that was cut", async () => {
  const result = await run("seq 20000; echo '  0 passing (1ms)'; seq 20000");
  expect(result.output).not.toContain("passing");
  expect(result.ranNoTests).toBe(true);
});

describe.each(["tap", "spec"])("Node's own runner, reporting as %s", (reporter) => {
  const header = 'const { test, describe } = require("node:test");';
  test.each([
    ["no test file", null, true],
    ["an empty file", "// nothing yet\n", true],
    ["a file that declares no test", header, true],
    ["an empty suite", `${header} describe("a", () => {});`, true],
    ["only skipped tests", `${header} test.skip("a", () => {}); test.todo("b");`, true],
    ["a test", `${header} test("a", () => {}); test.skip("b", () => {});`, false],
    ["a test that is named like a file", `${header} test("index.js", () => {});`, false],
    ["a script of plain assertions", 'require("node:assert").ok(true);', false],
  ])("with %s", async (_, code, ranNoTests) => {
    const cwd = scratchFolder();
    if (code !== null) writeFileSync(join(cwd, "a.test.js"), code);
    expect(await run(`node --test --test-reporter=${reporter}`, { cwd })).toMatchObject({ exitCode: 0, ranNoTests });
  });
});
