// When the change signal looks at a store in a file. Its waits are noted and never run out, so only a ring can end one.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { ChangeSignal } from "../../../src/store/change-signal.ts";
import type { Feed } from "../../../src/store/feed.ts";
import { Wakeup } from "../../../src/store/watch.ts";
import { scratchFolder } from "../../system/support.ts";

function pulsing(home: string, listen: Feed["listen"] = () => null) {
  const [changes, stop, { wait }] = [new ChangeSignal(), new AbortController(), Wakeup.prototype];
  const state = { head: 1, beats: 0 };
  let waits = (_: number): void => {};
  Wakeup.prototype.wait = function (ms) {
    waits(ms);
    return wait.call(this, 3_600_000);
  };
  onTestFinished(() => {
    stop.abort();
    Wakeup.prototype.wait = wait;
  });
  changes.listen(() => state.beats++);
  const running = changes.run({ listen, head: async () => state.head } as Feed, home, stop.signal);
  /** How long it means to wait after its next look. */
  const nextPause = () =>
    Promise.race([
      running,
      new Promise<number>((resolve) => {
        waits = resolve;
      }),
    ]);
  return { state, nextPause, stop, running };
}

test("it looks seldom while nothing is written, at once after a write, and then slows down by degrees", async () => {
  const home = scratchFolder();
  const { state, nextPause } = pulsing(home);
  expect([await nextPause(), state.beats]).toEqual([10_000, 1]);
  state.head++;
  const before = performance.now();
  writeFileSync(join(home, "store.db-wal"), "");
  const pause = await nextPause();
  expect(pause).toBeGreaterThanOrEqual(15);
  expect(pause).toBeLessThanOrEqual(Math.max((performance.now() - before) / 4, 15));
  expect(state.beats).toBe(2);

  await sleep(100); // until then, it counts on its next look
  writeFileSync(join(home, "log"), "");
  await nextPause();
  expect(state.beats).toBe(2);
});

test("it looks often at a home that cannot be watched", async () => {
  expect(await pulsing(join(scratchFolder(), "missing")).nextPause()).toBe(60);
});

test("behind a server it needs no home, and listens until it is stopped", async () => {
  const listeners = new Set<() => void>();
  const { state, nextPause, stop, running } = pulsing(join(scratchFolder(), "missing"), (listener) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  });
  expect([await nextPause(), listeners.size]).toEqual([10_000, 1]);
  state.head++;
  for (const listener of listeners) listener();
  expect([await nextPause(), state.beats]).toEqual([10_000, 2]);
  stop.abort();
  await running;
  expect(listeners.size).toBe(0);
});
