import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { buildSync } from "esbuild";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { bundling } from "../../scripts/build.mjs";
import { tryLock, withLock } from "../../src/system/lock.ts";
import { processTable, psTable } from "../../src/system/process-table.ts";
import { endStrays, type Supervised, supervise } from "../../src/system/processes.ts";
import { countdown, withTimeLimit } from "../../src/system/time-limits.ts";
import { env, isAlive, newHolder, nextOutput, scratchFolder, start } from "./support.ts";

/** Prints its pid once it is ready, then stays. */
const STAY = "console.log(process.pid); setInterval(() => {}, 1000)";
const STUBBORN = `process.on("SIGTERM", () => {}); ${STAY}`;

/** Node code that starts `code` as a child with these options of `spawn`. `detached` is `setsid`. */
const parentOf = (code: string, options: object = {}): string =>
  `require("child_process").spawn(process.execPath, ["-e", ${JSON.stringify(code)}], ${JSON.stringify({ stdio: "inherit", ...options })})`;

function superviseNode(code: string, holder = newHolder(), cwd = scratchFolder()): Supervised {
  const program = supervise({ command: process.execPath, args: ["-e", code], cwd, env, holder });
  onTestFinished(async () => void (await program.end()));
  return program;
}

const printedPid = async (child: ChildProcessWithoutNullStreams): Promise<number> => Number(await nextOutput(child));

/** Runs `code`, which may import from src/system, in another process. */
function startWithSource(code: string): ChildProcessWithoutNullStreams {
  const root = join(import.meta.dirname, "../..");
  const folder = scratchFolder();
  const outfile = join(folder, "program.mjs");
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"));
  const stdin = { contents: code, resolveDir: join(root, "src/system") };
  buildSync({ stdin, outfile, bundle: true, platform: "node", format: "esm", banner: bundling.banner });
  return start(process.execPath, [outfile], folder);
}

describe("a supervised program", () => {
  test("reports its exit code", async () => {
    expect(await superviseNode("process.exit(3)").exited).toEqual({ code: 3, signal: null });
  });

  test("reports that it could not start, and can still be ended", async () => {
    const program = supervise({ command: "./missing", args: [], cwd: scratchFolder(), env, holder: newHolder() });
    expect(await program.exited).toMatchObject({ error: { code: "ENOENT" } });
    expect(await program.end()).toBe(true);
  });

  test("is asked to stop before it is killed", async () => {
    const program = superviseNode(`process.on("SIGTERM", () => process.exit(7)); ${STAY}`);
    await nextOutput(program.child);
    await program.end();
    expect(await program.exited).toEqual({ code: 7, signal: null });
  });

  test.each([
    ["ignores SIGTERM", parentOf(STUBBORN)],
    ["has a session of its own", parentOf(STAY, { detached: true })],
    ["has an empty environment", parentOf(STAY, { env: {} })],
    ["does all three", parentOf(STUBBORN, { detached: true, env: {} })],
  ])("takes with it a child that %s", async (_, code) => {
    const program = superviseNode(code);
    const child = await printedPid(program.child);
    expect(isAlive(child)).toBe(true);
    expect(await program.end()).toBe(true);
    expect(isAlive(child)).toBe(false);
  });

  test.each([
    ["a session of its own", { detached: true }],
    ["an empty environment", { env: {} }],
  ])("takes with it an orphan with %s", async (_, options) => {
    const program = superviseNode(`${parentOf(STAY, options)}.unref()`);
    const [orphan] = await Promise.all([printedPid(program.child), program.exited]);
    expect(isAlive(orphan)).toBe(true);
    expect(await program.end()).toBe(true);
    expect(isAlive(orphan)).toBe(false);
  });

  test("leaves the holder's other programs running", async () => {
    const holder = newHolder();
    const [ended, kept] = [superviseNode(STAY, holder), superviseNode(STAY, holder)];
    const pids = await Promise.all([printedPid(ended.child), printedPid(kept.child)]);
    await ended.end();
    expect(pids.map(isAlive)).toEqual([false, true]);
  });
});

describe.each([
  ["this system's table", processTable],
  ["the table from ps", psTable(process.platform === "linux" ? "e" : "-E")],
])("%s", (_, table) => {
  test("knows a process's parent and start, until it is gone", async () => {
    const child = start(process.execPath, ["-e", STAY], scratchFolder());
    const pid = await printedPid(child);
    const entry = table.find(pid);
    expect(entry).toMatchObject({ pid, parent: process.pid, started: expect.stringMatching(/\d/) });
    expect(table.list()).toContainEqual(entry);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(table.find(pid)).toBeNull();
  });

  test("tells whether one process has a variable, until it is gone", async () => {
    const child = start(process.execPath, ["-e", STAY, "NAMED=1"], scratchFolder());
    const pid = await printedPid(child);
    expect(["PATH=", "NAMED="].map((prefix) => table.hasVariable(pid, prefix))).toEqual([true, false]);
    child.kill("SIGKILL");
    await once(child, "exit");
    expect(table.hasVariable(pid, "PATH=")).toBe(false);
  });

  test("finds a holder's strays, and no bystander", async () => {
    const holder = newHolder();
    const folder = scratchFolder();
    const children = [
      superviseNode(`${parentOf(STUBBORN, { detached: true })}.unref()`, holder, folder).child,
      superviseNode(parentOf(STAY, { env: {} }), holder, folder).child,
      superviseNode(STAY, `${holder}0`, folder).child,
      start(process.execPath, ["-e", STAY], folder),
      start(process.execPath, ["-e", STAY, `STEADYHAND_MARK_${holder}=1.`], folder),
    ];
    const pids = await Promise.all(children.map(printedPid));
    expect(await endStrays(holder, table)).toBe(true);
    expect(pids.map(isAlive)).toEqual([false, false, true, true, true]);
  });
});

describe("a lock", () => {
  test("has one holder at a time", () => {
    const path = join(scratchFolder(), "locks/one");
    const lock = tryLock(path);
    expect(lock).not.toBeNull();
    expect(tryLock(path)).toBeNull();
    lock?.release();
    const next = tryLock(path);
    expect(next).not.toBeNull();
    next?.release();
  });

  test("is kept while its process is frozen, and released when it is killed", async () => {
    const path = join(scratchFolder(), "lock");
    // The second attempt fails, and closing its connection must not drop the first one's lock.
    const holder = startWithSource(
      `import { tryLock } from "./lock.ts"; for (const _ of [1, 2]) tryLock(${JSON.stringify(path)}); ${STAY}`,
    );
    await nextOutput(holder);
    holder.kill("SIGSTOP");
    expect(tryLock(path)).toBeNull();
    holder.kill("SIGKILL");
    expect(await withLock(path, undefined, async () => "mine")).toBe("mine");
  });

  test("is released when the work fails", async () => {
    const path = join(scratchFolder(), "lock");
    await expect(withLock(path, undefined, () => Promise.reject(new Error("broke")))).rejects.toThrow("broke");
    expect(await withLock(path, undefined, async () => "mine")).toBe("mine");
  });

  test("is no longer waited for after an abort", async () => {
    const path = join(scratchFolder(), "lock");
    const lock = tryLock(path);
    const controller = new AbortController();
    const waiting = withLock(path, controller.signal, async () => "mine");
    controller.abort();
    await expect(waiting).rejects.toMatchObject({ name: "AbortError" });
    lock?.release();
  });
});

describe("a countdown", () => {
  test("expires once, a full time after its last restart, and never once stopped", () => {
    vi.useFakeTimers();
    onTestFinished(() => void vi.useRealTimers());
    const expired: string[] = [];
    const restarted = countdown(10, () => expired.push("restarted"));
    countdown(10, () => expired.push("stopped")).stop();
    vi.advanceTimersByTime(9000);
    restarted.restart();
    vi.advanceTimersByTime(9900);
    expect(expired).toEqual([]);
    vi.advanceTimersByTime(100);
    expect(expired).toEqual(["restarted"]);
    vi.advanceTimersByTime(60_000);
    expect(expired).toEqual(["restarted"]);
  });

  test("does not count the time that its process was frozen", async () => {
    const child = startWithSource(`
      import { countdown } from "./time-limits.ts";
      countdown(2, () => console.log(performance.now() - woken));
      console.log("freezing");
      process.kill(process.pid, "SIGSTOP");
      const woken = performance.now();`);
    await nextOutput(child);
    await sleep(3000); // the freeze itself, longer than the whole countdown
    child.kill("SIGCONT");
    expect(Number(await nextOutput(child))).toBeGreaterThan(900);
  });
});

describe("a time limit", () => {
  test("passes a stop on", async () => {
    const stop = new AbortController();
    const work = withTimeLimit(1000, stop.signal, (signal) => once(signal, "abort").then(() => signal.reason));
    stop.abort("stopped");
    expect(await work).toBe("stopped");
  });

  test("runs out even if garbage is collected meanwhile", async () => {
    const child = startWithSource(`
      import { setFlagsFromString } from "node:v8";
      import { runInNewContext } from "node:vm";
      import { withTimeLimit } from "./time-limits.ts";
      setFlagsFromString("--expose-gc");
      setInterval(runInNewContext("gc"), 10);
      withTimeLimit(0.3, new AbortController().signal, (signal) => {
        globalThis.kept = signal;
        return new Promise((resolve) => signal.addEventListener("abort", () => resolve(console.log(signal.reason.name))));
      });`);
    expect(await nextOutput(child)).toContain("TimeoutError");
  });
});
