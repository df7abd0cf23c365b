// A checkout that is ready can wait long for its agent. Nothing that is done to it meanwhile outlasts the next filling.

import { expect, onTestFinished, test, vi } from "vitest";
import { author, filesIn, project, runner, sh } from "../git/fixtures.ts";
import { untilFilesAreOld } from "./ageing.ts";

const SETUP = "mkdir -p node_modules/a vendor/a dist && printf x | tee node_modules/a/x vendor/a/x > dist/x";
const FILES = { "package-lock.json": "{}", "src/one": "1", "vendor/README": "Ours." };
const MADE = { "node_modules/a/x": "x", "vendor/a/x": "x", "dist/x": "x" };

const HARMS = [
  "printf spoilt > node_modules/a/x",
  "printf spoilt > vendor/a/x",
  "printf spoilt > dist/x",
  "printf 2 > src/one",
  "rm node_modules/a/x",
  "touch node_modules/a/new",
  "rm -rf * .git",
];

test("what was done to it is undone, and none of it counts as the agent's work", async () => {
  const { root, base, placed, changed } = await project(FILES);
  const prepare = async (checkout) => {
    await checkout.fill({ head: base, author });
    await checkout.setUp(SETUP, runner(checkout).run);
  };
  const ready = [];
  for (const harm of HARMS) {
    const checkout = await placed({ purpose: "work" });
    await prepare(checkout);
    ready.push({ harm, checkout });
  }
  await untilFilesAreOld(root);

  for (const { harm, checkout } of ready) {
    await prepare(checkout);
    sh(checkout.path, harm);
    await prepare(checkout);
    expect(filesIn(checkout.path), harm).toEqual({ ...FILES, ...MADE });
    expect(await changed(checkout), harm).toEqual([]);
  }
});

test("an unused install is spared one look at its files, and only for a moment", async () => {
  const { root, base, placed } = await project(FILES);
  const checkout = await placed({ purpose: "work" });
  const { ran, run } = runner(checkout);
  const prepare = async () => {
    await checkout.fill({ head: base, author });
    await checkout.setUp(SETUP, run);
  };
  /** How often setup has run once the harm has been done, and time has passed. */
  const setupsAfter = async (harm, ms) => {
    sh(checkout.path, harm);
    vi.advanceTimersByTime(ms);
    await prepare();
    return ran.length;
  };
  const leaveUnused = async () => {
    await untilFilesAreOld(root);
    await prepare();
    checkout.markUnused();
  };
  await prepare();
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());

  await leaveUnused();
  expect(await setupsAfter("printf spoilt > dist/x", 999)).toBe(1);
  expect(await setupsAfter("", 0)).toBe(2);
  await leaveUnused();
  expect(await setupsAfter("printf spoilt > dist/x", 1000)).toBe(3);
  await leaveUnused();
  expect(await setupsAfter("rm dist/x", 0)).toBe(4);
  expect(filesIn(checkout.path)).toEqual({ ...FILES, ...MADE });
});
