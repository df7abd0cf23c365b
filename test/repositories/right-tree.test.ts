// A check that names another checkout by its full path would prove that checkout, and not the commit.

import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claimed } from "../attached/support.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, world } from "../support/world.ts";

const briefFor = (check) => `## Goal: Work\n\nCheck: \`${check}\`\n`;
const planWith = async (w, check, options) =>
  (await w.start(["plan", "-", "--json"], { input: briefFor(check), ...options }).result).json;
const FILES = { "test/a.sh": "", ".gitignore": ".venv/\n" };

test("every spelling of the user's checkout is refused, with the relative form", async () => {
  const w = world({ files: FILES });
  w.env.HOME = w.root;
  symlinkSync(w.repo, join(w.root, "my link"));
  w.git("worktree", "add", "-q", "../linked");
  for (const [check, fix] of [
    [`cd ${w.repo} && npm test`, "npm test"],
    ["cd ~/repo/test; sh a.sh", "cd ./test; sh a.sh"],
    ['sh "$HOME/repo/test/a.sh"', 'sh "./test/a.sh"'],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the shell's
    ['sh "${HOME}"/repo/test/a.sh', "./test/a.sh"],
    [`npm test --prefix=${w.repo}/`, "npm test --prefix=."],
    [`cc -I${w.repo}/test a.c`, "cc -I./test a.c"],
    [`PATH=/bin:${w.repo}/test:$PATH a.sh`, "PATH=/bin:./test:$PATH a.sh"],
    ["sh ~/my\\ link/test/a.sh", "./test/a.sh"],
    [`sh -c "cd '${w.root}/my link' && make"`, `sh -c "cd '.' && make"`],
    [`node -e "import('file://${w.repo}/test/a.sh')"`, "./test/a.sh"],
    [`sh ${w.root}/user/../repo/test/*.sh`, "./test/*.sh"],
    [`make -C ${w.root}/linked`, "make -C ."],
    [`test -f ${w.repo}/test/to-be-written.sh`, "test -f ./test/to-be-written.sh"],
    [`test ! -e ${w.repo}/new/folder/a.sh`, "test ! -e ./new/folder/a.sh"],
    ["cd ~ && cd repo && make", "."],
    [`cd ${w.root}/user; cd ..; sh repo/test/a.sh`, "./test/a.sh"],
    [`grep -rq TODO ${w.repo}/test`, "grep -rq TODO ./test"],
    [`grep -qf ${w.repo}/test/a.sh README.md`, "grep -qf ./test/a.sh README.md"],
    [`grep -q "$(cat ${w.repo}/test/a.sh)" README.md`, 'grep -q "$(cat ./test/a.sh)" README.md'],
    [`echo ' #' $# && make -C ${w.repo}`, "echo ' #' $# && make -C ."],
  ]) {
    const message = expect.stringContaining(`Use the relative path: \`${fix}\``);
    expect((await planWith(w, check)).error, check).toEqual({ code: "BAD_BRIEF", message });
  }
  expect((await w.cli("list", "--json")).json).toEqual([]);
});

test("a sibling, and what no commit has, may be named in full", async () => {
  const w = world({ files: FILES });
  w.write({ "data/set.csv": "", "big.csv": "" });
  mkdirSync(`${w.repo} copy`);
  const check =
    `${w.repo}/.venv/bin/python ${w.repo}/.venv ${w.repo}/data ${w.repo}/*.csv ${w.repo}-data "${w.repo} copy/a"
    $(pwd)${w.repo} https://example.invalid${w.repo} /mnt${w.repo} >/dev/null`.replace("\n", "");
  expect(await planWith(w, check)).toMatchObject({ status: "draft" });
});

test("a text that is searched for, a comment, and a name after a `cd` elsewhere are no paths into the checkout", async () => {
  const w = world({ files: FILES });
  for (const check of [
    `! grep -rn ${w.repo} test`,
    `cat Dockerfile | grep -qF -e 'WORKDIR ${w.repo}' && ! git grep -q -- "${w.repo}/test"`,
    `sh test/a.sh # and not the one in ${w.repo}`,
    `(cd ${w.root} && true) && echo repo`,
    `cd ${w.root} && cd "$OLDPWD" && echo repo`,
  ]) {
    expect(await planWith(w, check), check).toMatchObject({ status: "draft" });
  }
});

test("in a repository that holds the home folder, only what is tracked is refused", async () => {
  const w = world({ files: FILES });
  w.env.HOME = w.repo;
  expect(await planWith(w, "~/.cargo/bin/cargo test > ~/log")).toMatchObject({ status: "draft" });
  expect((await planWith(w, "sh ~/test/a.sh")).error.code).toBe("BAD_BRIEF");
});

test("the checks and setup of steadyhand.json are refused, with a path from its own folder", async () => {
  const w = world({ files: { ...FILES, "apps/web/a": "" } });
  for (const config of [{ setup: `sh ${w.repo}/test/a.sh` }, { checks: [`sh ${w.repo}/test/a.sh`] }]) {
    w.write({ "apps/web/steadyhand.json": config });
    expect((await planWith(w, "true", { cwd: join(w.repo, "apps/web") })).error).toEqual({
      code: "BAD_CONFIG",
      message: expect.stringMatching(/apps\/web\/steadyhand.json: .*`sh \.\.\/\.\.\/test\/a.sh`/),
    });
  }
  expect((await w.start(["doctor"], { cwd: join(w.repo, "apps/web") }).result).stdout).toContain("by its full path");
});

test("steering, an edit, the API and an import cannot bring one in", async () => {
  const w = world();
  const check = `cd ${w.repo} && true`;
  const before = await planWith(w, "true");
  const file = join(w.root, "goals.md");
  writeFileSync(file, `${briefFor(check)}\n${briefFor("true").replace("Work", "More")}`);
  const refusal = (code) => ({ error: { code, message: expect.stringContaining("by its full path") } });
  for (const args of [
    ["add", "More", "--check", check],
    ["split", "G1", "--file", file],
    ["criterion", "G1", "--check", check],
    ["check", check],
  ]) {
    expect((await w.cli("steer", ...args, "--reason", "Why not", "--json")).json).toEqual(refusal("BAD_STEER"));
  }
  const edit = w.start(["plan", "--edit", file, "--json"], { env: { EDITOR: "true" } });
  expect((await edit.result).json).toEqual(refusal("BAD_BRIEF"));

  const api = await serve(w);
  const steer = { steer: { kind: "check", command: check }, reason: "Why not" };
  expect((await api.post("/plans", { repo: w.repo, brief: briefFor(check) })).json).toEqual(refusal("BAD_BRIEF"));
  expect((await api.post(`/plans/${before.id}/steer`, steer)).json).toEqual(refusal("BAD_STEER"));
  const redraft = await api.request("PUT", `/plans/${before.id}/draft`, { text: briefFor(check) });
  expect(redraft.json).toEqual(refusal("BAD_BRIEF"));
  expect((await w.status()).revision).toBe(before.revision);

  const other = world();
  const out = join(w.root, "out");
  await w.cli("export", out);
  const goals = join(out, "goals.json");
  writeFileSync(goals, readFileSync(goals, "utf8").replace('"true"', `"cd ${other.repo}"`));
  expect((await other.cli("import", out, "--json")).json).toEqual(refusal("BAD_IMPORT"));
});

test("a planner or an owner that names its own checkout, or the user's, is sent back", async () => {
  const w = world({
    roles: { planner: "c", reviewer: null },
    planner: async (t) => {
      const goals = (check) => [{ title: "Greet", objective: "", criteria: [{ text: "It exists.", check }] }];
      await t.propose(goals(`test -f ${t.cwd}/hello.txt`));
      await t.propose(goals("true"), { checks: [`cd ${t.control}/../repo`] });
      await t.propose(goals("test -f hello.txt"));
    },
    owner: async (t) => {
      t.write("hello.txt");
      const suggestedGoals = [{ title: "More", criteria: [{ text: "More.", check: `cd ${t.cwd} && make` }] }];
      await t.call("report", { status: "done", summary: "Finished.", suggestedGoals });
      await t.report("done");
    },
  });
  expect((await w.cli("run", "-m", "Greet", "--yes", "--json")).json).toMatchObject({
    status: "done",
    suggestions: [],
  });
  expect(w.calls().map(({ ok }) => ok)).toEqual([false, false, true, false, true]);
  expect(w.calls()[0].text).toContain("Use the relative path: `test -f ./hello.txt`");
  expect((await w.kinds()).filter((kind) => kind === "call.refused")).toHaveLength(3);
});

test("an attached session is refused likewise", async () => {
  const { w, s } = await claimed({ brief: ONE_GOAL });
  const check = `cd ${w.repo} && true`;
  expect(await s.call("plan", { brief: briefFor(check) })).toMatch(/^BAD_BRIEF: .*full path/);
  const suggestedGoals = [{ title: "More", criteria: [{ text: "More.", check }] }];
  expect(await s.call("report", { status: "progress", summary: "So far.", suggestedGoals })).toMatch(
    /^BAD_CALL: .*full path/,
  );
});
