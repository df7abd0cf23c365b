import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gateCommand, goal, stateOf } from "../support/returning.ts";
import { world } from "../support/world.ts";

const BRANCH = "steadyhand/work";
const ONE = `# Work\n${goal("First", "test -f G1")}`;
const THREE = `${ONE}${goal("Second", "test -f G2")}${goal("Third", "test -f G3")}`;

/** A world whose plan has run. Each goal writes a file named after it. */
async function after(brief = ONE, options = {}, exitCode = 0) {
  const w = world({ roles: { reviewer: null }, owner: (t) => t.write(t.goal, `${t.n}\n`), ...options });
  expect((await w.run(brief)).code).toBe(exitCode);
  return w;
}

const merge = (w, ...args) => w.cli("merge", "--json", ...args);
const read = (w, path) => readFileSync(join(w.repo, path), "utf8");

async function expectRefusal(w, code, words, ...args) {
  const before = stateOf(w);
  const { json } = await merge(w, ...args);
  expect(json.error).toEqual({ code, message: expect.stringContaining(words) });
  expect(stateOf(w)).toEqual(before);
}

test("a branch that has not moved is fast-forwarded, unrelated changes stay, and a second merge says so", async () => {
  const w = await after(`# Work\n${goal("First", "test -f G1 && echo >> $CONTROL/ran")}`, {
    files: { staged: "old", "sub/a": "" },
  });
  w.write({ staged: "new" });
  w.git("add", "staged");
  w.write({ "README.md": "edited", untracked: "mine" });
  w.git("config", "branch.main.mergeOptions", "--no-ff --squash --autostash");
  const [status, ran] = [w.git("status", "--porcelain"), w.lines("ran")];

  const { code, json } = await w.start(["merge", "--json"], { cwd: join(w.repo, "sub") }).result;
  expect(code).toBe(0);
  const commit = w.git("rev-parse", BRANCH);
  expect(json).toMatchObject({ outcome: "fast_forwarded", into: "main", commit, goals: ["G1"], warnings: [] });
  expect([w.git("rev-parse", "main"), read(w, "G1"), read(w, "README.md")]).toEqual([commit, "1\n", "edited"]);
  expect([w.git("status", "--porcelain"), w.lines("ran")]).toEqual([status, ran]);

  expect(await w.cli("merge")).toMatchObject({ code: 0, stdout: expect.stringContaining("already merged into main") });
  const notes = (await w.log()).filter(({ kind }) => kind === "note");
  expect(notes.map(({ text }) => text)).toEqual([`Merged ${BRANCH} into main, at ${commit.slice(0, 8)}.`]);
});

test("a branch that has moved gets the merge only if the checks pass on it, in a checkout of ours", async () => {
  const check = "pwd > $CONTROL/where; git rev-parse HEAD > $CONTROL/on; ! cat veto";
  const w = await after(`# Work\n\nCheck: \`${check}\`\n${goal("First", "test -f G1")}`);
  w.commit({ veto: "not with this file" });
  await expectRefusal(w, "CHECKS_FAILED", "not with this file");

  w.git("mv", "veto", "harmless");
  w.commit({});
  const parents = w.git("rev-parse", "main", BRANCH);
  const { json } = await merge(w);
  expect(json).toMatchObject({ outcome: "merged", checksPassed: 2, commit: w.lines("on")[0] });
  expect([w.git("rev-parse", "main"), w.git("rev-parse", "main^@")]).toEqual([json.commit, parents]);
  expect(w.git("log", "-1", "--format=%an: %s")).toBe("Test: Merge branch 'steadyhand/work' into main");
  expect(w.lines("where")[0]).toContain(w.home);
  expect([w.git("status", "--porcelain"), read(w, "G1")]).toEqual(["", "1\n"]);
});

test("a conflict is refused, and the user's own merge driver can settle one", async () => {
  const w = await after();
  w.commit({ G1: "mine\n" });
  const offer = "`steadyhand sync work --from main` has an agent resolve that, and checks the result.";
  await expectRefusal(w, "MERGE_CONFLICT", `in:\n  G1\n${offer} To do it by hand, run \`git merge ${BRANCH}\``);
  w.commit({ ".gitattributes": "G1 merge=union\n" });
  expect((await merge(w)).json.outcome).toBe("merged");
  expect(read(w, "G1")).toBe("mine\n1\n");
});

test("files in the way are named and kept: edited, staged, untracked, ignored, or where a folder goes", async () => {
  const owner = (t) => {
    for (const path of ["G1", "edited", "staged", "secret", "folder/new", "file"]) t.write(path);
    t.remove("deleted");
  };
  const w = await after(ONE, { owner, files: { edited: "", staged: "", deleted: "" } });
  w.write({ staged: "mine", ".git/info/exclude": "secret\n" });
  w.git("add", "staged");
  w.write({ edited: "mine", deleted: "mine", G1: "mine", secret: "mine", folder: "mine", "file/a": "", other: "" });
  await expectRefusal(
    w,
    "MERGE_BLOCKED",
    ":\n  G1\n  deleted\n  edited\n  file/a\n  folder\n  secret\n  staged\nCommit",
  );

  w.git("stash", "--all");
  w.write({ ".git/info/exclude": "*.log\n", "file/ignored.log": "mine" });
  await expectRefusal(w, "MERGE_BLOCKED", "file");
});

test("a checkout that is not at rest on a branch of the user's is refused", async () => {
  const w = await after();
  const fails = (...args) => expect(() => w.git(...args)).toThrow();
  w.git("switch", "--detach");
  await expectRefusal(w, "MERGE_BLOCKED", "HEAD is detached");
  w.git("switch", BRANCH);
  await expectRefusal(w, "MERGE_BLOCKED", "the plan's own branch");
  w.git("switch", "--orphan", "apart");
  await expectRefusal(w, "MERGE_BLOCKED", "has no commit yet");
  w.commit({ apart: "" });
  await expectRefusal(w, "MERGE_BLOCKED", "no history in common");

  w.git("switch", "-c", "side", "main");
  w.commit({ "README.md": "side" });
  w.git("switch", "main");
  w.commit({ "README.md": "main" });
  for (const operation of ["merge", "rebase", "cherry-pick"]) {
    fails(operation, "side");
    await expectRefusal(w, "MERGE_BLOCKED", `A ${operation} is in progress`);
    w.git(operation, "--abort");
  }
  w.write({ ".git/index.lock": "" });
  await expectRefusal(w, "MERGE_BLOCKED", "index.lock");
});

test("what the user does while the checks run is noticed, and Ctrl-C changes nothing", async () => {
  const w = await after(
    `# Work\n${goal("First", `test -f G1 || exit; test ! -f slow || { ${gateCommand("$(cat slow)")}; }`)}`,
  );
  const during = async (gate, act) => {
    w.commit({ slow: gate });
    const { child, result } = w.start(["merge", "--json"]);
    await w.reached(gate);
    const stopped = act(child) === true;
    const before = stateOf(w);
    if (!stopped) w.open(gate);
    const ended = await result;
    expect(stateOf(w)).toEqual(before);
    return ended;
  };
  expect((await during("commit", () => w.commit({ later: "" }))).json.error.message).toContain("main moved while");
  expect((await during("back", () => w.git("reset", "--hard", "HEAD^"))).json.error.message).toContain("main moved");
  expect((await during("switch", () => w.git("switch", "-c", "b"))).json.error.message).toContain("switched to b");
  expect((await during("stop", (child) => child.kill("SIGINT"))).code).toBe(130);
  expect(w.processes()).toEqual([]);
  expect((await during("write", () => w.write({ G1: "mine" }))).json.error.message).toContain(":\n  G1\n");
});

test("a plan that is not done needs --through, which does not owe a check that was red from the start", async () => {
  const owner = (t) => (t.goal === "G3" ? t.report("blocked") : t.write(t.goal));
  const w = await after(THREE.replace("\n", "\n\nCheck: `test -f G3`\n"), { owner }, 3);
  await expectRefusal(w, "WRONG_STATE", "not done. `steadyhand merge work --through G2`");
  await expectRefusal(w, "WRONG_STATE", "G3 of work has not landed", "--through", "G3");
  await expectRefusal(w, "NO_GOAL", "no goal G9", "--through", "G9");

  expect((await merge(w, "--through", "g1")).json).toMatchObject({ through: "G1", goals: ["G1"], checksPassed: 1 });
  expect(w.git("ls-files")).toBe("G1\nREADME.md");
  w.commit({ mine: "" });
  expect((await merge(w, "--through", "G2")).json).toMatchObject({ outcome: "merged", checksPassed: 2 });
  expect((await merge(w, "--through", "G1")).json.outcome).toBe("already_merged");
});

test("--through a goal that landed twice takes its second landing, and an earlier cut says what it lacks", async () => {
  const w = await after(`${ONE}${goal("Second", "test -f G2")}`, {
    owner: async (t) => {
      if (t.n === 2) await t.gate("again");
      t.write(t.goal, `${t.n}\n`);
    },
  });
  await w.cli("revise", "G1", "Once more.");
  await w.reached("again");
  await expectRefusal(w, "WRONG_STATE", "was sent back, and has not landed again", "--through", "G1");
  w.open("again");
  expect((await w.cli("resume")).code).toBe(0);

  expect((await merge(w, "--through", "G2")).json.warnings).toEqual([expect.stringContaining("G1 was sent back")]);
  expect(read(w, "G1")).toBe("1\n");
  expect((await merge(w, "--through", "G1")).json).toMatchObject({ goals: ["G1", "G2"], warnings: [] });
  expect(read(w, "G1")).toBe("2\n");
});

test("commits that the user added to the plan's branch are checked and merged with it", async () => {
  const w = await after(`# Work\n${goal("First", "grep -q 1 G1")}`);
  const add = (files) => {
    w.git("switch", BRANCH);
    w.commit(files);
    w.git("switch", "main");
  };
  add({ G1: "broken" });
  await expectRefusal(w, "CHECKS_FAILED", "`grep -q 1 G1` failed");
  add({ G1: "1, polished" });
  expect((await merge(w, "--through", "G1")).json.warnings).toEqual([expect.stringContaining("are left out")]);
  expect((await merge(w)).json).toMatchObject({ outcome: "fast_forwarded", checksPassed: 1 });
  expect(read(w, "G1")).toBe("1, polished");
});

test("work whose branch was deleted and pruned is merged all the same, and squashed work is not merged again", async () => {
  const w = await after();
  const tip = w.git("rev-parse", BRANCH);
  w.git("switch", "-c", "squashed");
  w.git("merge", "--squash", BRANCH);
  w.commit({});
  expect((await merge(w)).json.outcome).toBe("already_merged");

  w.git("switch", "main");
  w.git("branch", "-D", BRANCH);
  w.git("gc", "--prune=now");
  expect(() => w.git("cat-file", "-e", tip)).toThrow();
  expect((await merge(w)).json).toMatchObject({ outcome: "fast_forwarded", commit: tip });
});

test("a merge goes to the worktree it is run in, even once the plan's own is gone, and to no other repository", async () => {
  const w = world({ roles: { reviewer: null }, owner: (t) => t.write(t.goal) });
  const [linked, other] = ["linked", "other"].map((name) => join(w.root, name));
  w.git("worktree", "add", linked);
  w.git("clone", ".", other);
  await w.start(["run", "-"], { input: ONE, cwd: linked }).result;
  const { json } = await w.start(["merge", "work", "--json"], { cwd: other }).result;
  expect(json.error).toEqual({ code: "BAD_USAGE", message: expect.stringContaining(linked) });

  w.git("worktree", "remove", linked);
  w.commit({ mine: "" });
  expect((await merge(w)).json).toMatchObject({ outcome: "merged", into: "main", checksPassed: 1 });
});

test("a submodule's pointer is merged, and the user's files in it are left alone", async () => {
  const w = world({ roles: { reviewer: null }, owner: (t) => t.sh("touch G1; git -C lib checkout -q HEAD^") });
  const lib = join(w.root, "lib");
  w.commit({ version: "2" });
  w.git("clone", ".", lib);
  w.git("-c", "protocol.file.allow=always", "submodule", "add", lib, "lib");
  w.commit({});
  expect((await w.run(ONE)).code).toBe(0);
  w.commit({ mine: "" });
  w.write({ "lib/version": "edited" });
  w.git("config", "submodule.recurse", "true");

  const { json } = await merge(w);
  expect(json).toMatchObject({ outcome: "merged", warnings: [expect.stringContaining("git submodule update")] });
  expect([w.git("rev-parse", "HEAD:lib"), read(w, "lib/version")]).toEqual([
    w.git("-C", lib, "rev-parse", "HEAD^"),
    "edited",
  ]);
});

test("a shallow, partial clone that has moved on is merged into", async () => {
  const w = world({ roles: { reviewer: null }, owner: (t) => t.write(t.goal) });
  const cwd = join(w.root, "thin");
  for (const version of ["1", "2"]) w.commit({ version });
  w.git("config", "uploadpack.allowFilter", "true");
  w.git("clone", "--depth=2", "--filter=blob:none", `file://${w.repo}`, cwd);
  await w.start(["run", "-"], { input: ONE, cwd }).result;
  w.commit({ version: "3" });
  w.git("-C", cwd, "pull", "--ff-only");
  expect((await w.start(["merge", "--json"], { cwd }).result).json).toMatchObject({ outcome: "merged" });
  expect([read(w, "../thin/G1"), read(w, "../thin/version")]).toEqual(["x\n", "3"]);
});

test("a plan's own agent cannot merge it", async () => {
  const w = await after();
  const env = { STEADYHAND_SESSION: "s", STEADYHAND_PLAN: "work" };
  for (const flags of [[], ["--pr"]]) {
    expect((await w.start(["merge", "--json", ...flags], { env }).result).json.error.code).toBe("USER_ONLY");
  }
  expect(existsSync(join(w.repo, "G1"))).toBe(false);
});

test("status stops asking for a merge once the work is in the checked-out branch", async () => {
  const w = await after();
  for (const branch of [BRANCH, "main"]) {
    w.git("switch", branch);
    expect((await w.cli("status")).stdout).toContain("steadyhand merge work");
  }
  w.git("merge", BRANCH);
  for (const flags of [[], ["--watch"]]) {
    const { stdout } = await w.cli("status", ...flags);
    expect(stdout).toContain("Its work is in main.");
    expect(stdout).not.toContain("steadyhand merge");
  }
});
