// Where `sync`, `submit` and hooks meet the arbiter, attached sessions, and the ways to merge.

import { execSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { attachedWorld, harness } from "../attached/support.ts";
import { world } from "../support/world.ts";
import { NO_REVIEWER, writeScript } from "./commit-support.ts";

const BRANCH = "steadyhand/work";
const goal = (title, check) => `\n## Goal: ${title}\n\nCheck: \`${check}\`\n`;
const ONE = `# Work\n${goal("One", "test -f one.txt")}`;
const filesOn = (w, branch) => w.git("ls-tree", "--name-only", branch).split("\n");

test("what the user handed in outlasts the arbiter's reset", async () => {
  const w = world({
    roles: { ...NO_REVIEWER, arbiter: "c" },
    owner: async (t) => {
      t.write(t.n < 3 ? "wrong.txt" : "one.txt");
      if (t.n < 3) await t.report("blocked", "I cannot.");
    },
    arbiter: (t) => t.rule(t.n === 1 ? "escalate" : "reset"),
  });
  expect((await w.run(ONE)).code).toBe(3);
  writeFileSync(join((await w.cli("open", "G1", "--json")).json.path, "user.txt"), "user\n");
  await w.cli("submit");
  expect((await w.cli("resume")).code).toBe(0);
  expect(filesOn(w, BRANCH)).toEqual(["README.md", "one.txt", "user.txt"]);
});

test("a sync that has a question does not hold up the user's fix, on either branch", async () => {
  const w = world({
    files: { "steadyhand.json": { checks: ["test ! -f broken || test -f mended"] } },
    roles: NO_REVIEWER,
    owner: (t) => (t.goal === "G1" ? t.write("one.txt") : t.report("blocked", "Your branch is broken.")),
  });
  await w.run(ONE);
  w.commit({ broken: "" });
  expect((await w.cli("sync")).code).toBe(3);
  w.git("rm", "-q", "broken");
  w.commit({});
  expect((await w.cli("sync")).code).toBe(0);

  w.commit({ broken: "" });
  expect((await w.cli("sync")).code).toBe(3);
  w.git("switch", "-q", BRANCH);
  w.commit({ mended: "" });
  w.git("switch", "-q", "main");
  w.script({ owner: (t) => t.report(t.has("mended") ? "done" : "blocked") });
  expect((await w.answer("It is mended on the plan's branch.")).json.status).toBe("done");
  expect([w.git("rev-list", `${BRANCH}..main`), filesOn(w, BRANCH).includes("mended")]).toEqual(["", true]);
});

test("an owner can see both sides of a conflict that has no markers", async () => {
  const w = world({
    files: { "one.txt": "old\n" },
    roles: NO_REVIEWER,
    owner: (t) => {
      if (t.goal === "G1") return t.write("one.txt", "agent\n");
      const commands = t.prompt.match(/git diff HEAD\S+/g);
      t.write(`${t.control}/seen`, commands.map((one) => `${t.sh(`${one} --name-status`).trim()}\n`).join(""));
    },
  });
  await w.run(ONE.replace("test -f", "grep -q agent"));
  w.git("rm", "-q", "one.txt");
  w.commit({});
  await w.cli("sync");
  expect(w.lines("seen")).toEqual(["M\tone.txt", "D\tone.txt"]);
});

test.each(["--squash", "--rebase"])("work that was taken with %s is not merged again by a sync", async (style) => {
  const w = world({
    roles: NO_REVIEWER,
    owner: (t) => {
      if (t.goal === "G1") for (const name of ["one.txt", "plan-drops.txt", "user-drops.txt"]) t.write(name, name);
      if (t.goal !== "G2") return;
      t.remove("plan-drops.txt");
      t.write("two.txt");
    },
  });
  await w.run(`${ONE}${goal("Two", "test -f two.txt")}`);
  w.commit({ "user.txt": "1\n" });
  expect((await w.cli("merge", style, "--through", "G1")).code).toBe(0);
  w.git("rm", "-q", "user-drops.txt");
  w.commit({});
  const before = w.git("rev-parse", "main");

  expect((await w.cli("sync")).code).toBe(0);
  expect((await w.cli("merge", style)).code).toBe(0);
  expect(filesOn(w, "main")).toEqual(["README.md", "one.txt", "two.txt", "user.txt"]);
  expect(w.git("log", "--format=%s", `${before}..main`)).toBe("Two");
});

test("an attached session is told how to get what a formatter changed, without which `merge` is blocked", async () => {
  const w = attachedWorld({ roles: NO_REVIEWER });
  writeScript(w, ".git/hooks/pre-commit", "test ! -f one.txt || echo formatted > one.txt");
  const session = harness(w, "one");
  await session.call("plan", { brief: ONE });
  await session.call("claim");
  w.write({ "one.txt": "plain\n" });
  execSync(/`(git .* git apply)`/.exec(await session.done())[1], { cwd: w.repo, env: w.env });
  expect((await w.cli("merge", "--through", "G1")).code).toBe(0);
  expect([w.git("show", "main:one.txt"), w.git("status", "--short")]).toEqual(["formatted", ""]);
});

test("a branch that was rewritten is not said to have only moved on", async () => {
  const w = world({ roles: NO_REVIEWER, owner: (t) => t.write("one.txt") });
  w.commit({ "mistake.txt": "" });
  await w.run(ONE);
  w.git("rm", "-q", "mistake.txt");
  w.git("commit", "-q", "--amend", "--allow-empty", "-m", "Amended");
  expect((await w.status()).notices[0].text).toContain("the plan still has 1 commit that main no longer has");
});

test("a sync leaves the goals of an attended plan to the user's own sessions", async () => {
  const w = attachedWorld({ roles: NO_REVIEWER });
  await harness(w, "one").call("plan", { brief: ONE });
  w.commit({ "user.txt": "1\n" });
  const { json } = await w.cli("sync", "--json");
  expect([json.attended, json.goals.map(({ status }) => status), w.turns()]).toEqual([true, ["pending", "done"], []]);
});
