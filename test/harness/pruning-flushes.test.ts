// What must be on the disk before the next step begins, so that a power cut leaves the old state or the new one.

import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { expect, test } from "vitest";
import { appPath } from "../../src/harness/app-copy.ts";
import { replaceFile } from "../../src/harness/disk.ts";
import { commitChanges } from "../../src/harness/transaction.ts";
import { refusal } from "../core/plans.ts";
import { folder, SKILL } from "./pruning.ts";

const APP = "0.1.0-0123456789ab";

/** Runs `work` with these in place of Node's own functions. */
function withFs(replaced, work) {
  const own = Object.fromEntries(Object.keys(replaced).map((name) => [name, fs[name]]));
  Object.assign(fs, replaced);
  syncBuiltinESMExports();
  try {
    work();
  } finally {
    Object.assign(fs, own);
    syncBuiltinESMExports();
  }
}

/** The flushes, renames and closes that `work` really makes, in order. */
function stepsOf(f, work) {
  const { openSync, fsyncSync, renameSync, closeSync } = fs;
  const [opened, steps] = [new Map(), []];
  const recording = {
    openSync(path, ...rest) {
      const descriptor = openSync(path, ...rest);
      opened.set(descriptor, f.short(path));
      return descriptor;
    },
    fsyncSync(descriptor) {
      fsyncSync(descriptor);
      const stats = fs.fstatSync(descriptor);
      steps.push(`flush ${opened.get(descriptor)}${stats.isFile() ? ` with ${stats.size} bytes` : "/"}`);
    },
    renameSync(from, to) {
      renameSync(from, to);
      steps.push(`rename to ${f.short(to)}`);
    },
    closeSync(descriptor) {
      closeSync(descriptor);
      steps.push(`close ${opened.get(descriptor)}`);
    },
  };
  withFs(recording, work);
  return steps;
}

test("a file's new bytes are flushed before they take its name, and its folder after that", () => {
  const f = folder({ "notes/file": "old" });
  expect(stepsOf(f, () => replaceFile(f.path("notes/file"), Buffer.from("newer"), 0o600))).toEqual([
    "flush notes/.file.steadyhand-draft with 5 bytes",
    "close notes/.file.steadyhand-draft",
    "rename to notes/file",
    "flush notes/",
    "close notes",
  ]);
});

test("a link that takes the draft's place just before the write is not written through", () => {
  const f = folder({ mine: "mine" });
  const { writeFileSync } = fs;
  const late = {
    writeFileSync(path, ...rest) {
      fs.symlinkSync(f.path("mine"), path);
      writeFileSync(path, ...rest);
    },
  };
  expect(() => withFs(late, () => replaceFile(f.path("file"), Buffer.from("ours"), 0o600))).toThrow("EEXIST");
  expect(f.read("mine")).toBe("mine");
});

test("the journal is on the disk before the first change, and every change before the manifest", () => {
  const f = folder();
  const { commit } = f.plan([f.file(SKILL, "one")]);
  expect(stepsOf(f, commit).filter((step) => /^rename|\/$/.test(step))).toEqual([
    "rename to home/install/journal.json",
    "flush home/install/",
    `rename to ${SKILL}`,
    "flush .claude/skills/ours/",
    "rename to home/install/manifest.json",
    "flush home/install/",
  ]);
});

test("the copy of steadyhand is made even if nothing else changes, and only if it is asked for", () => {
  const f = folder();
  f.bringTo([f.file(SKILL, "one")]);
  expect(fs.existsSync(f.path("home/app"))).toBe(false);
  commitChanges(f.home, [], f.manifest(), APP);
  expect(fs.readdirSync(f.path("home/app"))).toEqual([APP]);
  expect(f.json(`home/app/${APP}/node_modules/better-sqlite3/package.json`).name).toBe("better-sqlite3");
});

test("the copy of steadyhand goes again if a later change fails", () => {
  const f = folder();
  const { changes, next } = f.plan([f.file(SKILL, "one")]);
  f.write({ [SKILL]: "mine" });
  const commit = () => commitChanges(f.home, changes, next, APP);
  const steps = stepsOf(f, () => expect(refusal(commit)).toContain("Everything was put back"));
  expect(steps).toContain(`rename to home/app/${APP}`);
  expect(fs.existsSync(appPath(f.home, APP))).toBe(false);
});
