import { existsSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { copyFiles } from "../../src/checkouts/copy.ts";
import { Folder } from "../../src/checkouts/folder.ts";
import { withEntries } from "../../src/git/entries.ts";
import {
  adopted,
  author,
  commitFiles,
  filesIn,
  makeRepository,
  project,
  runner,
  sandbox,
  sh,
  write,
} from "../git/fixtures.ts";

describe("placing", () => {
  test("the agent gets a repository of its own, with earlier work uncommitted and nowhere to push", async () => {
    const { base, acquire, commit } = await project();
    const checkout = await acquire();
    const files = await commit(base, { "a.txt": "b\n", "new.txt": "new" });
    await checkout.fill({ head: base, files, author: { name: 'A "B" \\ #C', email: "c@example.com" } });
    expect(sh(checkout.path, "git rev-parse HEAD; git remote; git status --porcelain")).toBe(
      `${base}\n M a.txt\n?? new.txt`,
    );
    expect(sh(checkout.path, "git commit -qam x; git log -1 --format=%an")).toBe('A "B" \\ #C');
  });

  test("nothing of the last use is left, and no link is followed", async () => {
    const files = { ".gitignore": "*.log\n", "a.txt": "a\n", "src/b.txt": "b\n", "lib/c.txt": "c\n" };
    const { root, base, placed } = await project(files);
    const checkout = await placed();
    sh(
      checkout.path,
      `echo x > a.txt; git stash -q; git update-index --assume-unchanged a.txt; echo y > a.txt; echo x > x.log
       mv src '${root}/outside'; ln -s '${root}/outside' src; echo mine > src/b.txt
       git init -q lib; mkdir -p empty locked/in; touch locked/in/f; chmod 500 locked/in locked lib`,
    );
    await checkout.fill({ head: base, author });
    expect(filesIn(checkout.path, /^\.git\//)).toEqual(files);
    expect(sh(checkout.path, "ls; git stash list; git status --porcelain")).toBe("a.txt\nlib\nsrc");
    expect(filesIn(join(root, "outside"))).toEqual({ "b.txt": "mine\n" });
  });
});

describe("a checkout whose files have been there a while", () => {
  const FILES = { "src/a.txt": "a\n", "src/b.txt": "b\n", "lib/c.txt": "c\n" };

  /** Placed again once its files are over a second old, from when on they are not all looked at. */
  async function settled() {
    const made = await project(FILES);
    const checkout = await made.placed();
    const place = (head = made.base): Promise<void> => checkout.fill({ head, author });
    const placedAt = statSync(join(checkout.path, ".git/index")).ctimeMs;
    await expect.poll(Date.now, { timeout: 60_000 }).toBeGreaterThan(placedAt + 1100);
    await place();
    return { ...made, checkout, place };
  }

  test.each([
    ["written in place, with its size and time kept", "cp -p src/a.txt t; echo x > src/a.txt; touch -r t src/a.txt"],
    ["made read-only", "chmod 444 src/a.txt"],
    ["added, with its folder's time kept", "touch src/new; touch -r lib src"],
  ])("loses a file that was %s", async (_, change) => {
    const { checkout, place } = await settled();
    sh(checkout.path, change);
    await place();
    expect(filesIn(checkout.path)).toEqual(FILES);
    expect(statSync(join(checkout.path, "src/a.txt")).mode & 0o600).toBe(0o600);
    sh(checkout.path, "rm lib/c.txt; echo x > src/b.txt");
    await checkout.scrub();
    expect(filesIn(checkout.path)).toEqual(FILES);
  });

  test.each(["this process", "another"])("looks again at a file that a snapshot by %s took in", async (who) => {
    const { checkout, place, base, mirror } = await settled();
    sh(checkout.path, "chmod 444 src/a.txt");
    if (who === "this process") await checkout.snapshot(base);
    else await (await new Folder(checkout.path).openGit(mirror))(["update-index", "src/a.txt"]);
    await place();
    expect(statSync(join(checkout.path, "src/a.txt")).mode & 0o600).toBe(0o600);
  });
});

describe("a snapshot", () => {
  test.each([
    ["commits on another branch", "git checkout -qb other; git add -A; git commit -qm x"],
    ["deletes .git", "rm -rf .git"],
    ["hides files from its own git", "git update-index --assume-unchanged a.txt; echo new.txt >> .git/info/exclude"],
    ["breaks its git settings", "echo '[[[' > .git/config; touch .git/index.lock"],
  ])("is the same when the agent %s", async (_name, script) => {
    const { placed, changed } = await project({ "a.txt": "a\n", "b.txt": "b\n" });
    const checkout = await placed();
    sh(checkout.path, `echo x > a.txt; rm b.txt; echo new > new.txt; ${script}`);
    expect(await changed(checkout)).toEqual(["modified a.txt", "deleted b.txt", "added new.txt"]);
  });

  test("leaves out what is ignored, also since the last one, but keeps what the base tracks", async () => {
    const { root, repo, mirror, base, placed, changed } = await project({ ".gitignore": "*.log\n", "kept.log": "old" });
    write(repo, { ".git/info/exclude": "private" });
    write(root, { ".config/git/ignore": ".DS_Store" });
    await mirror.adopt(base, "plan/base");
    const checkout = await placed();
    write(checkout.path, { "kept.log": "new", "x.log": "", private: "", ".DS_Store": "", "out/x": "" });
    expect(await changed(checkout)).toEqual(["modified kept.log", "added out/x"]);
    write(checkout.path, { ".gitignore": "*.log\nout\n" });
    expect(await changed(checkout)).toEqual(["modified .gitignore", "modified kept.log"]);
  });

  test("takes nested repositories as ordinary files", async () => {
    const { placed, changed } = await project({ was: "a file" });
    const checkout = await placed();
    sh(checkout.path, "rm was; git init -q bare; git init -q new; echo x > new/x");
    makeRepository(join(checkout.path, "was"), { ".gitignore": "*.log", "a.txt": "a", "a.log": "" });
    makeRepository(join(checkout.path, "was/deep"), { "b.txt": "b" });
    const expected = ["added new/x", "deleted was", "added was/.gitignore", "added was/a.txt", "added was/deep/b.txt"];
    expect(await changed(checkout)).toEqual(expected);
    expect(await changed(checkout)).toEqual(expected);
  });

  test("records modes, links, and files and folders that changed places", async () => {
    const { placed, changed } = await project({ file: "", "folder/a": "", "linked/a": "", run: "" });
    const checkout = await placed();
    sh(
      checkout.path,
      "rm -r file folder; mkdir file; touch file/a folder; mv linked moved; ln -s moved linked; chmod +x run",
    );
    expect((await changed(checkout)).sort()).toEqual([
      ...["added file/a", "added folder", "added linked", "added moved/a"],
      ...["deleted file", "deleted folder/a", "deleted linked/a", "modified run"],
    ]);
  });

  test.runIf(process.platform === "linux")("copes with a name that is not UTF-8", async () => {
    const { base, placed, changed } = await project();
    const checkout = await placed();
    writeFileSync(Buffer.concat([Buffer.from(`${checkout.path}/caf`), Buffer.from([0xe9])]), "");
    expect(await changed(checkout)).toEqual(["added caf\ufffd"]);
    await checkout.fill({ head: base, author });
    expect(await changed(checkout)).toEqual([]);
  });
});

describe("copy", () => {
  test("files, folders and globs arrive, and no snapshot takes them", async () => {
    const { repo, placed, changed } = await project({ "conf/tracked": "committed" });
    const copied = { ".env": "1", "conf/key": "2", "apps/web/.env.local": "3" };
    write(repo, { ...copied, "conf/tracked": "dirty", "node_modules/x/.env.local": "", other: "" });
    const copy = ["./.env", "conf/", "**/.env.*", "missing"];
    const checkout = await placed({ copy });
    expect(filesIn(checkout.path)).toEqual({ ...copied, "conf/tracked": "committed" });
    expect(sh(checkout.path, "git status --porcelain")).toBe("");
    write(checkout.path, { ".gitignore": "!*\n", ".env": "changed", ".env.example": "" });
    expect(await changed(checkout)).toEqual(["added .env.example", "added .gitignore"]);
    const found = [".env", "conf/key", "conf/tracked", "apps/web/.env.local"];
    expect(await copyFiles(repo, copy)).toEqual(found.map((path) => join(repo, path)));
  });

  test("nothing is written through a link, in either direction", async () => {
    const { root, repo, mirror, acquire } = await project();
    write(root, { "outside/env": "secret" });
    sh(repo, `ln -s '${root}/outside' conf`);
    const head = commitFiles(repo, {});
    await mirror.adopt(head, "plan/linked");
    sh(repo, `rm conf; mkdir conf; echo x > conf/key; ln -s '${root}/outside/env' .env`);
    const checkout = await acquire({ copy: ["conf/key", ".env"] });
    await checkout.fill({ head, author });
    expect(sh(checkout.path, "cat .env; echo changed > .env")).toBe("secret");
    expect(filesIn(join(root, "outside"))).toEqual({ env: "secret" });
  });

  test.each(["../x", "/x", ".", ".git/config"])("%s is refused", async (pattern) => {
    await expect(copyFiles(sandbox(), [pattern])).rejects.toMatchObject({ code: "BAD_CONFIG" });
  });
});

describe("setup", () => {
  const INSTALL = "mkdir -p node_modules/x && echo x > node_modules/x/index.js";
  const NODE = { "package.json": "{}", "package-lock.json": "{}", "a.txt": "a\n", "tools/setup.sh": INSTALL };
  const fromFolder = (info: string) =>
    `mkdir -p .venv/a.dist-info && echo '{"dir_info": ${info}}' > .venv/a.dist-info/direct_url.json`;

  test.each([
    ["an install, after a change to the source", INSTALL, { "a.txt": "b" }, 1],
    ["an install, after a change to the lock file", INSTALL, { "package-lock.json": "[]" }, 2],
    ["an install, after a change of tools' versions", INSTALL, { ".tool-versions": "nodejs 24.0.0" }, 2],
    ["an install, after a new manifest", INSTALL, { "web/package.json": "{}" }, 2],
    ["an install, after a change to its script", "cd tools; sh ./setup.sh", { "tools/setup.sh": `${INSTALL} #` }, 2],
    ["a build, after a change to the source", "mkdir dist && cp a.txt dist", { "a.txt": "b" }, 2],
    ["a build, on the same tree", "mkdir dist && cp a.txt dist", {}, 1],
    ["an edit of tracked files, on the same tree", "echo x >> a.txt && rm package.json", {}, 1],
    ["pip install ., after a change to the source", "mkdir .venv # pip install '.[test]'", { "a.txt": "b" }, 2],
    [
      "pip install -e ., after a change to the source",
      "mkdir .venv a.egg-info # pip install -e .",
      { "a.txt": "b" },
      1,
    ],
    ["a script that installs a copy of the source", fromFolder("{}"), { "a.txt": "b" }, 2],
    ["a script that installs a link to the source", fromFolder('{"editable": true}'), { "a.txt": "b" }, 1],
  ])("%s is reused only if that is right", async (_name, setup, change, runs) => {
    const { base, placed, acquire, commit } = await project(NODE);
    const command = `${setup}\n`;
    const first = await placed({ purpose: "check" });
    const { ran, run } = runner(first);
    expect(await first.setUp(command, run)).toBeNull();
    await first.release();

    const head = await commit(base, change);
    const [reused, fresh] = [await acquire({ purpose: "check" }), await acquire({ purpose: "check", fresh: true })];
    for (const checkout of [reused, fresh]) await checkout.fill({ head, author });
    expect(await reused.setUp(command, run)).toBeNull();
    await fresh.setUp(command, runner(fresh).run);
    expect(ran).toHaveLength(runs);
    expect(filesIn(reused.path)).toEqual(filesIn(fresh.path));
  });

  test("an install is not reused with no lock file, after a failure, or once it was edited", async () => {
    const { base, placed, commit } = await project({ "a.txt": "a" });
    const checkout = await placed();
    const { ran, run } = runner(checkout);
    const prepare = async (head: string, command = INSTALL) => {
      await checkout.fill({ head, author });
      return checkout.setUp(command, run);
    };
    await prepare(base);
    await prepare(await commit(base, { "a.txt": "b" }));
    expect(ran).toHaveLength(2);

    const locked = await commit(base, NODE);
    await prepare(locked);
    write(checkout.path, { "node_modules/x/index.js": "y\n" });
    await prepare(locked);
    expect(ran).toHaveLength(4);
    expect(sh(checkout.path, "cat node_modules/x/index.js")).toBe("x");

    expect(await prepare(locked, "false")).toEqual({ ok: false });
    expect(await prepare(locked, "false")).toEqual({ ok: false });
    expect(existsSync(join(checkout.path, "node_modules"))).toBe(false);
  });

  test("null is detected, and an empty command is none", async () => {
    const checkout = await (await project(NODE)).placed();
    const ran: string[] = [];
    const run = async (command: string) => ({ ok: ran.push(command) > 0 });
    await checkout.setUp("", run);
    await checkout.setUp(null, run);
    expect(ran).toEqual(["npm ci"]);
  });

  test("a snapshot takes what setup made only once the agent has touched it, and never an install", async () => {
    const { base, mirror, acquire, commit, changed } = await project(NODE);
    const checkout = await acquire();
    await checkout.fill({ head: base, files: await commit(base, { "a.txt": "earlier work" }), author });
    await checkout.setUp(
      `${INSTALL}; mkdir gen; touch gen/a gen/b; echo x >> a.txt; rm package.json`,
      runner(checkout).run,
    );
    write(checkout.path, { "node_modules/y.js": "", "gen/b": "mine", "gen/c": "" });
    expect(await changed(checkout)).toEqual(["modified a.txt", "added gen/b", "added gen/c"]);
    expect(await (await mirror.tree((await checkout.snapshot(base)).tree)).read("a.txt")).toBe("earlier work");
  });

  test("setup on top of an agent's work loses none of it", async () => {
    const { placed, changed } = await project(NODE);
    const checkout = await placed();
    const { run } = runner(checkout);
    const command = `test -f fix && ${INSTALL} && echo x >> a.txt`;
    expect(await checkout.setUp(command, run)).toEqual({ ok: false });
    write(checkout.path, { fix: "", "a.txt": "mine\n" });
    expect(await checkout.setUp(command, run)).toBeNull();
    expect(await changed(checkout)).toEqual(["modified a.txt", "added fix"]);
  });

  test("a scrub undoes what a check did, and runs setup again only if its files were harmed", async () => {
    const { repo, placed } = await project(NODE);
    write(repo, { ".env": "secret" });
    const checkout = await placed({ purpose: "check", copy: [".env"] });
    const { ran, run } = runner(checkout);
    await checkout.setUp(`${INSTALL}; mkdir dist; cp a.txt dist; echo x >> package.json`, run);
    const ready = filesIn(checkout.path);
    for (const [check, runs] of [
      ["true", 1],
      ["touch left node_modules/left dist/left", 1],
      ["echo b > a.txt; echo x > .env; rm -r tools; git commit -qam x", 1],
      ["echo b > dist/a.txt", 2],
      ["rm -r node_modules/x", 3],
    ] as const) {
      sh(checkout.path, check);
      await checkout.scrub();
      expect(filesIn(checkout.path)).toEqual(ready);
      expect(sh(checkout.path, "git rev-list --count HEAD")).toBe("1");
      expect(ran).toHaveLength(runs);
    }
  });
});

describe("submodules", () => {
  function withSubmodules(): string {
    const root = sandbox();
    makeRepository(join(root, "inner"), { "inner.txt": "inner" });
    sh(makeRepository(join(root, "lib"), { "lib.txt": "lib" }), "git submodule -q add ../inner; git commit -qm add");
    sh(makeRepository(join(root, "origin"), {}), "git submodule -q add ../lib deps/lib; git commit -qm add");
    return root;
  }
  const FILES = { "deps/lib/lib.txt": "lib", "deps/lib/inner/inner.txt": "inner" };

  test.each([
    ["the user's own copies", "git clone -q --recursive origin repo; rm -rf lib inner"],
    ["their URLs", "git clone -q origin repo"],
  ])("come from %s, nested too, with nowhere to push", async (_name, script) => {
    const root = withSubmodules();
    sh(root, script);
    const { base, placed, changed } = await adopted(root, join(root, "repo"));
    const checkout = await placed();
    expect(filesIn(checkout.path, /\.git/)).toEqual(FILES);
    expect(sh(checkout.path, "git status --porcelain; git -C deps/lib remote")).toBe("");
    await checkout.setUp("echo built >> deps/lib/lib.txt", runner(checkout).run);
    expect(await changed(checkout)).toEqual([]);
    write(checkout.path, { "deps/lib/inner/inner.txt": "changed", "deps/lib/left": "" });
    await checkout.fill({ head: base, author });
    await checkout.setUp("", runner(checkout).run);
    expect(filesIn(checkout.path, /\.git/)).toEqual(FILES);
  });

  test("one at a commit that only the agent has is left out, and could not be placed", async () => {
    const root = withSubmodules();
    const { mirror, base, placed, acquire } = await adopted(root, join(root, "origin"));
    const work = await placed();
    commitFiles(join(work.path, "deps/lib"), { "lib.txt": "mine" });
    const { tree, leftOut } = await work.snapshot(base);
    expect([tree, leftOut]).toMatchObject([await mirror.treeOf(base), [{ paths: ["deps/lib/lib.txt"] }]]);

    const pointer = { mode: "160000", id: sh(work.path, "git -C deps/lib rev-parse HEAD") };
    const moved = await withEntries(mirror.git, tree, [["deps/lib", pointer]]);
    const head = await mirror.commit({ tree: moved, parent: base, message: "x", author, ref: "x" });
    await expect((await acquire({ purpose: "check" })).fill({ head, author })).rejects.toMatchObject({
      code: "SETUP_FAILED",
      message: expect.stringContaining("deps/lib"),
    });
  });
});
