// What is taken from folders that are the user's: their own checkout, and one that `open` made for them.

import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { openCheckout } from "../../src/checkouts/opened.ts";
import { missingChanges, readFiles, replayChanges } from "../../src/checkouts/saving/attached-files.ts";
import { withoutOmissions } from "../../src/checkouts/saving/attached-omissions.ts";
import { listOpened, markHandedIn, readOpenedChanges } from "../../src/checkouts/saving/opened-changes.ts";
import { author, commitFiles, filesIn, sh, write } from "../git/fixtures.ts";
import { named, repository } from "./saving.ts";

const SECRET = "hunter2-is-the-key";

describe("the user's own checkout", () => {
  test("is read without a write to it, and without what is ignored, private or left by a run, unless that was added", async () => {
    const { repo, mirror, changesIn } = await repository({
      ".gitignore": "*.log\n",
      a: "",
      gone: "",
      out: "",
      Name: "",
    });
    const head = commitFiles(repo, { committed: "" });
    sh(
      repo,
      `git config core.splitIndex true; git config core.safecrlf true; echo '* text eol=crlf' > .git/info/attributes
      for at in __pycache__ .pytest_cache node_modules .venv private; do mkdir $at; touch $at/a; done; git init -q nested
      echo x > a; touch new a.log forced.log private/added; git add -f forced.log private/added; rm gone; git rm -q --cached out
      git mv Name name; touch Name; echo Name >> .git/info/exclude`,
    );
    const before = filesIn(repo, /^$/);
    const files = await readFiles(mirror, repo, ["private"]);
    expect(await changesIn(files.tree)).toEqual([
      "deleted Name",
      "modified a",
      "added committed",
      "added forced.log",
      "deleted gone",
      "added name",
      "added new",
      "added private/added",
    ]);
    expect([files.head, await mirror.isAncestor(head, head), filesIn(repo, /^$/)]).toEqual([head, true, before]);
    expect(readdirSync(mirror.path).filter((name) => name.startsWith("index"))).toEqual([]);
  });

  test("has secrets and files under a missing filter left out, and what was lately written where it is not read is named", async () => {
    const attributes = "*.no filter=missing\n*.ok filter=same\n";
    const { repo, base, mirror, changesIn } = await repository(
      { ".gitattributes": attributes, "a.no": "", "same.no": "", "a.ok": "" },
      `git config filter.same.clean cat; git init -q ../lib; (cd ../lib; mkdir in; touch a in/gone; git add .; git commit -qm x)
      git submodule -q add ../lib; git submodule -q add ../lib absent; git commit -qm x; git submodule -q deinit absent`,
    );
    sh(
      repo,
      `echo ${SECRET} > key; git init -q nested; mkdir private; echo x | tee a.no a.ok lib/a lib/old nested/new private/new private/old private/new.log .env privately
      echo '*.log' >> .git/info/exclude; touch -t 200001010000 lib/old private/old; rm -r lib/in`,
    );
    const copied = ["private", ".env", "missing"];
    const { tree } = await readFiles(mirror, repo, copied);
    const left = await withoutOmissions(mirror, base, tree, { secrets: [SECRET], copied, since: Date.UTC(2010, 0) });
    expect(await changesIn(left.tree)).toEqual(["modified a.ok", "added privately"]);
    expect(named(left.leftOut)).toEqual([
      "secret: key",
      "filter: a.no",
      "copied: private/new",
      "submodule: lib/a lib/in/gone",
      "worktree: nested/new",
    ]);
    expect([left.source, left.leftOut[0]]).toMatchObject(["attached", { source: "attached", keptIn: null }]);
  });

  async function diverged() {
    const made = await repository({ shared: "base\n" });
    const tip = await made.commit(made.base, { shared: "theirs\n", landed: "" });
    const read = async (tree, path) => (await made.mirror.tree(tree)).read(path);
    return { ...made, tip, read, staging: { mirror: made.mirror, author, refs: "plan/attached" } };
  }

  test("has its changes laid onto the tip, with markers where they conflict unless the user has merged that tip since", async () => {
    const { base, tip, mirror, commit, staging, read, changesIn } = await diverged();
    const merged = await commit(tip, { shared: "mine\n", own: "" });
    const tree = await mirror.treeOf(merged);
    const conflicted = await replayChanges(staging, { start: base, files: { tree, head: base }, onto: tip });
    expect([conflicted.conflicts, await read(conflicted.tree, "shared")]).toEqual([
      ["shared"],
      expect.stringContaining("<<<<<<<"),
    ]);
    const resolved = await replayChanges(staging, { start: base, files: { tree, head: merged }, onto: tip });
    expect([resolved, await changesIn(resolved.tree)]).toEqual([
      { tree, conflicts: [] },
      ["added landed", "added own", "modified shared"],
    ]);
    const start = await commit(tip, { shared: "before\n" });
    expect((await replayChanges(staging, { start, files: { tree, head: merged }, onto: tip })).conflicts).toEqual([
      "shared",
    ]);
  });

  test("lacks what has landed, but for lines that it changed too", async () => {
    const { base, tip, mirror, commit, staging, read } = await diverged();
    const tree = await mirror.treeOf(await commit(base, { shared: "mine\n" }));
    const { paths, caughtUp } = await missingChanges(staging, tree, base, tip);
    expect([paths, await read(caughtUp, "landed")]).toEqual([["landed"], ""]);
    expect(await missingChanges(staging, tree, base, base)).toEqual({ paths: [], caughtUp: tree });
  });
});

test("a checkout that was opened is read once it is whole, without its secrets, and from what was last handed in", async () => {
  const { home, base, mirror } = await repository({ a: "" });
  const request = {
    home,
    mirror,
    plan: "plan",
    subject: "G1",
    commit: base,
    copy: [],
    env: {},
    signal: new AbortController().signal,
  };
  const read = async () => readOpenedChanges(mirror, (await listOpened(home, "plan"))[0], [SECRET]);
  const { path } = await openCheckout(request, async (checkout) => {
    await checkout.fill({ head: base, author });
    expect(await read()).toBeNull();
  });
  expect(await listOpened(home, "plan")).toEqual([{ plan: "plan", subject: "G1", path }]);
  write(path, { a: "mine", key: SECRET, "node_modules/a": "" });
  const first = await read();
  expect([first, named(first.leftOut)]).toMatchObject([
    { subject: "G1", from: base, paths: ["a"] },
    ["secret: key", "packages: node_modules"],
  ]);
  const commit = await mirror.commit({ tree: first.tree, parent: base, message: "Mine", author, ref: "plan/mine" });
  await markHandedIn(mirror, first, commit);
  write(path, { b: "" });
  expect(await read()).toMatchObject({ from: commit, paths: ["b"] });
  expect(await readOpenedChanges(mirror, { path: `${home}/none` }, [])).toBeNull();
});
