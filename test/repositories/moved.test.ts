// A repository whose folder is renamed, moved, copied or replaced.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { ONE_GOAL, until, world } from "../support/world.ts";

/** Folders are named from the world's root, in which the repository starts as `repo`. */
function movable(options = {}) {
  const w = world({ roles: { reviewer: null }, ...options });
  const at = (folder, ...args) => w.start(args, { cwd: join(w.root, folder), input: ONE_GOAL }).result;
  return Object.assign(w, {
    at,
    sh: (script) => execFileSync("sh", ["-ec", script], { cwd: w.root, env: w.env, encoding: "utf8", stdio: "pipe" }),
    plansAt: async (folder) => (await at(folder, "list", "--json")).json.map(({ id }) => id),
  });
}

const NEEDS_ENV = {
  files: { ".gitignore": ".env", ".env": "", "steadyhand.json": { copy: [".env"], checks: ["test -f .env"] } },
};
/** As 0.1.0 left a home. */
const FORGET = "rm -r home/locations";
/** What `mv` does between file systems. */
const COPY_AWAY = "cp -r repo moved; rm -rf repo";

test.each([
  ["renamed", "mv repo moved"],
  ["moved to another file system", COPY_AWAY],
  ["renamed with no record of where it was", `${FORGET}; mv repo moved`],
])("a draft is worked, opened, merged and cleaned in a repository that was %s", async (_, move) => {
  const w = movable(NEEDS_ENV);
  await w.at("repo", "plan", "-");
  w.sh(move);
  expect(await w.plansAt("moved")).toEqual(["greet"]);
  expect((await w.at("moved", "accept", "--json")).json).toMatchObject({ status: "done", repo: join(w.root, "moved") });
  expect(existsSync(join((await w.at("moved", "open", "--json")).json.path, ".env"))).toBe(true);
  expect((await w.at("moved", "merge")).code).toBe(0);
  expect(existsSync(join(w.root, "moved/hello.txt"))).toBe(true);
  expect((await w.at("moved", "clean", "--json")).json.keptBytes).toBe(0);
});

test.each([
  ["a rename", "mkdir far; mv repo far/moved"],
  ["a rename with no record", `${FORGET}; mkdir far; mv repo far/moved`],
  ["a move to another file system", `${COPY_AWAY}; mkdir far; mv moved far`],
])("after %s, neither an older clone nor a new one at the old path takes the plans", async (_, move) => {
  const w = movable();
  w.sh("git clone -q repo older");
  await w.run();
  w.sh(`${move}; git clone -q far/moved repo`);
  expect(await w.plansAt("older")).toEqual([]);
  expect(await w.plansAt("repo")).toEqual([]);
  expect((await w.at("repo", "verify", "greet")).stderr).toContain("where something else is now");
  expect((await w.run()).json).toMatchObject({ id: "greet-2", status: "done" });
  expect(await w.plansAt("far/moved")).toEqual(["greet"]);
  expect(await w.plansAt("repo")).toEqual(["greet-2"]);
});

test("an older clone at the same commit does not take a draft, which has no branch to tell them apart", async () => {
  const w = movable();
  w.sh("git clone -q repo older");
  await w.at("repo", "plan", "-");
  w.sh("mkdir far; mv repo far/moved");
  await w.at("older", "plan", "-");
  expect([await w.plansAt("older"), await w.plansAt("far/moved")]).toEqual([["greet-2"], ["greet"]]);
});

test("a copy has no plans while the original is there, also under another name, and gives back what it took", async () => {
  const w = movable();
  await w.run();
  w.sh(`cp -r repo copy; ${FORGET}`);
  expect(await w.plansAt("copy")).toEqual([]);
  expect(await w.plansAt("repo")).toEqual(["greet"]);
  w.sh("mv repo renamed");
  expect(await w.plansAt("copy")).toEqual([]);
  w.sh("mkdir far; mv renamed far");
  expect(await w.plansAt("copy")).toEqual(["greet"]);
  expect((await w.at("far/renamed", "status", "--json")).json.repo).toBe(join(w.root, "far/renamed"));
  expect(await w.plansAt("copy")).toEqual([]);
});

test("a merged plan whose branch is deleted follows a restore from a backup, and a move", async () => {
  const w = movable();
  await w.run();
  await w.cli("merge");
  w.git("branch", "-d", "steadyhand/greet");
  w.sh("cp -r repo backup; rm -rf repo; mv backup repo");
  expect(await w.plansAt("repo")).toEqual(["greet"]);
  w.sh(COPY_AWAY);
  expect(await w.plansAt("moved")).toEqual(["greet"]);
});

test("a move in the middle of a turn pauses the plan with the fix, and the owner's work is kept", async () => {
  const w = movable({
    ...NEEDS_ENV,
    owner: async (t) => {
      t.write("hello.txt");
      await t.gate("working");
    },
  });
  const run = w.startRun();
  await w.reached("working");
  w.sh("mv repo moved; git clone -q moved repo");
  w.open("working");
  const lost = { code: "NO_REPOSITORY", message: expect.stringContaining("`steadyhand list` in its new folder") };
  expect((await run.result).json.error).toMatchObject(lost);
  expect((await w.at(".", "resume", "greet", "--json")).json.error).toMatchObject(lost);
  expect((await w.at("moved", "resume", "greet", "--json")).json.status).toBe("done");
  expect(w.turns("owner")).toHaveLength(1);
  expect(w.sh("git -C moved show steadyhand/greet:hello.txt; git -C repo branch --list 'steadyhand/*'")).toBe("x\n");
});

test("a worker says that the folder is missing, and goes on once the plan has followed", async () => {
  const w = movable({ owner: (t) => (t.n === 1 ? t.gate("working") : t.write("hello.txt")) });
  const run = w.startRun();
  await w.reached("working");
  run.child.kill("SIGTERM");
  await run.result;
  w.sh("mv repo moved");
  const worker = w.start(["worker"], { cwd: w.root });
  await until(() => `${worker.seen.stdout}${worker.seen.stderr}`.includes(`no longer at ${w.repo}`));
  await until(async () => (await w.at("moved", "status", "--json")).json.status === "done");
});

test("a plan goes on in the main work tree once its own worktree is removed", async () => {
  const w = movable();
  w.git("worktree", "add", "-q", "../linked");
  await w.at("linked", "plan", "-");
  expect((await w.status()).repo).toBe(join(w.root, "linked"));
  w.git("worktree", "remove", "../linked");
  expect((await w.at(".", "accept", "greet", "--json")).json.error.code).toBe("NO_REPOSITORY");
  expect((await w.cli("accept", "--json")).json).toMatchObject({ status: "done", repo: w.repo });
});

test("a chat follows too", async () => {
  const w = withChatAgents(movable());
  const api = await serve(w);
  const { json: chat } = await api.post("/sessions", { agent: "chat", repo: w.repo });
  w.sh("mv repo moved");
  const makePlan = async () => (await api.post(`/sessions/${chat.id}/plan`, { text: ONE_GOAL })).json;
  expect((await makePlan()).error.message).toContain("no longer at");
  await w.plansAt("moved");
  expect((await makePlan()).repo).toBe(join(w.root, "moved"));
});

test("status starts no git where nothing has moved, nor again after a move", async () => {
  const w = movable();
  await w.at("repo", "plan", "-");
  w.sh("mv repo moved");
  await w.plansAt("moved");
  for (const [folder, ...plan] of [["moved"], [".", "greet"]]) {
    const options = { cwd: join(w.root, folder), env: { PATH: w.control } };
    expect((await w.start(["status", "--json", ...plan], options).result).json.id).toBe("greet");
  }
});
