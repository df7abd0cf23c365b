import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { until, world } from "../support/world.ts";
import { writeFiles } from "./support.ts";

const clean = async (w, ...args) => (await w.cli("clean", "--json", ...args)).json;
const work = ({ checkouts }) => checkouts.find(({ path }) => basename(path).startsWith("work"));

test("a finished plan's checkouts go, but not in a dry run, and not one with changes of the user's", async () => {
  const w = world({ owner: (t) => t.write("hello.txt", "x".repeat(200_000)) });
  expect((await w.cli("clean")).stdout).toBe("There are no checkouts.\n");
  await w.run();

  const dry = await clean(w, "--dry-run");
  expect(dry).toMatchObject({ dryRun: true, keptBytes: 0 });
  expect(work(dry).bytes).toBeGreaterThan(200_000);
  expect(dry.freedBytes).toBe(dry.checkouts.reduce((sum, { bytes }) => sum + bytes, 0));
  expect((await w.cli("clean", "--dry-run")).stdout).toMatch(/2\d\d\.\d kB {2}\S+work-1 +would be removed/);
  expect(dry.checkouts.every(({ path }) => existsSync(path))).toBe(true);

  const { path } = work(dry);
  writeFileSync(join(path, "mine.txt"), "An idea.\n");
  const first = await clean(w);
  expect(first.checkouts.filter(({ kept }) => kept)).toMatchObject([{ path, kept: "only_copy" }]);
  expect(first.checkouts.filter(({ path }) => existsSync(path))).toMatchObject([{ path }]);

  rmSync(join(path, "mine.txt"));
  expect((await clean(w, "greet")).checkouts).toMatchObject([{ path, kept: null }]);
  expect(existsSync(path)).toBe(false);
  expect((await w.cli("verify")).code).toBe(0);
  expect((await w.cli("diff")).stdout).toContain("b/hello.txt");
});

test("a checkout stays while it is in use, while its plan is unfinished, and while its files are in no snapshot", async () => {
  const w = world({
    owner: async (t) => {
      t.write("half.txt", "Half.\n");
      await t.gate("work");
    },
  });
  const run = w.startRun();
  await w.reached("work");
  const running = await clean(w);
  expect(work(running).kept).toBe("in_use");
  expect(running.freedBytes).toBe(0);

  run.child.kill("SIGKILL");
  await until(async () => (await w.status()).status === "stopped");
  expect(work(await clean(w)).kept).toBe("unfinished");

  await w.cli("cancel");
  const cancelled = work(await clean(w));
  expect(cancelled.kept).toBe("only_copy");
  expect(readFileSync(join(cancelled.path, "half.txt"), "utf8")).toBe("Half.\n");
});

test("folders of a plan that the store does not know are left alone", async () => {
  const w = world();
  writeFiles(w.home, { "checkouts/lost/work-1/file.txt": "12345", "checkouts/notes.txt": "" });
  expect((await clean(w)).checkouts).toMatchObject([{ plan: "lost", bytes: 5, kept: "unknown_plan" }]);
  expect(existsSync(join(w.home, "checkouts/lost/work-1/file.txt"))).toBe(true);
  expect((await clean(w, "../lost")).error.code).toBe("NO_PLAN");
});
