// A repository's next plan starts in the checkouts that the last one left, where that is safe.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { UNCONFINED, until, world } from "../support/world.ts";

const NPM = `#!/bin/sh
mkdir -p node_modules && echo ok > node_modules/a
basename "$PWD" >> "$CONTROL/setups"
`;
const brief = (title) =>
  `# ${title}\n\n## Goal: Write\n\n- It is there. Check: \`test -f G1 && grep -qx ok node_modules/a\`\n`;

function installing(setup, options = {}) {
  const files = { ".gitignore": "node_modules\n", "package-lock.json": "{}", "steadyhand.json": { setup } };
  const w = world({ files, owner: (t) => t.write("G1"), ...options });
  // In a folder of its own: the world's PATH has a link to the machine's npm.
  const npm = join(w.root, "bin/npm");
  mkdirSync(dirname(npm));
  writeFileSync(npm, NPM, { mode: 0o755, flag: "wx" });
  w.env.PATH = `${dirname(npm)}:${w.env.PATH}`;
  const log = join(w.control, "setups");
  writeFileSync(log, "");
  const setups = () => readFileSync(log, "utf8").split("\n").filter(Boolean).sort();
  /** The checkouts in which setup ran for it. */
  const run = async (title) => {
    writeFileSync(log, "");
    expect((await w.run(brief(title))).code).toBe(0);
    return setups();
  };
  return { w, npm, setups, run };
}
const ALL = ["check-1", "check-2", "review-1", "work-1"];

test("only the final run installs again, until the lock file or the installer changes", async () => {
  const { w, npm, run } = installing("npm ci");
  expect(await run("One")).toEqual(ALL);
  expect(await run("Two")).toEqual(["check-2"]);

  writeFileSync(join(w.repo, "package-lock.json"), '{"lockfileVersion": 3}');
  w.git("commit", "-am", "Lock");
  expect(await run("Three")).toEqual(ALL);
  writeFileSync(npm, `${NPM}# A later version.\n`);
  expect(await run("Four")).toEqual(ALL);
});

test("so it is when the last plan's goal landed on your answer", async () => {
  const { w, run } = installing("npm ci", { roles: { reviewer: null } });
  await w.run(`${brief("One")}- It reads well.\n`);
  expect((await w.status()).status).toBe("needs_you");
  expect((await w.answer("yes")).code).toBe(0);
  expect(await run("Two")).toEqual(["check-2"]);
});

test("an install that was made under other variables is not reused", async () => {
  const { w, run } = installing("npm ci", { env: { NODE_ENV: "production" }, roles: { reviewer: null } });
  await run("One");
  delete w.env.NODE_ENV;
  expect(await run("Two")).toEqual(["check-1", "check-2", "work-1"]);
});

test.each([".npmrc", ".config/mise/config.toml"])("nor is one from before ~/%s changed", async (name) => {
  const { w, run } = installing("npm ci", { roles: { reviewer: null } });
  await run("One");
  mkdirSync(dirname(join(w.env.HOME, name)), { recursive: true });
  writeFileSync(join(w.env.HOME, name), "# Changed.\n");
  expect(await run("Two")).toEqual(["check-1", "check-2", "work-1"]);
});

test("a setup that writes to those settings does not make itself out of date", async () => {
  const { w, npm, run } = installing("npm ci", { roles: { reviewer: null }, config: UNCONFINED });
  writeFileSync(npm, `${NPM}echo "token=$$" > ~/.npmrc\n`);
  expect(await run("One")).toEqual(["check-1", "check-2", "work-1"]);
  expect(readFileSync(join(w.env.HOME, ".npmrc"), "utf8")).toMatch(/^token=/);
});

test("a setup that may do more than install does that again for each plan's checks", async () => {
  const { run } = installing('npm ci && echo "database $(basename "$PWD")" >> "$CONTROL/setups"');
  await run("One");
  expect(await run("Two")).toEqual(["check-2", "database check-1", "database check-2"]);
});

test("four goals whose setup also builds install once in each checkout, and are checked on a build of their own", async () => {
  const { w, setups } = installing("npm ci && mkdir dist && cp README.md dist", {
    owner: (t) => t.write("README.md", t.goal),
  });
  const goals = ["G1", "G2", "G3", "G4"].map(
    (id, index) => `## Goal: ${id}\n\n- Built. Check: \`grep -q 'G[${index + 1}-4]' dist/README.md\``,
  );
  const { code, json } = await w.run(["# Four", ...goals].join("\n\n"));
  expect([code, json.status]).toEqual([0, "done"]);
  expect(setups()).toEqual(ALL);
});

test("a plan with no reviewer sets up no checkout for one", async () => {
  const { run } = installing("npm ci", { roles: { reviewer: null } });
  expect(await run("One")).toEqual(["check-1", "check-2", "work-1"]);
});

test("what an owner did to its install and its ignored files reaches no later plan", async () => {
  const owner = (t) => {
    t.sh("cat node_modules/* > G1; echo spoilt > node_modules/a; echo left > node_modules/b");
  };
  const { w, run } = installing("npm ci", { owner });
  await run("One");
  expect(await run("Two")).toEqual(["check-2", "work-1"]);
  expect(w.git("show", "steadyhand/two:G1")).toBe("ok");
});

test("where that install cannot be made again, the next plan starts no agent", async () => {
  const owner = (t) => t.sh("touch G1; echo spoilt > node_modules/a");
  const { w, npm, run } = installing("npm ci", { owner, roles: { reviewer: null } });
  writeFileSync(npm, `${NPM}test ! -f "$CONTROL/offline"\n`);
  await run("One");
  writeFileSync(join(w.control, "offline"), "");
  const stopped = { code: 1, json: { error: { code: "SETUP_FAILED" } } };
  expect(await w.run(brief("Two"))).toMatchObject(stopped);
  expect(await w.cli("resume", "two", "--detach", "--json")).toMatchObject(stopped);
  expect(w.turns()).toHaveLength(1);
});

test("the checks' and the reviewer's checkouts are set up while the owner works, and no other plan takes them", async () => {
  const owner = async (t) => {
    t.write("G1");
    if (process.env.STEADYHAND_PLAN === "one") await t.gate("work");
  };
  const { w, setups, run } = installing("npm ci", { owner });
  const first = w.startRun(brief("One"));
  await w.reached("work");
  await until(() => setups().length === 3);
  expect(setups()).toEqual(["check-1", "review-1", "work-1"]);
  expect(await run("Two")).toEqual(["check-2", "check-3", "review-2", "work-2"]);
  w.open("work");
  expect((await first.result).code).toBe(0);
});

test("the final run is set up after the last review, so it has neither a cache nor a copy from before that", async () => {
  const reviewer = async (t) => {
    await t.gate("review");
    t.sh("echo spoilt > node_modules/linked");
    await t.approve();
  };
  const { w, npm } = installing("npm ci", { reviewer });
  w.commit({ ".gitignore": "node_modules\n.env\n", "steadyhand.json": { setup: "npm ci", copy: [".env"] } });
  w.write({ ".env": "old\n" });
  mkdirSync(join(w.env.HOME, ".npm"));
  writeFileSync(npm, `${NPM}echo cached > ~/.npm/package && ln -s ~/.npm/package node_modules/linked\n`);
  const check = 'test -f G1 && cat node_modules/linked .env > "$CONTROL/seen"';
  const run = w.startRun(`# One\n\n## Goal: Write\n\n- It is there. Check: \`${check}\`\n`);
  await w.reached("review");
  w.write({ ".env": "new\n" });
  w.open("review");
  expect((await run.result).code).toBe(0);
  expect(w.lines("seen")).toEqual(["cached", "new"]);
});
