// Git LFS, git-crypt and filters of the user's own: checkouts hold the real content, and commits what `git add` stores.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { world } from "../support/world.ts";
import { ALONE, ANY_WORK, allObjects, briefFor, keptCopy, landed, noticesOf, runSideBySide } from "./support.ts";

const ROWS = Array.from({ length: 50_000 }, (_, n) => `${n},row\n`).join("");
const read = (...path) => readFileSync(join(...path), "utf8");
const sh = (w, script, cwd = w.repo) =>
  execFileSync("sh", ["-ec", script], { cwd, env: w.env, encoding: "utf8", stdio: "pipe" });

/** The machine's own git settings may define LFS too, and these tests say for themselves whether it is defined. */
const isolated = (options) => world({ roles: ALONE, ...options, env: { GIT_CONFIG_NOSYSTEM: "1", ...options.env } });

function withLfs(options) {
  const w = isolated(options);
  sh(w, "git lfs install --skip-repo; git lfs track '*.csv'");
  w.commit({ "data.csv": ROWS });
  return w;
}

function withCrypt(options) {
  const w = isolated(options);
  sh(w, "git-crypt init");
  w.commit({ ".gitattributes": "vault/** filter=git-crypt diff=git-crypt\n", "vault/old.txt": "first\n\n\n\nlast\n" });
  return w;
}

const appending = (t) => t.sh("echo new,row >> data.csv");
const APPENDED = briefFor("test $(wc -l < data.csv) = 50001");

describe("Git LFS", () => {
  test("a row is appended to the real file, and the user has all of it after merge", async () => {
    const w = withLfs({ owner: appending });
    const { json } = await w.run(APPENDED);
    expect(json).toMatchObject({ status: "done", notices: [] });
    expect(w.git("show", `${json.branch}:data.csv`)).toContain(`size ${ROWS.length + 8}`);
    // The object is there before any merge of ours, for a user who takes the branch with git.
    expect(w.git("lfs", "fsck", json.branch)).toContain("OK");
    await w.cli("merge");
    expect(read(w.repo, "data.csv")).toBe(`${ROWS}new,row\n`);
    expect(w.git("status", "--porcelain")).toBe("");
  });

  test("the owner's own git keeps the real content, and a large file that it tracks needs no accepting", async () => {
    const w = withLfs({
      owner: (t) => {
        t.sh(
          "echo wrong > data.csv; git checkout -q data.csv; echo new,row >> data.csv; git stash -q; git stash pop -q",
        );
        t.write("model.bin", "0".repeat(6_000_000));
        t.sh("git lfs track '*.bin'; git add -A; git commit -qm x");
      },
    });
    const { json } = await w.run(APPENDED);
    expect(json).toMatchObject({ status: "done", notices: [] });
    expect(w.git("show", `${json.branch}:model.bin`)).toContain("size 6000000");
  });

  test("goals that change one file at once are merged by its content", async () => {
    const w = withLfs({
      owner: (t) =>
        t.gate(t.goal).then(() => t.sh(t.goal === "G1" ? "echo new,row >> data.csv" : "sed -i 1d data.csv")),
    });
    const run = w.startRun(
      "## Goal: Add\n\nCheck: `true`\nBehaviour: unchanged\n\n## Goal: Drop\n\nAfter: none\n\nCheck: `true`\nBehaviour: unchanged\n",
    );
    await Promise.all(["G1", "G2"].map(w.reached));
    for (const gate of ["G1", "G2"]) w.open(gate);
    await run.result;
    await w.cli("merge");
    expect(read(w.repo, "data.csv")).toBe(`${ROWS.slice("0,row\n".length)}new,row\n`);
  });

  test("content that only the remote has is downloaded, and new content goes there with a pull request", async () => {
    const w = withLfs({ owner: appending });
    const remote = join(w.root, "remote.git");
    sh(
      w,
      `git init -q --bare -b main ${remote}; git remote add origin file://${remote}; git lfs push origin main; git push -qu origin main`,
    );
    sh(w, "rm -r .git/lfs/objects data.csv; git config core.hooksPath /dev/null");
    expect((await w.run(APPENDED)).json).toMatchObject({ status: "done", notices: [] });

    w.write({ "../bin/gh": "#!/bin/sh\ncat > /dev/null; echo https://example.com/pull/1\n" });
    sh(w, "chmod +x ../bin/gh");
    const env = { PATH: `${join(w.root, "bin")}:${w.env.PATH}` };
    expect((await w.start(["merge", "--pr", "--json"], { env }).result).json.outcome).toBe("opened");
    sh(w, `git clone -q -b steadyhand/work file://${remote} ../other`);
    expect(read(w.root, "other/data.csv")).toBe(`${ROWS}new,row\n`);
  });

  test("an export carries the content to another clone", async () => {
    const w = withLfs({ owner: appending });
    const other = withLfs({});
    sh(other, `git fetch -q ${w.repo} main; git reset -q --hard FETCH_HEAD`);
    await w.run(APPENDED);
    await w.cli("export", join(w.root, "saved"));
    await other.cli("import", join(w.root, "saved"));
    expect((await other.cli("resume", "--json")).json.status).toBe("done");
    await other.cli("merge");
    expect(read(other.repo, "data.csv")).toBe(`${ROWS}new,row\n`);
  });

  test("a file whose content is nowhere is named first, and its pointer cannot be changed", async () => {
    const w = withLfs({ owner: (t) => t.n === 1 && t.sh("echo new,row >> data.csv; echo a > new.csv") });
    sh(w, "rm -r .git/lfs/objects data.csv");
    const { json } = await w.run(briefFor("test -f new.csv"));
    expect(landed(w, json)).toEqual(["new.csv"]);
    expect(json.notices).toMatchObject([
      { kind: "filter", goal: null, paths: ["data.csv"] },
      { kind: "left_out", goal: "G1", paths: ["data.csv"] },
    ]);
  });

  test("a secret is found in the content, which then stays out of the user's store", async () => {
    const secret = "Zq81LmTx0vB7nK4sWd93";
    const w = withLfs({
      env: { API_KEY: secret },
      limits: { failedChecks: 1 },
      owner: (t) => t.sh("echo $API_KEY >> data.csv"),
    });
    expect((await w.run(APPENDED)).json.questions[0].text).toContain("data.csv:50001");
    expect(sh(w, `grep -rl ${secret} .git || true`)).toBe("");
  });
});

describe("git-crypt", () => {
  test("the owner and the checks read plain text, and only ciphertext is committed, even of a known secret", async () => {
    const secret = "Zq81LmTx0vB7nK4sWd93";
    const w = withCrypt({
      env: { API_KEY: secret },
      owner: (t) => t.sh("echo appended >> vault/old.txt; echo $API_KEY > vault/new.txt; git add -A; git commit -qm x"),
    });
    const { json } = await w.run(briefFor("grep first vault/old.txt && grep appended vault/old.txt"));
    expect(json).toMatchObject({ status: "done", notices: [] });
    expect(allObjects(w)).not.toMatch(new RegExp(`${secret}|appended`));
    await w.cli("merge");
    expect([read(w.repo, "vault/old.txt"), read(w.repo, "vault/new.txt")]).toEqual([
      "first\n\n\n\nlast\nappended\n",
      `${secret}\n`,
    ]);
    expect(w.git("status", "--porcelain")).toBe("");
  });

  test.each([
    ["is locked", "git-crypt lock"],
    ["has lost its key", "rm -r .git/git-crypt"],
  ])("in a repository that %s is named before any turn, and nothing under it lands", async (_, script) => {
    const w = withCrypt({
      owner: (t) =>
        t.n === 1 && t.sh("git status; touch hello.txt; echo plain >> vault/old.txt; echo plain > vault/new.txt"),
    });
    sh(w, script);
    const { json, stderr } = await w.run();
    expect(stderr).toMatch(/The git filter `git-crypt` could not run.*Turn 1/s);
    expect(w.turns()[0].prompt).toContain("`vault/old.txt`");
    expect(landed(w, json)).toEqual(["hello.txt"]);
    expect(allObjects(w)).not.toContain("plain");
    expect(noticesOf(json)).toMatchObject([{ paths: ["vault/old.txt", "vault/new.txt"] }]);
    expect(keptCopy(noticesOf(json)[0], "vault/new.txt")).toBe("plain\n");
  });

  test.each([
    ["moved", "git mv vault/old.txt open.txt"],
    ["copied", "cp vault/old.txt open.txt; echo more >> vault/old.txt"],
  ])("a file that is %s out from under the rule needs accepting", async (_, script) => {
    const w = withCrypt({ owner: `(t) => t.sh("${script}")` });
    const { json } = await w.run(ANY_WORK);
    expect(json.questions[0].text).toContain("open.txt: it is the plain text of `vault/old.txt`");
    expect(allObjects(w)).not.toContain("first");
  });

  test.each(["G1", "G2"])("a rule that %s adds holds for the file of the goal beside it", async (ruling) => {
    const w = withCrypt({
      env: { RULING: ruling },
      owner: async (t) => {
        await t.gate(t.goal);
        const rule = "echo '*.key filter=git-crypt' >> .gitattributes";
        t.sh(t.goal === process.env.RULING ? rule : "echo plain > new.key");
      },
    });
    const json = await runSideBySide(w);
    expect(w.git("show", `${json.branch}:new.key`)).toContain("GITCRYPT");
    await w.cli("merge");
    expect([read(w.repo, "new.key"), w.git("status", "--porcelain")]).toEqual(["plain\n", ""]);
  });

  test("taking the rule off a file needs accepting", async () => {
    const w = withCrypt({ owner: (t) => t.sh("echo '*.png binary' > .gitattributes; echo plain >> vault/old.txt") });
    const { json } = await w.run(ANY_WORK);
    expect(json.questions[0].text).toContain("takes the git filter git-crypt off `vault/old.txt`");
    expect(allObjects(w)).not.toContain("plain");
  });
});

describe("a filter of the user's own", () => {
  test("runs with its script from their checkout, and a file that it fails on is left out", async () => {
    const w = isolated({ owner: (t) => t.n === 1 && t.sh("echo new > a.up; echo bad > b.up; echo more >> old.up") });
    w.write({
      ".git/info/attributes": "*.up filter=upper\n",
      ".git/up.sh": 'text=$(cat); [ "$text" != bad ] && echo "$text" | tr a-z A-Z',
    });
    sh(w, "git config filter.upper.clean 'sh .git/up.sh'; git config filter.upper.smudge 'tr A-Z a-z'");
    w.commit({ "old.up": "old\n" });
    const { json } = await w.run(briefFor("grep old old.up && grep new a.up"));
    expect(landed(w, json)).toEqual(["a.up", "old.up"]);
    expect(w.git("show", `${json.branch}:old.up`)).toBe("OLD\nMORE");
    expect(json.notices).toMatchObject([{ kind: "left_out", paths: ["b.up"] }]);
  });

  test.each([
    ["clean", "done"],
    ["smudge", "needs_you"],
  ])("that hangs in its %s step on one file is stopped, and named", async (step, status) => {
    const w = isolated({
      limits: { checkSeconds: 2, failedChecks: 2 },
      owner: (t) => t.sh("touch hello.txt; echo hang > a.up"),
    });
    w.write({
      ".git/info/attributes": "*.up filter=slow\n",
      ".git/slow.sh": 'text=$(cat); [ "$text" != hang ] || sleep 600; echo "$text"',
    });
    sh(w, `git config filter.slow.${step} 'sh .git/slow.sh'`);
    expect((await w.run()).json.status).toBe(status);
    expect(w.turns()[1].prompt).toMatch(/git filter.* within /);
  });

  test("does not change a file that was committed before it, and that the owner left alone", async () => {
    const w = isolated({ files: { "old.up": "lower\n", ".gitattributes": "*.up filter=upper\n" } });
    sh(w, "git config filter.upper.clean 'tr a-z A-Z'");
    expect(landed(w, (await w.run()).json)).toEqual(["hello.txt"]);
  });

  test("line ends are stored as the user's `core.autocrlf` would store them", async () => {
    const w = isolated({ owner: (t) => t.write("hello.txt", "a\r\nb\r\n") });
    w.git("config", "core.autocrlf", "true");
    const { json } = await w.run();
    expect(w.git("show", `${json.branch}:hello.txt`)).toBe("a\nb");
  });
});
