import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { BRANCH, messageOf, NO_REVIEWER, writeScript } from "./commit-support.ts";

const BRIEF = `# Greet

## Goal: One

- It is there. Check: \`test -f hello.txt && test ! -f veto\`

## Goal: Two

- It is changed. Check: \`grep -q G2 hello.txt\`
`;

/** Its second goal changes the line that its first wrote. */
async function finished() {
  const w = world({
    roles: NO_REVIEWER,
    owner: async (t) => {
      t.write("hello.txt", `${t.goal}\n`);
      await t.call("report", { status: "done", summary: "Done.", commitMessage: `feat: do ${t.goal}` });
    },
  });
  expect((await w.run(BRIEF)).code).toBe(0);
  return w;
}

const merge = async (w, ...args) => (await w.cli("merge", "--json", ...args)).json;
const subjects = (w, since) => w.git("log", "--reverse", "--format=%s", `${since}..`).split("\n");
const head = (w) => w.git("rev-parse", "HEAD");

test("merge.ff is honoured, and bad flags are refused", async () => {
  const w = await finished();
  const base = head(w);
  w.git("config", "merge.ff", "false");
  expect(await merge(w)).toMatchObject({ outcome: "merged", checksPassed: 0 });
  expect(w.git("log", "-1", "--format=%P %T %s")).toBe(
    `${base} ${w.git("rev-parse", BRANCH)} ${w.git("rev-parse", `${BRANCH}^{tree}`)} Merge branch '${BRANCH}' into main`,
  );
  w.git("reset", "--hard", base);
  w.git("config", "merge.ff", "only");
  expect((await merge(w)).outcome).toBe("fast_forwarded");

  w.git("reset", "--hard", base);
  w.commit({ mine: "" });
  const moved = head(w);
  const advice = "Run `steadyhand sync greet --from main` first, or merge with --rebase";
  expect((await merge(w)).error).toMatchObject({ code: "MERGE_BLOCKED", message: expect.stringContaining(advice) });
  for (const flags of ["--squash --rebase", "--pr --squash", "--rebase -m text"])
    expect((await merge(w, ...flags.split(" "))).error.code).toBe("BAD_USAGE");
  expect(head(w)).toBe(moved);
});

test.each([
  ["--squash", "squashed", ["Greet"]],
  ["--rebase", "rebased", ["feat: do G1", "feat: do G2"]],
])("%s is checked first, is known to status, and can be done in parts", async (flag, outcome, expected) => {
  const w = await finished();
  w.commit({ veto: "" });
  const vetoed = head(w);
  expect([(await merge(w, flag)).error.code, head(w)]).toEqual(["CHECKS_FAILED", vetoed]);
  w.git("mv", "veto", "mine");
  w.commit({});
  const moved = head(w);

  expect((await merge(w, flag, "--through", "G1")).outcome).toBe(outcome);
  expect((await w.cli("status")).stdout).not.toContain("Its work is in");
  expect((await merge(w, flag)).outcome).toBe(outcome);
  expect(subjects(w, moved)).toEqual(["feat: do G1", "feat: do G2"]);

  w.git("reset", "--hard", moved);
  expect(await merge(w, flag)).toMatchObject({ outcome, checksPassed: 2, commit: head(w) });
  expect(subjects(w, moved)).toEqual(expected);
  expect([w.git("ls-files"), w.git("status", "--porcelain")]).toEqual(["README.md\nhello.txt\nmine", ""]);
  w.commit({ "hello.txt": "edited since\n" });
  expect((await w.cli("status")).stdout).toContain("Its work is in main.");
  expect((await merge(w)).outcome).toBe("already_merged");
});

test("a rebase keeps authors, and the resolution of a conflict that was merged into the plan's branch", async () => {
  const w = await finished();
  w.commit({ "hello.txt": "mine\n" });
  const moved = head(w);
  w.git("switch", "-q", BRANCH);
  expect(() => w.git("merge", "main")).toThrow();
  w.commit({ "hello.txt": "mine\nG2\n" });
  w.write({ polish: "" });
  w.git("add", "polish");
  w.git("commit", "-qm", "fix: polish", "--author", "Other <other@example.invalid>");
  w.git("switch", "-q", "main");
  const { outcome, warnings } = await merge(w, "--rebase");
  expect([outcome, warnings.at(-1)]).toEqual(["rebased", expect.stringContaining("became one commit")]);
  expect(w.git("log", "--format=%an %s", `${moved}..`)).toBe("Other fix: polish\nTest feat: do G1");
  expect(w.git("diff", "main", BRANCH)).toBe("");
});

test("hooks judge a merge's commit, and what they change is checked", async () => {
  const w = await finished();
  const base = head(w);
  writeScript(w, ".git/hooks/commit-msg", 'head -1 "$1" | grep -q "^feat: " || { echo "No type."; exit 1; }');
  w.git("config", "merge.ff", "false");
  const { error } = await merge(w);
  expect([error.code, head(w)]).toEqual(["MERGE_BLOCKED", base]);
  expect(error.message).toMatch(/No type\..*--message/s);

  writeScript(w, ".git/hooks/pre-commit", "echo broken > hello.txt; git add hello.txt");
  expect([(await merge(w, "-m", "feat: greet")).error.code, head(w)]).toEqual(["CHECKS_FAILED", base]);

  writeScript(w, ".git/hooks/pre-commit", "echo formatted >> hello.txt; git add hello.txt");
  expect(await merge(w, "--squash")).toMatchObject({ outcome: "squashed", checksPassed: 2 });
  expect(messageOf(w, "HEAD")).toMatch(/^feat: do G1\n\n\* feat: do G2\n\nSteadyhand-Plan: greet\n/);
  expect(w.git("show", "HEAD:hello.txt")).toBe("G2\nformatted");
});

test("the API squashes with a message, and refuses two styles at once", async () => {
  const w = await finished();
  const server = await serve(w);
  expect((await server.post("/plans/greet/merge", { squash: true, rebase: true })).json.error.code).toBe("BAD_USAGE");
  const { json } = await server.post("/plans/greet/merge", { squash: true, message: "feat: greet" });
  expect([json.outcome, w.git("log", "--format=%s")]).toEqual(["squashed", "feat: greet\nBy the user"]);
});
