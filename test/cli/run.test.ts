import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";

const TWO_GOALS = `# Config loader

Context for everyone.

Check: \`echo run >> $CONTROL/suite\`

## Goal: Parse the file

Parse it well.

- A valid file loads. Check: \`test -f G1.txt\`
- An error names the line.

## Goal: Write the guide

- The guide exists. Check: \`test -f G1.txt -a -f G2.txt\`
`;

async function writeOwnFile(t) {
  t.write(`${t.goal}.txt`);
  await t.report("done", `Wrote the file of ${t.goal}.`);
}

test("a brief becomes a branch with one proven, approved commit for each goal", async () => {
  const w = world({ owner: writeOwnFile });
  const { code, json } = await w.run(TWO_GOALS);

  expect(code).toBe(0);
  const commits = w.git("rev-list", "--reverse", "main..steadyhand/config-loader").split("\n");
  expect(commits).toHaveLength(2);
  expect(json).toMatchObject({
    id: "config-loader",
    title: "Config loader",
    branch: "steadyhand/config-loader",
    status: "done",
    goals: [
      {
        id: "G1",
        title: "Parse the file",
        status: "done",
        criteria: [
          {
            id: "C1",
            text: "A valid file loads.",
            check: "test -f G1.txt",
            status: "pass",
            evidence: { outcome: "exited", commit: commits[0], exitCode: 0 },
          },
          { id: "C2", check: null, status: "pass", evidence: null, judgedBy: "reviewer" },
        ],
      },
      { id: "G2", status: "done", criteria: [{ status: "pass", evidence: { commit: commits[1] } }] },
    ],
  });
  expect(await w.status()).toEqual(json);
  expect(w.git("log", "-1", "--format=%an%n%B", commits[0])).toContain("Test\nParse the file\n\nSteadyhand-Plan:");
  expect(w.lines("suite"), "the base, one for each goal, and the final run").toHaveLength(4);
  expect(w.processes()).toEqual([]);
});

test("each prompt stands alone, and each role has a checkout, a port and a tool of its own", async () => {
  const w = world({
    owner: writeOwnFile,
    reviewer: async (t) => {
      t.write(`${t.control}/tools`, `${(await (await t.tools()).list()).map(({ name }) => name)}\n`);
      await t.approve();
    },
  });
  await w.run(TWO_GOALS);

  const [owner, reviewer, secondOwner] = w.turns();
  for (const part of ["Context for everyone.", "Parse it well.", "An error names the line.", "test -f G1.txt"]) {
    expect(owner.prompt).toContain(part);
    expect(reviewer.prompt).toContain(part);
  }
  expect(reviewer.prompt).toContain("+++ b/G1.txt");
  expect(reviewer.prompt).toContain("`test -f G1.txt` passed");
  expect(secondOwner.prompt).toContain("Wrote the file of G1.");
  expect(owner.env).toMatchObject({
    STEADYHAND_PLAN: "config-loader",
    STEADYHAND_GOAL: "G1",
    STEADYHAND_ROLE: "owner",
  });
  for (const name of ["STEADYHAND_SESSION", "STEADYHAND_SLOT", "PORT"])
    expect(reviewer.env[name]).not.toBe(owner.env[name]);
  expect(new Set([w.repo, owner.cwd, reviewer.cwd]).size).toBe(3);
  expect(w.lines("tools")).toEqual(["review"]);
});

test("a prompt stays bounded however large the brief, the diff and the output are", async () => {
  const w = world({ owner: (t) => t.write(t.n === 1 ? "big.txt" : "hello.txt", "line of text\n".repeat(200_000)) });
  const { code } = await w.run(`${"Background. ".repeat(50_000)}\n\n## Goal: Big\n\nCheck: \`cat big.txt hello.txt\``);

  expect(code).toBe(0);
  expect(w.turns()).toHaveLength(3);
  for (const { prompt } of w.turns()) expect(prompt.length).toBeLessThan(110_000);
});

test("a dirty checkout is as it was afterwards, but for the one branch", async () => {
  const w = world({
    files: { "tracked.txt": "one\n" },
    owner: (t) => {
      t.sh("echo mine > tracked.txt && git stash && git config user.name Agent && git tag v9 && git checkout -b other");
      t.sh("git push origin HEAD:main || true");
      t.write("hello.txt", t.read("tracked.txt"));
    },
  });
  w.write({ "tracked.txt": "stashed\n" });
  w.git("stash");
  w.write({ "tracked.txt": "staged\n", "untracked.txt": "new\n" });
  w.git("add", "tracked.txt");
  w.write({ "tracked.txt": "edited\n" });
  const state = () => ({
    files: ["tracked.txt", "untracked.txt", ".git/config", ".git/HEAD", ".git/index"].map((path) =>
      readFileSync(join(w.repo, path), "hex"),
    ),
    indexWritten: statSync(join(w.repo, ".git/index")).mtimeMs,
    status: w.git("--no-optional-locks", "status", "--porcelain", "--ignored"),
    stash: w.git("stash", "list"),
    worktrees: w.git("worktree", "list"),
    refs: w.git("for-each-ref").split("\n"),
  });
  const before = state();

  const { code, stderr } = await w.run();

  expect(code).toBe(0);
  expect(stderr).toContain("You have uncommitted changes");
  const after = state();
  expect({ ...after, refs: after.refs.filter((ref) => !ref.endsWith("refs/heads/steadyhand/greet")) }).toEqual(before);
  expect(w.git("show", "steadyhand/greet:hello.txt")).toBe("one");
});

test("a branch name that is taken is left alone", async () => {
  const w = world();
  w.git("branch", "steadyhand/greet");
  const { json } = await w.run();
  expect(json).toMatchObject({ status: "done", branch: "steadyhand/greet-2" });
  expect(w.git("rev-parse", "steadyhand/greet")).toBe(w.git("rev-parse", "main"));
});

test.each([
  ["checks out", (w) => w.git("checkout", "-q", "steadyhand/greet")],
  [
    "rewrites",
    (w) => w.git("update-ref", "refs/heads/steadyhand/greet", w.git("commit-tree", "HEAD^{tree}", "-m", "Mine")),
  ],
])("a branch that the user %s is not moved, and the work goes on under another name", async (_, takeOver) => {
  const w = world({ owner: (t) => t.gate("work").then(() => t.write("hello.txt")) });
  const run = w.startRun();
  await w.reached("work");
  takeOver(w);
  const theirs = w.git("rev-parse", "steadyhand/greet");
  w.open("work");

  const { json, stderr } = await run.result;
  expect(json).toMatchObject({ status: "done", branch: "steadyhand/greet-2" });
  expect(stderr).toContain("was left alone");
  expect(w.git("rev-parse", "steadyhand/greet")).toBe(theirs);
  expect(w.git("show", "steadyhand/greet-2:hello.txt")).toBe("x");
});

test("a draft starts no work until it is accepted, and its checks are frozen", async () => {
  const w = world({ files: { "brief.md": ONE_GOAL, "steadyhand.json": { checks: ["echo first >> $CONTROL/suite"] } } });
  expect(await w.cli("plan", "brief.md", "--json")).toMatchObject({ code: 0, json: { status: "draft" } });
  expect((await w.cli("resume")).code).toBe(3);
  expect([w.turns(), w.lines("suite"), w.git("branch", "--list", "steadyhand/*")]).toEqual([[], [], ""]);

  w.commit({ "steadyhand.json": { checks: ["false"] } });
  expect(await w.cli("accept", "--json")).toMatchObject({
    code: 0,
    json: { status: "done", checks: ["echo first >> $CONTROL/suite"] },
  });
});

test("setup and copy run in each checkout, and what they make stays off the branch", async () => {
  const w = world({
    files: {
      ".gitignore": ".env\n",
      "package-lock.json": "{}",
      "steadyhand.json": {
        setup: "mkdir -p node_modules && touch node_modules/dep && pwd >> $CONTROL/setups",
        copy: [".env"],
        checks: ["test -f node_modules/dep -a -f .env"],
      },
    },
    owner: (t) => t.sh(`cat .env node_modules/dep && touch ${t.goal}.txt`),
  });
  w.write({ ".env": "MODE=test\n" });
  expect((await w.run(TWO_GOALS)).code).toBe(0);

  expect(w.git("diff", "--name-only", "main", "steadyhand/config-loader")).toBe("G1.txt\nG2.txt");
  expect(w.lines("setups"), "once each: check, work, review and the final run").toHaveLength(4);
});

test("secrets are masked before they are stored, and control codes never reach the terminal", async () => {
  const w = world({
    env: { SOME_API_KEY: "key-from-the-environment" },
    files: { ".gitignore": ".env\n", "steadyhand.json": { copy: [".env"] } },
    owner: async (t) => {
      for (const piece of ["key-from-the-", "environment and pass-from-", "the-file \x1b]0;title\x07\x1b[2J"])
        await t.say(piece);
      t.write("hello.txt");
      await t.report("done", `\x1b[31m${t.env.SOME_API_KEY} ${t.read(".env")}`);
    },
  });
  w.write({ ".env": "DB_PASSWORD=pass-from-the-file\n" });
  const run = await w.run(
    "## Goal: Leak\n\nBehaviour: unchanged\nCheck: `cat .env; printf '\\033[2J'; echo $SOME_API_KEY`",
  );
  expect(run.code).toBe(0);

  const transcript = (await w.cli("log", "--transcript")).stdout;
  expect(transcript).toContain("[secret] and [secret]");
  const shown = [run.stderr, transcript, (await w.cli("log")).stdout, (await w.cli("report")).stdout].join();
  const stored = readFileSync(join(w.home, "store.db"), "latin1") + w.git("log", "steadyhand/leak");
  for (const text of [shown, stored]) expect(text).not.toMatch(/key-from-the-environment|pass-from-the-file/);
  expect(shown).not.toContain("\x1b");
});

test("the demo catches a false done, has a review round, and prints the report", async () => {
  const w = world();
  const { code, stdout } = await w.start(["demo"], { cwd: w.root, env: { TMPDIR: w.root } }).result;
  expect(code).toBe(0);
  expect(stdout).toMatch(/is scripted.*every test passes.*Not done.*says revise.*says approve.*## The final run/s);
  // steadyhand is not on this PATH, as after `npm run demo` in a clone.
  const [, lookAround] = stdout.split("To look around:");
  expect(execFileSync("sh", ["-ec", lookAround], { env: w.env, encoding: "utf8" })).toContain("Landed as");
});

test.each([[[]], [["--web"]]])("a demo on a real agent that is cut off stays paused: %j", async (flags) => {
  const w = world({ owner: (t) => t.gate("working") });
  const demo = w.start(["demo", "--agent", "a", ...flags], { cwd: w.root, env: { TMPDIR: w.root } });
  await w.reached("working");
  demo.child.kill("SIGTERM");
  await demo.result;
  expect((await w.status("better-slugs")).status).toBe("paused");
});
