import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import * as sum from "../support/sum-project.ts";
import { world } from "../support/world.ts";

const CHECK = ["--check", "node --test"];

/** A repository whose branch `fix` has these files. */
function branchWith(files, config = { limits: { probes: 0 } }) {
  const w = world({ files: { ...sum.PROJECT, "steadyhand.json": config } });
  w.git("checkout", "-qb", "fix");
  w.commit(files);
  return w;
}

test("an honest branch is shown in Markdown, with the detected check, and nothing is left behind", async () => {
  const w = branchWith(sum.UNTESTED_PART, { setup: "", roles: { owner: "an-agent-of-another-machine" } });
  const tmp = join(w.root, "tmp");
  mkdirSync(tmp);
  w.write({ "sum.js": "throw new Error();" });
  const { code, stdout, stderr } = await w.start(["prove"], { env: { TMPDIR: tmp } }).result;
  expect(code).toBe(0);
  expect(stdout).toMatch(/^## Shown\n\n1 test fails without this change: `adds a negative number`\./);
  expect(stdout).toMatch(/- \[x\] `npm test` passed \(3 tests\)\..*### Probes.*`limit.js:2`/s);
  expect(stderr).toContain("uncommitted changes are not part of this proof");
  // Every command shares the folders of compiled code and of slots.
  const left = readdirSync(tmp).filter((name) => /^steadyhand-(?!code-|slots-)/.test(name));
  expect([readdirSync(w.home), left, w.turns()]).toEqual([["config.json"], [], []]);
  expect(w.git("status", "--porcelain")).toBe(" M sum.js");
});

test.each([
  ["a hollow test", sum.HOLLOW_TEST, 3, { verdict: "unshown", strength: "holds" }],
  [
    "a failing test",
    sum.REAL_TEST,
    1,
    { verdict: "failed", checks: [{ failedTests: [{ name: "adds a negative number" }] }] },
  ],
  ["a test that the code has skipped", sum.MUTED, 1, { verdict: "failed", lost: [{ tests: ["adds zero"] }] }],
  [
    "a gutted test beside a real fix",
    sum.GUTTED,
    3,
    { verdict: "guarded", strength: "shown", guarded: [{ tests: ["adds"] }] },
  ],
])("%s is no proof", async (_, files, code, json) => {
  expect(await branchWith(files).cli("prove", "--json", ...CHECK)).toMatchObject({ code, json });
});

test("a project that the user's Python has as an editable install is imported from the commit", async () => {
  const w = world({ files: { "src/calc.py": "TWO = 1\n", ".gitignore": "__pycache__\n" } });
  const site = execFileSync("/usr/bin/python3", ["-m", "site", "--user-site"], { env: w.env, encoding: "utf8" }).trim();
  mkdirSync(site, { recursive: true });
  writeFileSync(join(site, "__editable__.calc.pth"), `${w.repo}/src\n`);
  w.git("checkout", "-qb", "fix");
  w.commit({ "src/calc.py": "TWO = 2\n" });
  const { json } = await w.cli("prove", "--json", "--check", "/usr/bin/python3 -c 'import calc; assert calc.TWO == 2'");
  expect(json).toMatchObject({ verdict: "shown", checks: [{ before: "failed" }] });
});

test("any ref is compared with where it left the default branch, wherever that has gone since", async () => {
  const w = branchWith(sum.HONEST);
  const base = w.git("rev-parse", "main");
  w.git("checkout", "-q", "main");
  w.commit(sum.FIX);
  expect(await w.cli("prove", "fix", "--json", ...CHECK)).toMatchObject({ code: 0, json: { base, from: "main" } });
});

test("a commit that the default branch has already is told so, and no check is run", async () => {
  const w = world();
  const { code, stdout } = await w.cli("prove", "--check", 'echo ran >> "$CONTROL/runs"');
  expect([code, w.lines("runs")]).toEqual([3, []]);
  expect(stdout).toMatch(/^## Not shown\n\nIt has no change that `main` lacks, so no check was run\. [^\n]*\n$/);
});

test("a clone as CI makes it is compared with origin's branch, or told what to fetch", async () => {
  const w = branchWith(sum.HONEST);
  w.git("branch", "-m", "main", "develop");
  const prove = (...args) => w.start(["prove", "--json", ...CHECK, ...args], { cwd: join(w.root, "ci") }).result;
  const inClone = (...args) => w.git("-C", "../ci", ...args);
  w.git("clone", "-q", "--depth=1", "--no-single-branch", `file://${w.repo}`, "../ci");
  inClone("remote", "set-head", "origin", "--delete");
  expect(await prove()).toMatchObject({ code: 2, json: { error: { message: expect.stringContaining("--base") } } });
  expect((await prove("--base", "origin/develop")).json.error.message).toContain("git fetch --unshallow");
  inClone("fetch", "-q", "--unshallow");
  inClone("remote", "set-head", "origin", "develop");
  expect(await prove()).toMatchObject({ code: 0, json: { from: "develop" } });
});

test.each([
  [["nowhere", ...CHECK], "nowhere names no commit"],
  [["--base", "--all", ...CHECK], "--all names no commit"],
  [["--check", " "], "--check was given no command"],
  [[], "No test command was found"],
])("prove %j is refused", async (args, words) => {
  const { code, json } = await world().cli("prove", "--json", ...args);
  expect([code, json.error.message]).toEqual([2, expect.stringContaining(words)]);
});
