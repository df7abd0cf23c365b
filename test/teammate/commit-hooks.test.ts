import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CONFINEMENT, ONE_GOAL, world } from "../support/world.ts";
import { BRANCH, messageOf, NO_REVIEWER, TRAILERS, writeScript } from "./commit-support.ts";

test("the owner's message is kept by a later turn that gives none, and the report has it", async () => {
  const w = world({
    owner: async (t) => {
      t.write("hello.txt", `try ${t.n}\n`);
      const first = { summary: "See hello.txt.", commitMessage: "feat: greet\n\nPeople like it." };
      await t.call("report", { status: "done", ...(t.n === 1 ? first : { summary: "You were right." }) });
    },
    reviewer: (t) => (t.n === 1 ? t.revise("Again.") : t.approve()),
  });
  w.git("commit", "-q", "--allow-empty", "-m", "docs(site): an earlier subject");
  expect((await w.run()).code).toBe(0);
  expect(messageOf(w)).toBe(`feat: greet\n\nPeople like it.\n\n${TRAILERS}`);
  expect(w.turns("owner")[0].prompt).toContain("- docs(site): an earlier subject");
  const report = (await w.cli("report")).stdout;
  expect(report).toContain("People like it.");
  expect(report).not.toContain("You were right.");
});

test("refusals go to the owner before any check, and a new message alone mends one", async () => {
  const w = world({
    roles: NO_REVIEWER,
    owner: async (t) => {
      t.write("hello.txt", t.n === 1 ? "DEBUG\n" : "hello\n");
      await t.call("report", { status: "done", summary: "Done.", commitMessage: t.n < 3 ? "Greet" : "T#7 Greet" });
    },
  });
  writeScript(w, ".git/hooks/pre-commit", '! git diff --cached | grep -q DEBUG || { echo "No debugging."; exit 1; }');
  // No message that steadyhand tries at the start meets this rule.
  writeScript(
    w,
    ".git/hooks/commit-msg",
    'grep -q "^T#" "$1" || { echo "Name a ticket."; exit 1; }\necho "Change-Id: I1" >> "$1"',
  );
  const { code, json } = await w.run(ONE_GOAL.replace("test -f hello.txt", 'cat hello.txt >> "$CONTROL/checked"'));
  expect([code, json.notices]).toEqual([0, []]);
  const [, second, third] = w.turns("owner");
  expect(second.prompt).toContain("No debugging.");
  expect(third.prompt).toContain("Name a ticket.");
  expect(w.lines("checked")).not.toContain("DEBUG");
  expect(messageOf(w)).toBe(`T#7 Greet\n\n${TRAILERS}\nChange-Id: I1`);
  expect(json.goals[0].criteria[0].evidence.commit).toBe(w.git("rev-parse", BRANCH));
});

test("a formatter's changes are checked, reach the owner and land, and nothing else that it writes does", async () => {
  const w = world({
    owner: async (t) => {
      if (t.n === 1) t.write("hello.txt", "hello\n");
      else t.write("seen.txt", t.read("hello.txt"));
    },
    reviewer: (t) => (t.n === 1 ? t.revise("More.") : t.approve()),
  });
  // Like the formatters of the pre-commit framework, it stages nothing, and fails if it changed a file.
  writeScript(
    w,
    "tools/format",
    `cd "$(dirname "$0")/../.."; echo cache > .format-cache; echo touched >> README.md
    grep -qs hello hello.txt || exit 0
    echo HELLO > hello.txt; exit 1`,
  );
  w.commit({});
  symlinkSync("../../tools/format", join(w.repo, ".git/hooks/pre-commit"));
  const { code } = await w.run(ONE_GOAL.replace("test -f", "grep -q HELLO"));
  expect([code, w.turns("owner").length]).toEqual([0, 2]);
  expect(w.git("diff", "--name-only", "main", BRANCH)).toBe("hello.txt\nseen.txt");
  expect(w.git("show", `${BRANCH}:seen.txt`)).toBe("HELLO");
  expect(w.git("status", "--porcelain")).toBe("");
});

test.each([
  ["refuse anything", 'echo "Not today."; exit 1', /refused every commit.*Not today/s],
  ["cannot run", 'cat "$1" > /dev/null 2>&1; no-such-linter', /cannot run.*no-such-linter/s],
])("hooks that %s are waived before the first turn, and in the merge too", async (_, body, why) => {
  const w = world({ roles: NO_REVIEWER });
  for (const name of ["pre-commit", "commit-msg"]) writeScript(w, join(w.env.HOME, "hooks", name), body);
  w.git("config", "--global", "core.hooksPath", "~/hooks");
  const { code, json } = await w.run();
  expect([code, w.turns("owner").length]).toEqual([0, 1]);
  const waived = { kind: "waived", text: expect.stringMatching(why) };
  expect(json.notices).toMatchObject([waived, waived]);
  const kinds = await w.kinds();
  expect(kinds.lastIndexOf("plan.noticed")).toBeLessThan(kinds.indexOf("turn.started"));
  expect((await w.cli("merge", "--squash")).code).toBe(0);
});

test("an owner cannot get past a hook by changing it", async () => {
  const w = world({
    roles: NO_REVIEWER,
    owner: (t) => t.sh("echo DEBUG > hello.txt; echo 'exit 0' > .githooks/pre-commit"),
  });
  writeScript(w, ".githooks/pre-commit", "! grep -s DEBUG hello.txt");
  w.commit({});
  w.git("config", "core.hooksPath", ".githooks");
  const { json } = await w.run();
  expect(json.goals[0].status).toBe("needs_you");
  expect(JSON.stringify(json)).toContain(".githooks/pre-commit: it decides what the repository's git hooks accept");
});

test.skipIf(CONFINEMENT === "none")("a hook is confined", async () => {
  const w = world({ roles: NO_REVIEWER });
  writeScript(w, ".git/hooks/pre-commit", `echo ran >> "$CONTROL/hook"; touch ${w.repo}/stray; exit 0`);
  expect((await w.run()).code).toBe(0);
  expect(w.lines("hook")).toHaveLength(2);
  expect(existsSync(join(w.repo, "stray"))).toBe(false);
});

test("a worker that is killed in a hook is followed by one that runs it again, with no new turn", async () => {
  const w = world({ roles: NO_REVIEWER });
  writeScript(
    w,
    ".git/hooks/pre-commit",
    `test -f hello.txt || exit 0
    echo formatted >> hello.txt; git add hello.txt; touch "$CONTROL/hook.reached"
    until test -f "$CONTROL/hook.open"; do sleep 0.05; done`,
  );
  const run = w.startRun();
  await w.reached("hook");
  run.child.kill("SIGKILL");
  await run.result;
  w.open("hook");
  expect([(await w.cli("resume")).code, w.turns("owner").length]).toEqual([0, 1]);
  expect(w.git("show", `${BRANCH}:hello.txt`)).toBe("x\nformatted");
});
