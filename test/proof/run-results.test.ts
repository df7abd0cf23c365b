// What a run of a check tells besides its exit code: why it failed, and the files that it left to be kept.

import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runCommand } from "../../src/proof/run.ts";
import { createMasker } from "../../src/system/secrets/masking.ts";
import { env, newHolder, scratchFolder } from "../system/support.ts";
import { folderWith } from "./results/collecting.ts";

function run(command: string, more = {}) {
  const cwd = scratchFolder();
  const usual = {
    env,
    holder: newHolder(),
    seconds: 100,
    masker: createMasker([]),
    signal: new AbortController().signal,
  };
  return runCommand({ command, cwd, collect: { root: cwd, results: [] }, ...usual, ...more });
}

const NOT_LOADED = "echo \"Error: Cannot find module 'a'\"";

test.each([
  [`${NOT_LOADED}; exit 1`, true],
  ["exit 127", true],
  ["printf 'FAIL\\tm [build failed]\\nAssertionError\\n'; exit 1", true],
  [NOT_LOADED, undefined],
  ["exit 1", undefined],
  [`${NOT_LOADED}; echo AssertionError; exit 1`, undefined],
  [`${NOT_LOADED}; printf AssertionError; exit 127`, undefined],
  [`${NOT_LOADED}; printf 'FAIL\\tm\\t1s\\n'; exit 1`, undefined],
])("`%s` failed only to load: %s", async (command, didNotLoad) => {
  expect((await run(command)).didNotLoad).toBe(didNotLoad);
});

test("a runner's report is kept, and its objection counts only against an exit code of 0", async () => {
  const none = "printf '?   \\tm\\t[no test files]\\n'";
  expect(await run(none)).toMatchObject({
    ranNoTests: true,
    report: { tests: [] },
    output: expect.stringMatching(/\n\[steadyhand: .*no test.*\]\n$/),
  });
  expect((await run(`${none}; exit 1`)).ranNoTests).toBe(false);
});

test("a Go package that exits while it is initialized is found out by a second command, and does not pass", async () => {
  const cwd = folderWith({ "go.mod": "module m", "a.go": "func init() { os.Exit(0) }" });
  writeFileSync(join(cwd, "go"), "#!/bin/sh\nprintf 'ok  \\tm\\t1s\\n'\n", { mode: 0o755 });
  const more = { cwd, collect: { root: cwd, results: [] }, env: { PATH: `${cwd}:${env.PATH}` } };
  expect(await run("go test", more)).toMatchObject({ exitCode: 0, ranNoTests: true });
});

test("artifacts are gathered from a folder that the check may write to, and that is gone afterwards", async () => {
  const artifacts = join(scratchFolder(), "artifacts");
  const launches = [];
  const confine = (launch) => launches.push(launch) && launch;
  const result = await run('cd "$STEADYHAND_ARTIFACTS"; echo x > a; ln -s gone b; echo $KEPT', {
    artifacts,
    confine,
    env: { ...env, KEPT: "kept" },
  });
  expect(result).toMatchObject({
    artifacts: { files: [{ name: "a" }] },
    output: "kept\n\n[steadyhand: 1 artifact could not be kept: `b` (not readable).]\n",
  });
  expect([existsSync(artifacts), launches[0].writes]).toEqual([false, [artifacts, expect.stringMatching(/records$/)]]);
  expect(existsSync(launches[0].writes[1])).toBe(false);
  const plain = await run("echo x", { artifacts, confine, collect: undefined });
  expect([plain.output, plain.artifacts, launches[1].writes]).toEqual(["x\n", undefined, [artifacts]]);
  await run("true", { confine, collect: undefined });
  expect(launches[2].writes).toEqual([]);
});

test("output is heard as it comes, masked", async () => {
  const masker = createMasker(["open-sesame"]);
  const heard: string[] = [];
  await run("echo open-sesame", { masker, onOutput: (text) => heard.push(text) });
  expect(heard.join("")).toBe(masker.clean("open-sesame\n"));
});
