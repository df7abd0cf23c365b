// What a snapshot does in rare cases: files that cannot be read, filters that fail, folded case and odd repositories.

import { rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { Folder } from "../../src/checkouts/folder.ts";
import { borrowSurvey, keepSurvey } from "../../src/checkouts/inventory-cache.ts";
import { differingFiles } from "../../src/checkouts/saving/differing-files.ts";
import { takeSnapshot } from "../../src/checkouts/saving/snapshot.ts";
import { filtersFor } from "../../src/git/filters/filters.ts";
import { author, sh, write } from "../git/fixtures.ts";
import { obeysPermissions } from "../system/support.ts";
import { owner, repository } from "./saving.ts";

const onLinux = process.platform === "linux";
const reasons = ({ omissions }) => omissions.map(({ reason, path }) => `${reason} ${path}`);

test.runIf(obeysPermissions())("a file that may not be read is named, and stays as the base has it", async () => {
  const { save } = await owner({ shut: "a", open: "a" });
  expect(await save("echo x | tee shut open; chmod 0 shut")).toMatchObject({
    changes: ["modified open"],
    left: ["unreadable: shut"],
  });
});

test.runIf(onLinux)("a nested repository with a name that git does not allow is named", async () => {
  const { save } = await owner();
  expect(await save("git init -q .GIT; touch .GIT/a new")).toMatchObject({
    changes: ["added new"],
    left: ["unreadable: .GIT"],
  });
});

test("a file in the middle of a merge that is too large to search for markers does not land", async () => {
  const { checkout, mirror, base } = await owner({ big: "" });
  sh(checkout.path, `printf '100644 %s 2\\tbig\\n' $(git rev-parse :big) | git update-index --index-info`);
  truncateSync(join(checkout.path, "big"), 2 ** 27);
  const taken = await takeSnapshot(mirror, new Folder(checkout.path), base, { copied: [], filters: [] });
  expect([taken.tree, reasons(taken)]).toEqual([await mirror.treeOf(base), ["conflicted big"]]);
});

test.runIf(onLinux)("a staged mode counts from the file's own tick on, and only for a file that lands", async () => {
  const { save, mirror } = await owner({ run: "", tie: "" }, "chmod +x run; git commit -qam x");
  const { tree, left } = await save(`mv run .git; ln -s tie run; mkdir env; touch env/pyvenv.cfg; git add run env
    mv .git/run .; git update-index --chmod=+x env/pyvenv.cfg tie; touch tie; touch -d @$(stat -c %.9Z tie) .git/index`);
  const { stdout } = await mirror.git(["ls-tree", "--format=%(objectmode) %(path)", tree]);
  expect([stdout, left]).toEqual(["100755 run\n100755 tie\n", ["packages: env"]]);
});

test.runIf(onLinux)("where case is folded, of two names for one deleted file only the one meant goes", async () => {
  const { save, mirror } = await owner({ A: "", a: "", B: "", b: "" });
  expect((await save("git rm -q B; rm A a b")).changes).toEqual(["deleted A", "deleted B", "deleted a", "deleted b"]);
  write(mirror.path, { CONFIG: "" }); // as such a file system would show it
  expect((await save("")).changes).toEqual(["deleted B", "deleted a"]);
});

test("the next filling may trust only the folders that the owner left alone, and none under earlier work", async () => {
  const { checkout, mirror, base } = await owner({ "edited/a": "", "gone/a": "", "new/a": "", "same/a": "" });
  const folder = new Folder(checkout.path);
  const survey = new Map(["edited", "gone", "new", "same"].map((path) => [path, {}]));
  const filled = { ...borrowSurvey(folder), survey };
  const keptAfterSnapshot = async (files: string) => {
    keepSurvey(folder, { ...filled, indexed: files });
    const { tree } = await takeSnapshot(mirror, folder, base, { files, copied: [], filters: [] });
    return { tree, kept: borrowSurvey(folder) };
  };
  sh(checkout.path, "echo x | tee edited/a new/b; rm gone/a");
  const { tree, kept } = await keptAfterSnapshot(base);
  expect([kept.indexed, [...kept.survey.keys()]]).toEqual([tree, ["same"]]);
  expect(await keptAfterSnapshot(tree)).toEqual({ tree, kept: null });
});

test("a file is seen to differ though it changed in the same tick as its index, and kept its size", async () => {
  const { repo, mirror, base } = await repository({ a: "a" });
  await mirror.git(["config", "core.trustctime", "false"]);
  sh(repo, "touch -t 200101010000 a; git add a; printf b > a; touch -t 200101010000 a .git/index");
  const comparison = { root: repo, commit: base, filters: await filtersFor(mirror, base) };
  expect(await differingFiles(mirror, { ...comparison, index: join(repo, ".git/index") })).toEqual(["a"]);
});

describe("under a git filter,", () => {
  const FILES = { ".gitattributes": "*.up filter=up\n*.no filter=missing\n", "a.up": "A\n", "a.no": "" };
  const UPPER = `git config filter.up.smudge 'tr A-Z a-z'
    git config filter.up.clean 'case %f in hangs*) sleep 1000;; esac; echo Not Ignoring path %f >&2; tr a-z A-Z'`;

  test("earlier work stays, a file that cannot go through it is stored nowhere, and one in a work tree is unchanged", async () => {
    const { save, checkout, mirror, base, commit } = await owner(FILES, UPPER);
    await checkout.fill({ head: base, files: await commit(base, { "a.up": "EARLIER\n" }), author });
    expect(await save("echo private > new.no; echo x > new.up; git worktree add -q --detach tree")).toMatchObject({
      changes: ["modified a.up", "added new.up"],
      left: ["filter: new.no", "worktree: tree"],
      copies: ["new.no"],
    });
    const blob = sh(checkout.path, "git hash-object --no-filters new.no");
    expect((await mirror.git(["cat-file", "-e", blob], { allow: [1] })).code).toBe(1);
  });

  test("files are left out if it hangs or has gone since the filling, and a git that hangs without one fails", async () => {
    const { checkout, mirror, base } = await owner(FILES, UPPER);
    write(checkout.path, { "hangs.up": "", "other.up": "", "new.no": "", plain: "" });
    const folder = new Folder(checkout.path);
    const git = await folder.openGit(mirror);
    const snapshot = (adding) => {
      folder.openGit = async () => (args, options) => (args.includes("--add") ? adding : git)(args, options);
      return takeSnapshot(mirror, folder, base, { copied: [], filters: ["up", "missing"] });
    };
    let timedOut: Error;
    const taken = await snapshot(async (args, options) => {
      if (!options.input.includes("hangs.up")) return git(args, options);
      timedOut = await git(args, { ...options, timeoutMs: 50 }).catch((error) => error);
      throw timedOut;
    });
    expect(reasons(taken)).toEqual(["filter hangs.up", "filter other.up", "filter new.no"]);
    const onlyPlain = (args, options) =>
      options.input.includes("plain") ? Promise.reject(timedOut) : git(args, options);
    await expect(snapshot(onlyPlain)).rejects.toBe(timedOut);
  });
});

describe("a submodule", () => {
  const LIB = "git init -q ../lib; (cd ../lib; touch a; git add a; git commit -qm x)";
  const WITH_LIB = `${LIB}; git submodule -q add ../lib; git commit -qm x`;

  test("has a change and a work tree inside it named, also once the record of its filling is lost", async () => {
    const { save, checkout } = await owner({}, WITH_LIB);
    rmSync(new Folder(checkout.path).layoutFile);
    expect(await save("echo x > lib/a; git -C lib worktree add -q --detach tree")).toMatchObject({
      changes: [],
      left: ["submodule: lib/a lib/tree"],
      copies: ["lib/a"],
    });
  });

  test("whose pointer was staged is named if its folder has no repository, and not if the folder is gone or is a file", async () => {
    const { save, base } = await owner({}, WITH_LIB);
    const staging = `rm -rf lib; mkdir lib; git update-index --cacheinfo 160000,${base},lib`;
    expect(await save(staging)).toMatchObject({ changes: [], left: ["submodule: lib lib/a"] });
    expect(await save("rmdir lib")).toMatchObject({ changes: ["deleted lib"], left: [] });
    expect(await save("touch lib")).toMatchObject({ changes: ["modified lib"], left: [] });
  });

  test("takes the place of a tracked folder, also in a repository that the owner made anew", async () => {
    const { save, root } = await owner({ "lib/a": "old", library: "" }, LIB);
    expect(await save(`rm -rf .git lib; git init -q; git submodule -q add ${root}/lib`)).toMatchObject({
      changes: ["added .gitmodules", "added lib", "deleted lib/a"],
      left: [],
    });
  });
});
