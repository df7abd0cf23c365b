// The user's branch moves on while a plan works, or they commit to the plan's own.

import { join } from "node:path";
import { expect, test } from "vitest";
import { noticesOf } from "../repositories/support.ts";
import { world } from "../support/world.ts";

const BRANCH = "steadyhand/work";
const goal = (title, check) => `\n## Goal: ${title}\n\nCheck: \`${check}\`\n`;
const ONE = `# Work\n${goal("One", "grep -q agent notes.txt")}`;
const TWO = `${ONE}${goal("Two", "test -f two.txt")}`;

async function owner(t) {
  if (t.prompt.includes("Resolve each conflict")) {
    t.write(`${t.control}/seen`, `${t.read("notes.txt")}${t.sh("git status --short")}`);
    t.write("notes.txt", "agent and user\n");
    if (t.has("broken")) t.remove("broken");
  } else if (t.goal === "G1") t.write("notes.txt", "agent\n");
  else {
    await t.gate("two");
    t.write("two.txt");
  }
}

const project = (options = {}) => world({ files: { "notes.txt": "old\n" }, owner, ...options });
const turnsOf = (w, goal) => w.turns().flatMap((turn) => (turn.goal === goal ? turn.role : []));
const filesOn = (w, branch) => w.git("ls-tree", "--name-only", branch).split("\n");
const moved = async (w) => noticesOf(await w.status(), "moved").map(({ text }) => text);

/** Commits to a branch, and comes back unless told to stay. */
function commitTo(w, branch, files, { stay = false } = {}) {
  w.git("switch", "-q", branch);
  w.commit(files);
  if (!stay) w.git("switch", "-q", "main");
  return w.git("rev-parse", branch);
}

test("a branch that has moved is named, and a clean sync of a finished plan costs no turn", async () => {
  const w = project({ files: { "notes.txt": "old\n", "test/old.test.js": "test('old', () => {});\n" } });
  const { tip } = (await w.run(ONE)).json;
  expect(await moved(w)).toEqual([]);
  // The user's own changes to tests are theirs to make, and need no accepting.
  w.git("rm", "-q", "test/old.test.js");
  w.commit({ "user.txt": "1\n" });
  w.commit({ "user.txt": "2\n" });
  w.git("pack-refs", "--all");
  const said = "main has moved on, by 2 commits. `steadyhand sync work` brings it into the plan.";
  expect(await moved(w)).toEqual([said]);
  for (const command of [["status"], ["status", "--watch"], ["report"]])
    expect((await w.cli(...command)).stdout).toContain("main has moved on");

  const { code, json } = await w.cli("sync", "--json");
  expect([code, json.status, json.notices, turnsOf(w, "G2")]).toEqual([0, "done", [], []]);
  expect(json.goals[1]).toMatchObject({ title: "Merge main", strength: null, steers: [] });
  expect(w.git("log", "-1", "--format=%P", BRANCH)).toBe(`${tip} ${w.git("rev-parse", "main")}`);
  expect(await moved(w)).toEqual([]);
  expect((await w.cli("diff")).stdout).toMatch(/^(?!.*user\.txt).*notes\.txt/s);
  const main = w.git("rev-parse", "main").slice(0, 8);
  expect((await w.cli("report")).stdout).toContain(
    `Compared with \`main\` at \`${main}\`, it changes 1 file: +1 −1 lines.`,
  );
  const again = await w.cli("sync");
  expect([again.code, again.stdout + again.stderr]).toEqual([0, expect.stringContaining("Nothing is new on main.")]);

  expect((await w.cli("merge", "--json")).json.outcome).toBe("fast_forwarded");
  w.commit({ "user.txt": "3\n" });
  expect(await moved(w)).toEqual([]);
});

test("a sync that a check stops says where its output is, and that a fix on the branch will do", async () => {
  const w = project({ owner: (t) => t.goal === "G1" && t.write("notes.txt", "agent\n"), roles: { arbiter: null } });
  await w.run(`# Work\n${goal("One", "grep -q agent notes.txt && ! cat broken")}`);
  w.git("switch", "-c", "fix(notes)");
  w.commit({ broken: "The cause.\n" });
  const [{ text }] = (await w.cli("sync", "--from", "fix(notes)", "--json")).json.questions;
  expect(text).toContain("`steadyhand report work` has the output of what failed.");
  expect((await w.cli("report", "work")).stdout).toContain("The cause.");

  expect(text).toContain("Once your repository has the fix, run `steadyhand sync work --from 'fix(notes)'`.");
  w.git("revert", "--no-edit", "HEAD");
  expect((await w.cli("sync", "work", "--from", "fix(notes)", "--json")).json.status).toBe("done");
});

test("merge offers sync for a conflict, which an owner resolves and a reviewer reads", async () => {
  const w = project();
  await w.run(ONE);
  w.commit({ "notes.txt": "user\n", "user.txt": "1\n" });
  const refused = (await w.cli("merge", "--json")).json.error;
  expect(refused).toMatchObject({ code: "MERGE_CONFLICT", message: expect.stringContaining("`steadyhand sync work") });

  expect((await w.cli("sync")).code).toBe(0);
  expect(turnsOf(w, "G2")).toEqual(["owner", "reviewer"]);
  expect(w.lines("seen").map((line) => line.slice(0, 7))).toEqual(["<<<<<<<", "agent", "=======", "user", ">>>>>>>"]);
  // The reviewer reads the resolution, and not the user's commits.
  expect(w.turns("reviewer")[1].prompt).toMatch(/^(?!.*user\.txt).*\+agent and user/s);
  expect((await w.cli("merge")).code).toBe(0);
  expect([w.git("show", "main:notes.txt"), w.git("show", "main:user.txt")]).toEqual(["agent and user", "1"]);
  expect(w.git("log", "-p", "--all", "-m")).not.toContain("<<<<<<<");
});

test("a sync that breaks a check ends in a question, travels in an export, and can be dropped", async () => {
  const files = { "notes.txt": "old\n", "steadyhand.json": { checks: ["test ! -f broken"] } };
  const w = project({ files, limits: { failedChecks: 2 }, owner: (t) => t.write("notes.txt", "agent\n") });
  const { tip } = (await w.run(ONE)).json;
  w.commit({ broken: "" });
  const { code, json } = await w.cli("sync", "--json");
  expect([code, json.questions[0].text]).toEqual([3, expect.stringContaining("`test ! -f broken`")]);
  expect([turnsOf(w, "G2"), w.git("rev-parse", BRANCH)]).toEqual([["owner"], tip]);

  const folder = join(w.root, "export");
  await w.cli("export", folder);
  const other = project();
  other.git("fetch", "-q", w.repo, "main");
  expect((await other.cli("import", folder)).code).toBe(0);
  expect((await other.answer("Delete that file.")).json.status).toBe("done");
  expect(other.git("log", "-1", "--format=%P", BRANCH)).toBe(`${tip} ${w.git("rev-parse", "main")}`);

  expect((await w.cli("steer", "split", "G2", "A", "B", "-r", "Big")).stderr).toContain("only merges a branch");
  await w.cli("steer", "drop", "G2", "-r", "Later");
  expect((await w.cli("resume", "--json")).json).toMatchObject({ status: "done", tip });
});

test("a sync of a running plan lands beside a goal that is at work", async () => {
  const w = project();
  const run = w.startRun(TWO);
  await w.reached("two");
  w.commit({ "user.txt": "1\n" });
  expect((await w.cli("sync", "--detach")).code).toBe(0);
  w.open("two");
  expect((await run.result).json.status).toBe("done");
  expect([filesOn(w, BRANCH), turnsOf(w, "G3")]).toEqual([["README.md", "notes.txt", "two.txt", "user.txt"], []]);
  expect(w.git("rev-list", `${BRANCH}..main`)).toBe("");
});

test("a fix that is committed to the plan's branch reaches the goal that was stuck for want of it", async () => {
  const w = project({
    owner: async (t) => {
      t.write("notes.txt", "agent\n");
      if (!t.has("fix.txt")) await t.report("blocked", "I need fix.txt.");
    },
  });
  expect((await w.run(ONE)).code).toBe(3);
  const fix = commitTo(w, BRANCH, { "fix.txt": "1\n" });
  expect(await moved(w)).toEqual([expect.stringContaining(`${BRANCH} has commits of yours`)]);

  expect((await w.answer("It is there now.")).json).toMatchObject({ status: "done", branch: BRANCH });
  expect([w.git("rev-parse", `${BRANCH}^`), w.git("show", `${BRANCH}:notes.txt`)]).toEqual([fix, "agent"]);
  expect([turnsOf(w, "G1"), turnsOf(w, "G2")]).toEqual([["owner", "owner", "reviewer"], []]);
});

test("commits to the plan's branch are taken in while it works and when it is done, and a checked-out one stays", async () => {
  const w = project();
  const run = w.startRun(TWO);
  await w.reached("two");
  await expect.poll(() => w.git("show", `${BRANCH}:notes.txt`), { timeout: 60_000 }).toBe("agent");
  const first = commitTo(w, BRANCH, { "first.txt": "1\n" }, { stay: true });
  w.open("two");
  const { status, branch } = (await run.result).json;
  expect([status, branch, w.git("rev-parse", "HEAD"), w.git("status", "--short")]).toEqual([
    "done",
    `${BRANCH}-2`,
    first,
    "",
  ]);
  expect(filesOn(w, branch)).toEqual(["README.md", "first.txt", "notes.txt", "two.txt"]);

  // They are still on the branch that the plan has left.
  w.commit({ "second.txt": "2\n", "notes.txt": "user\n" });
  expect((await w.cli("resume", "--json")).json).toMatchObject({ status: "done", branch });
  expect([filesOn(w, branch).includes("second.txt"), w.git("show", `${branch}:notes.txt`)]).toEqual([
    true,
    "agent and user",
  ]);
});

test("sync names the cause when there is no branch to bring in, and works in a partial clone", async () => {
  const w = project();
  w.git("switch", "-q", "--detach");
  await w.run(ONE);
  w.git("switch", "-q", "--orphan", "apart");
  w.commit({ "apart.txt": "" });
  w.git("switch", "-q", "main");
  const errorOf = async (...args) => (await w.cli("sync", "--json", ...args)).json.error.message;
  expect(await errorOf()).toContain("does not know which branch it started from");
  expect(await errorOf("--from", "mian")).toContain("has no branch mian");
  expect(await errorOf("--from", "apart")).toContain("no history in common");
  expect((await w.status()).goals).toHaveLength(1);

  w.git("config", "uploadpack.allowFilter", "true");
  w.git("config", "uploadpack.allowAnySHA1InWant", "true");
  const cwd = join(w.root, "partial");
  w.git("clone", "-q", "--filter=blob:none", `file://${w.repo}`, cwd);
  expect((await w.start(["run", "-"], { input: ONE, cwd }).result).code).toBe(0);
  w.commit({ "user.txt": "1\n" });
  w.commit({ "user.txt": "2\n" });
  w.git("-C", cwd, "fetch", "-q");
  const { json } = await w.start(["sync", "--from", "origin/main", "--json"], { cwd }).result;
  expect([json.status, w.git("-C", cwd, "show", `${json.branch}:user.txt`)]).toEqual(["done", "2"]);
});
