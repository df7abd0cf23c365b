// A merge that is killed, or meets a full disk, at each step that changes the user's checkout.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { checkoutOf, everyKindOfChange, mergedByGit } from "../support/merging.ts";
import { install } from "../support/returning.ts";
import { until } from "../support/world.ts";

const node = ["--import", new URL("merge-preload.mjs", import.meta.url).href];

/** Stops a merge at each step in turn, each time from the same checkout. Yields the step and how the merge ended. */
async function* stopAtEachStep(w, more = {}) {
  const saved = join(w.root, "saved");
  execFileSync("cp", ["-a", w.repo, saved]);
  for (let number = 1; ; number++) {
    rmSync(join(w.control, "step"), { force: true });
    const result = await w.start(["merge", "--json"], { node, env: { CRASH_STEP: String(number), ...more } }).result;
    const [step] = w.lines("step");
    if (!step) return expect(number).toBeGreaterThan(15);
    yield { step: step.replace(`${w.repo}/`, ""), result };
    rmSync(w.repo, { recursive: true });
    execFileSync("cp", ["-a", saved, w.repo]);
  }
}

/** Kills a merge just before the step of that name. */
async function killBefore(w, name) {
  for await (const { step } of stopAtEachStep(w)) if (step === name) return;
  throw new Error(`No step is named ${name}.`);
}

test("after a kill at any step, the next merge gives what git's own would have", async () => {
  const w = await everyKindOfChange();
  const merged = mergedByGit(w);
  for await (const { step, result } of stopAtEachStep(w)) {
    expect(result.signal, step).toBe("SIGKILL");
    expect(await w.cli("merge"), step).toMatchObject({ code: 0 });
    expect(checkoutOf(w), step).toEqual(merged);
  }
});

test("after a failure at any step, the checkout is as before, or the message says that it is not", async () => {
  const w = await everyKindOfChange();
  const [before, merged] = [checkoutOf(w), mergedByGit(w)];
  for await (const { step, result } of stopAtEachStep(w, { CRASH_ERROR: "ENOSPC" })) {
    if (step === "unlink .git/index.lock") {
      expect(result.json.error.message).toContain("Some files may have changed");
      expect((await w.cli("merge", "--json")).json.outcome).toBe("already_merged");
    } else if (result.code !== 0) {
      expect(result.json.error.message, step).toMatch(/^Nothing was merged\..*ENOSPC/s);
      expect(checkoutOf(w), step).toEqual(before);
      continue;
    }
    expect(checkoutOf(w), step).toEqual(merged);
  }
});

test("what the user writes after a kill is kept, and all else goes back", async () => {
  const w = await everyKindOfChange();
  const before = checkoutOf(w);
  await killBefore(w, "rename z.dat");
  expect(readFileSync(join(w.repo, "a.txt"), "utf8")).toBe("new\n");
  w.write({ "a.txt": "mine", "z.dat": "mine", "gone/deep/file": "mine" });

  expect((await w.cli("merge", "--json")).json.error.message).toContain(":\n  a.txt\n  gone/deep/file\n  z.dat\n");
  const mine = [before.files["a.txt"][0], "mine"];
  const files = { ...before.files, "a.txt": mine, "z.dat": mine, "gone/deep/file": mine };
  expect(checkoutOf(w)).toEqual({ ...before, files });
});

test("what the user stages after deleting the lock is kept, and the merge is completed", async () => {
  const w = await everyKindOfChange();
  await killBefore(w, "rename z.dat");
  rmSync(join(w.repo, ".git/index.lock"));
  w.git("add", "untracked", "a.txt");
  expect((await w.cli("merge", "--json")).json.outcome).toBe("fast_forwarded");
  expect(w.git("status", "--porcelain")).toBe(" M README.md\nMM staged\nA  untracked");
});

test.for(["git", "git and steadyhand"])("a kill of %s while the branch is locked needs no repair", async (victims) => {
  const w = await everyKindOfChange();
  const [before, merged] = [checkoutOf(w), mergedByGit(w)];
  const real = join(w.env.PATH, "git");
  // The real git takes its locks, and then waits for a word that never comes.
  const wrapper = install(
    w,
    "git",
    `case "$*" in *update-ref*)
      mkfifo $CONTROL/input; exec 3<> $CONTROL/input; { echo start; cat; echo prepare; } >&3
      echo $$ > $CONTROL/pid; exec ${real} "$@" <&3 > $CONTROL/said
    esac
    exec ${real} "$@"`,
  );
  const { child, result } = w.start(["merge", "--json"]);
  await until(() => w.lines("said").includes("prepare: ok"));
  expect(existsSync(join(w.repo, ".git/refs/heads/main.lock"))).toBe(true);
  if (victims !== "git") child.kill("SIGKILL");
  process.kill(Number(w.lines("pid")[0]), "SIGKILL");
  const ended = await result;
  rmSync(wrapper);
  if (victims === "git") {
    expect(ended.json.error.message).toContain("Nothing was merged");
    expect(checkoutOf(w)).toEqual(before);
  }
  expect((await w.cli("merge", "--json")).json.outcome).toBe("fast_forwarded");
  expect(checkoutOf(w)).toEqual(merged);
});
