// What lands is what the owner meant, and what cannot land is named and kept.

import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { freeze, midTurn } from "../faults/support.ts";
import { until, world } from "../support/world.ts";
import { ALONE, ANY_WORK, briefFor, keptCopy, landed, noticesOf } from "./support.ts";

describe("what the owner told git", () => {
  test("a file that it added by force lands, also after its checkout was filled again", async () => {
    const w = world({
      roles: ALONE,
      files: { ".gitignore": "lib/\n", "shared.txt": "base\n" },
      owner: async (t) => {
        if (t.goal === "G1") return t.gate("first").then(() => t.write("shared.txt", "one\n"));
        t.write("shared.txt", t.n === 1 ? "two\n" : "both\n");
        if (t.n > 1) return;
        t.write("lib/core.js");
        t.write("lib/scratch.js");
        t.sh("git add -f lib/core.js");
        await t.gate("second");
      },
    });
    const brief =
      "## Goal: One\n\nCheck: `! grep base shared.txt`\n\n## Goal: Two\n\nAfter: none\n\nCheck: `test -f lib/core.js`\n";
    const run = w.startRun(brief);
    await w.reached("second");
    w.open("first");
    await until(async () => (await w.kinds()).includes("goal.landed"));
    w.open("second");
    const { json } = await run.result;
    expect(await w.kinds()).toContain("goal.conflicted");
    expect(landed(w, json)).toEqual(["lib/core.js", "shared.txt"]);
    expect(json.notices).toEqual([]);
  });

  test("a file that it took out of git and ignored is deleted, and a mode that it staged lands", async () => {
    const w = world({
      roles: ALONE,
      files: { "local.db": "x", "run.sh": "true\n" },
      owner: (t) => t.sh("git rm -q --cached local.db; echo local.db > .gitignore; git update-index --chmod=+x run.sh"),
    });
    const { json } = await w.run(briefFor("test -x run.sh"));
    expect(w.git("diff", "--name-status", "main", json.branch)).toBe("A\t.gitignore\nD\tlocal.db\nM\trun.sh");
  });

  test.each([
    ["a stash", "echo more >> README.md; git stash -q", "stash-0.patch"],
    [
      "a stash of a new file",
      "git rm -q --cached README.md; git commit -qm x; echo more >> README.md; git stash -qu; git reset -q --hard HEAD^",
      "stash-0-untracked.patch",
    ],
  ])("work left in %s is a notice, and is kept", async (_, script, patch) => {
    const w = world({
      roles: ALONE,
      owner: `(t) => { t.sh(${JSON.stringify(script)}); t.write("hello.txt"); }`,
    });
    const { json } = await w.run();
    expect(json).toMatchObject({ status: "done", notices: [{ kind: "left_out", goal: "G1", paths: ["README.md"] }] });
    expect(keptCopy(json.notices[0], patch)).toContain("+more");
  });

  test("a submodule that it added lands as one", async () => {
    const library = world({ files: { version: "1" } });
    const w = world({
      roles: ALONE,
      env: { LIBRARY: library.repo },
      owner: (t) => t.sh('git -c protocol.file.allow=always submodule -q add "$LIBRARY" lib'),
    });
    const { json } = await w.run(briefFor("test -f lib/version"));
    expect(w.git("ls-tree", json.branch, "lib")).toMatch(/^160000 /);
    expect(json.notices).toEqual([]);
  });
});

test("a new file in a folder under `copy` lands, and a change to a copied one is named and kept", async () => {
  const w = world({
    roles: ALONE,
    files: { "steadyhand.json": { copy: ["config"] }, "config/app.json": "{}" },
    owner: (t) => {
      t.write("config/new.json", "{}");
      t.write("config/local.json", "changed");
    },
  });
  w.write({ "config/local.json": "mine", "config/other.json": "mine" });
  const { json } = await w.run(briefFor("test -f config/new.json"));
  expect(landed(w, json)).toEqual(["config/new.json"]);
  expect(json.notices).toMatchObject([{ kind: "left_out", paths: ["config/local.json"] }]);
  expect(keptCopy(json.notices[0], "config/local.json")).toBe("changed");
});

describe("a submodule", () => {
  function withSubmodule(options) {
    const library = world({ files: { version: "1" } });
    const w = world(options);
    w.git("-c", "protocol.file.allow=always", "submodule", "add", library.repo, "lib");
    w.commit({});
    return { w, library };
  }

  test.each([
    ["an edit", ""],
    ["a commit", "git -C lib add -A; git -C lib commit -qm mine"],
  ])(
    "with %s inside goes back by name, is a notice everywhere, and outlives the next goal and clean",
    async (_, more) => {
      const script = `echo 2 > lib/version; echo new > lib/new; ${more}`;
      const { w } = withSubmodule({
        owner: `(t) => { if (t.goal === "G1" && t.n === 1) t.sh(${JSON.stringify(script)}); t.write(t.goal); }`,
      });
      const brief = "## Goal: One\n\nCheck: `test -f G1`\n\n## Goal: Two\n\nCheck: `test -f G2`\n";
      const run = await w.start(["run", "-"], { input: brief }).result;
      const status = await w.status();
      expect(landed(w, status)).toEqual(["G1", "G2"]);
      expect(status.notices).toMatchObject([{ kind: "left_out", goal: "G1", paths: ["lib/version", "lib/new"] }]);
      expect(w.turns("owner").map(({ prompt }) => prompt.includes("`lib/version`"))).toEqual([false, true, false]);
      expect(w.turns("reviewer").map(({ prompt }) => prompt.includes("`lib/version`"))).toEqual([true, false]);

      const report = (await w.cli("report")).stdout;
      expect(report).toMatch(/## Needs you\n\nNo question is open.*\n\n## Notices\n\n- G1: Left out: `lib\/version`/);
      for (const { stdout } of [run, await w.cli("status"), await w.cli("merge")]) {
        expect(stdout).toMatch(/Notices:\n- G1: Left out: `lib\/version`/);
      }
      expect((await w.cli("merge", "--json")).json.notices).toEqual(status.notices);
      expect((await w.cli("clean", "--json")).json.keptBytes).toBe(0);
      expect(["lib/version", "lib/new"].map((path) => keptCopy(status.notices[0], path))).toEqual(["2\n", "new\n"]);
    },
  );

  test("whose edit the owner takes back leaves no notice", async () => {
    const { w } = withSubmodule({
      roles: ALONE,
      owner: (t) => t.sh(t.n === 1 ? "echo 2 > lib/version" : "git -C lib checkout -q .; touch hello.txt"),
    });
    expect((await w.run()).json).toMatchObject({ status: "done", notices: [] });
  });

  test("moved to a commit that its repository has lands", async () => {
    const { w, library } = withSubmodule({ roles: ALONE });
    library.commit({ version: "2" });
    w.configure({ confine: { visible: [library.repo] } });
    w.script({ owner: `(t) => t.sh("git -C lib pull -q --ff-only ${library.repo} main")` });
    const { json } = await w.run(briefFor("grep 2 lib/version"));
    expect([landed(w, json), json.notices]).toEqual([["lib"], []]);
  });

  test("that the user never initialised, and that cannot be fetched, is a notice and no obstacle", async () => {
    const { w } = withSubmodule({ roles: ALONE, owner: (t) => t.sh("touch hello.txt; echo lost > lib/note") });
    w.git("submodule", "deinit", "-f", "lib");
    w.git("config", "-f", ".gitmodules", "submodule.lib.url", join(w.root, "gone"));
    w.git("commit", "-qam", "Move it");
    const { json } = await w.run();
    expect(json.status).toBe("done");
    expect(json.notices).toMatchObject([
      { kind: "submodule", goal: null, paths: ["lib"] },
      { kind: "left_out", goal: "G1", paths: ["lib/note"] },
    ]);
  });
});

test("a frozen worker's last files are kept, and named to its successor and to the user", async () => {
  const { w, run } = await midTurn({
    limits: { leaseSeconds: 1 },
    roles: ALONE,
    owner: async (t) => {
      if (t.n > 1) return t.write("hello.txt");
      t.write("src/last.js", "an hour's work\n");
      await t.gate("work");
    },
  });
  await freeze(w, run);
  await until(async () => (await w.status()).status === "stopped");
  const { json } = await w.cli("resume", "--json");
  expect(json).toMatchObject({ status: "done", notices: [{ kind: "left_out", goal: "G1", paths: ["src/last.js"] }] });
  expect(w.turns()[1].prompt).toContain(json.notices[0].text);
  run.child.kill("SIGCONT");
  await run.result;
  await w.cli("clean");
  expect(keptCopy(json.notices[0], "src/last.js")).toBe("an hour's work\n");
});

describe("bulk", () => {
  test("installed packages and worktrees stay out, with a notice and no extra turn, even after `git add -A`", async () => {
    const w = world({
      roles: ALONE,
      owner: (t) => {
        for (let n = 0; n < 1500; n++) t.write(`node_modules/p${n % 50}/f${n}.js`);
        t.write("env/pyvenv.cfg");
        t.write("env/lib/a.py");
        t.write("test/fixtures/node_modules/fake/index.js");
        t.write("hello.txt");
        t.sh("git worktree add -q .claude/worktrees/idea; echo mine > .claude/worktrees/idea/draft.txt");
        t.sh("git add -A; git add -f test/fixtures; git commit -qm all");
      },
    });
    const { json } = await w.run();
    expect(landed(w, json)).toEqual(["hello.txt", "test/fixtures/node_modules/fake/index.js"]);
    expect(json.notices.map(({ paths }) => paths)).toEqual([["env", "node_modules"], [".claude/worktrees/idea"]]);
    expect(keptCopy(json.notices[1], ".claude/worktrees/idea/draft.txt")).toBe("mine\n");
    expect(w.turns()).toHaveLength(1);
  });

  test("packages that the repository tracks are its own", async () => {
    const w = world({
      roles: ALONE,
      files: { "node_modules/a/index.js": "" },
      owner: (t) => t.write("node_modules/b/index.js"),
    });
    const { json } = await w.run(briefFor("test -f node_modules/b/index.js"));
    expect([landed(w, json), json.notices]).toEqual([["node_modules/b/index.js"], []]);
  });

  const dumping = (t) => {
    t.write("hello.txt");
    t.write("dump.sql", "row\n".repeat(1_500_000));
  };

  test("a new file over 5 MB waits for the user, though the checks pass without it", async () => {
    const w = world({ roles: ALONE, owner: dumping });
    const { json } = await w.run();
    expect(json.questions).toMatchObject([
      { kind: "accept", text: expect.stringContaining("dump.sql: a file of 5.7 MB") },
    ]);
    expect(landed(w, json)).toEqual([]);
    w.script({ owner: (t) => t.remove("dump.sql") });
    expect(landed(w, (await w.answer("Leave the dump out")).json)).toEqual(["hello.txt"]);
    expect(w.git("cat-file", "--batch-all-objects", "--batch-check")).not.toContain("6000000");
  });

  test("a reviewer must name it, and moving one needs nobody", async () => {
    const w = world({ owner: dumping, reviewer: async (t) => (await t.approve()).ok || t.approve(["dump.sql"]) });
    const { json } = await w.run();
    expect(w.calls().map(({ ok }) => ok)).toEqual([false, true]);
    expect(landed(w, json)).toEqual(["dump.sql", "hello.txt"]);
    await w.cli("merge");
    w.script({ owner: (t) => t.sh("mv dump.sql moved.sql") });
    expect((await w.run(briefFor("test -f moved.sql"))).json.status).toBe("done");
  });

  test("does not crowd the real change out of the reviewer's diff or file list", async () => {
    const w = world({
      files: { "src/zone.js": "export const rate = 1;\n" },
      owner: (t) => {
        for (let n = 0; n < 1500; n++) t.write(`api/client/m${n}.js`, `export const m${n} = ${n};\n`.repeat(20));
        t.write("a-lock.json", "{}\n".repeat(100_000));
        t.write("big.js", "const filler = 0;\n".repeat(20_000));
        t.write("src/zone.js", "export const rate = 2;\n");
        t.write("zz/new.js", "export const fresh = true;\n");
      },
    });
    await w.run(ANY_WORK);
    const { prompt } = w.turns("reviewer")[0];
    expect(prompt).toContain(
      "```\nsrc/zone.js | +1 -1\nzz/new.js | +1 -0\nbig.js | +20000 -0\napi/client/ | 1,500 more files",
    );
    expect(prompt).toMatch(/\+export const rate = 2;.*\+export const fresh = true;.*\+const filler/s);
    expect(prompt.length).toBeLessThan(70_000);
  });

  test.each([40, 150])("a change to %i source files of one folder still reaches the reviewer", async (files) => {
    const w = world({
      files: Object.fromEntries(Array.from({ length: files }, (_, n) => [`src/m${n}.js`, "oldName();\n"])),
      owner: (t) => t.sh("sed -i s/oldName/newName/ src/*.js; echo Renamed. >> README.md"),
    });
    await w.run(ANY_WORK);
    expect(w.turns("reviewer")[0].prompt.match(/^\+newName/gm)).toHaveLength(Math.min(files, 99));
  });
});

describe("a goal that changed nothing", () => {
  test("makes no commit, and says so", async () => {
    const w = world({ owner: (t) => t.goal === "G2" && t.write("hello.txt") });
    const { json } = await w.run(
      "## Goal: Look\n\nCheck: `true`\nBehaviour: unchanged\n\n## Goal: Write\n\nCheck: `test -f hello.txt`\n\n## Goal: Again\n\nCheck: `true`\nBehaviour: unchanged\n",
    );
    expect(w.git("log", "--format=%s", `main..${json.branch}`)).toBe("Write");
    expect(json.goals.map(({ status, commit }) => [status, commit])).toEqual([
      ["done", null],
      ["done", json.tip],
      ["done", null],
    ]);
    expect(noticesOf(json, "no_change").map(({ goal }) => goal)).toEqual(["G1", "G3"]);
  });

  test("can be a whole plan, which exports and has nothing to merge", async () => {
    const w = world({ roles: ALONE, owner: () => {} });
    const { json } = await w.run(ANY_WORK);
    expect(json).toMatchObject({ status: "done", tip: json.base });
    expect((await w.cli("export", join(w.root, "saved"))).code).toBe(0);
    expect((await w.cli("merge", "--json")).json.outcome).toBe("already_merged");
  });

  test("still holds the goals beside it to its checks", async () => {
    const w = world({
      roles: ALONE,
      owner: async (t) => {
        if (t.goal === "G1") return;
        await t.gate("work");
        if (t.n === 1) t.remove("README.md");
        else t.write("README.md", "Mended.\n");
      },
    });
    const run = w.startRun(
      "## Goal: Look\n\nCheck: `test -f README.md`\nBehaviour: unchanged\n\n## Goal: Tidy\n\nAfter: none\n\nCheck: `true`\nBehaviour: unchanged\n",
    );
    await w.reached("work");
    await until(async () => (await w.kinds()).includes("goal.landed"));
    w.open("work");
    const { json } = await run.result;
    expect(json.goals.map(({ status, counters }) => [status, counters.turns])).toEqual([
      ["done", 1],
      ["done", 2],
    ]);
  });
});

describe("what git cannot store is the owner's to mend", () => {
  test.each([
    [
      "a FIFO in place of a tracked file",
      "rm README.md; mkfifo README.md",
      "README.md",
      "rm README.md; echo b > README.md",
    ],
    ["a name that git refuses", "mkdir .GIT; echo x > .GIT/a", ".GIT/a", "rm -r .GIT"],
  ])("%s", async (_, mistake, path, mend) => {
    const w = world({
      roles: ALONE,
      owner: `(t) => t.sh("touch hello.txt; " + (t.n === 1 ? "${mistake}" : "${mend}"))`,
    });
    const { json } = await w.run();
    expect(w.turns()[1].prompt).toContain(`Left out: \`${path}\``);
    expect(json).toMatchObject({ status: "done", notices: [] });
  });

  test("and one that is never mended ends in a question that names it", async () => {
    const w = world({ roles: ALONE, owner: (t) => t.sh("touch hello.txt; rm README.md; mkfifo README.md") });
    const { json } = await w.run();
    expect(json.questions).toMatchObject([{ kind: "stuck", text: expect.stringContaining("`README.md`") }]);
  });
});
