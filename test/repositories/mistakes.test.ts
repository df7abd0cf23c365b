// An owner's ordinary mistakes with git neither halt the plan, nor land, nor lose work.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { world } from "../support/world.ts";
import { ALONE, ANY_WORK, keptCopy, landed, noticesOf, runSideBySide } from "./support.ts";

const DIVERGE =
  "git checkout -qb side; echo side > README.md; git commit -qam side; git checkout -q work; echo mine > README.md; git commit -qam mine";

describe("a merge that the owner left half-way", () => {
  test.each(["merge", "rebase", "cherry-pick"])("by `git %s` goes back, and no marker lands", async (verb) => {
    const w = world({
      roles: ALONE,
      owner: `(t) => t.sh(t.n === 1 ? "${DIVERGE}; git ${verb} side; touch hello.txt" : "echo both > README.md")`,
    });
    const { json } = await w.run();
    expect(w.git("show", `${json.branch}:README.md`)).toBe("both");
    expect(w.turns()[1].prompt).toMatch(/Left out: `README.md`, since it has the conflict markers/);
  });

  test.each(["merge", "rebase"])("by `git %s --autostash` does not lose what that put aside", async (verb) => {
    const w = world({
      roles: ALONE,
      files: { "app.js": "" },
      owner: `(t) => t.sh("${DIVERGE}; echo hours > app.js; git ${verb} --autostash side; echo both > README.md")`,
    });
    const [notice] = noticesOf((await w.run(ANY_WORK)).json);
    expect(notice.paths).toContain("app.js");
    expect(keptCopy(notice, "stash-0.patch")).toContain("+hours");
  });
});

test("a file that is not in the encoding that its attributes name goes back", async () => {
  const w = world({
    roles: ALONE,
    files: { ".gitattributes": "*.ps1 working-tree-encoding=UTF-16\n" },
    owner: (t) => t.sh(t.n === 1 ? "touch hello.txt; echo plain > run.ps1" : "rm run.ps1"),
  });
  expect((await w.run()).json).toMatchObject({ status: "done", notices: [] });
  expect(w.turns()[1].prompt).toMatch(/Left out: `run.ps1`.*BOM/);
});

test("a link to packages that are installed elsewhere stays out", async () => {
  const w = world({
    roles: ALONE,
    files: { ".gitignore": "node_modules/\n" },
    owner: (t) => t.sh("touch hello.txt; ln -s $HOME node_modules; git add -A"),
  });
  const { json } = await w.run();
  expect(landed(w, json)).toEqual(["hello.txt"]);
  expect(json.notices).toMatchObject([{ kind: "left_out", paths: ["node_modules"] }]);
});

test("work on a branch with no history in common is named and kept", async () => {
  const w = world({
    roles: ALONE,
    owner: (t) =>
      t.sh("git switch -q --orphan pages; echo site > index.html; git add -A; git commit -qm x; git switch -q work"),
  });
  const [notice] = noticesOf((await w.run(ANY_WORK)).json);
  expect(notice).toMatchObject({ paths: ["index.html"], text: expect.stringContaining("A copy is kept") });
});

test("work in a worktree that a rule ignores is named and kept, and is not called no change of the owner's", async () => {
  const w = world({
    roles: ALONE,
    files: { ".gitignore": ".claude/\n" },
    owner: (t) => t.sh("git worktree add -q .claude/worktrees/idea; echo mine > .claude/worktrees/idea/draft.txt"),
  });
  const { json } = await w.run(ANY_WORK);
  expect(keptCopy(noticesOf(json)[0], ".claude/worktrees/idea/draft.txt")).toBe("mine\n");
  expect(noticesOf(json, "no_change")[0].text).toBe("It has no change to land, so no commit was made.");
});

describe("submodules", () => {
  test("goals that each add one resolve their conflict in `.gitmodules`, and neither undoes the other", async () => {
    const library = world({ files: { version: "1" } });
    const w = world({
      roles: ALONE,
      env: { LIBRARY: library.repo },
      owner: async (t) => {
        if (t.n > 1) return t.sh("sed -i -e '/^<<<<<<</d;/^>>>>>>>/d' -e \"s|^=======|url = $LIBRARY|\" .gitmodules");
        await t.gate(t.goal);
        t.sh(`touch ${t.goal}; git -c protocol.file.allow=always submodule -q add "$LIBRARY" lib${t.goal}`);
      },
    });
    const json = await runSideBySide(w);
    expect(landed(w, json)).toEqual([".gitmodules", "G1", "G2", "libG1", "libG2"]);
    expect(json).toMatchObject({ status: "done", notices: [{ kind: "unshown" }, { kind: "unshown" }] });
  });

  test("one that only the owner could fetch is not taken for the owner's work", async () => {
    const library = world({ files: { version: "1" } });
    const w = world({
      roles: ALONE,
      env: { LIBRARY: library.repo },
      owner: (t) => t.sh('touch hello.txt; git clone -q "$LIBRARY" lib'),
    });
    w.git("-c", "protocol.file.allow=always", "submodule", "add", library.repo, "lib");
    w.git("config", "-f", ".gitmodules", "submodule.lib.url", join(w.root, "gone"));
    w.commit({});
    w.git("submodule", "deinit", "-f", "lib");
    expect(noticesOf((await w.run()).json)).toEqual([]);
  });
});
