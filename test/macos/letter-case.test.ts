// Plans and merges on a file system that folds case, with real git.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { readFiles } from "../../src/checkouts/saving/attached-files.ts";
import { openMirror } from "../../src/git/open-mirror.ts";
import { claimed } from "../attached/support.ts";
import { author, project } from "../git/fixtures.ts";
import { ALONE, briefFor } from "../repositories/support.ts";
import { world } from "../support/world.ts";
import { CAN_FOLD, foldCaseInTemporaryFolder } from "./folding.ts";

const changes = (w, { branch }) =>
  w.git("-c", "core.quotePath=false", "diff", "--name-status", "--no-renames", "main", branch).split("\n");

/** Each file holds its own path. */
function commitFromLinux(w, paths) {
  const git = (args, input) => execFileSync("git", args, { cwd: w.repo, env: w.env, input, encoding: "utf8" });
  for (const path of paths)
    git(["update-index", "--index-info"], `100644 ${git(["hash-object", "-w", "--stdin"], path).trim()}\t${path}\n`);
  w.git("commit", "-qm", "From Linux");
}

describe.runIf(CAN_FOLD)("where case is folded", () => {
  foldCaseInTemporaryFolder();

  test("a file lands once, under the name that the owner gave it in any way, and can be merged", async () => {
    const w = world({
      roles: ALONE,
      files: { "button.ts": "1\n", "card.ts": "2\n", "Parts/a.ts": "3\n", ".gitignore": "build/\n" },
      owner: (t) => {
        // GNU's `mv` refuses to do it in one step.
        const move = (from, to) => t.sh(`mv ${from} aside && mv aside ${to}`);
        t.sh("echo more >> button.ts && git mv card.ts Card.ts && touch New.ts Parts/b.ts && git add New.ts");
        move("button.ts", "Button.ts");
        move("Parts", "parts");
        move("New.ts", "new.ts");
        t.write("Build/ignored.js");
      },
    });
    const { json } = await w.run(briefFor("ls | grep -x Button.ts"));
    expect(json).toMatchObject({ status: "done", notices: [] });
    expect(changes(w, json).sort()).toEqual([
      ...["Button.ts", "Card.ts", "new.ts", "parts/a.ts", "parts/b.ts"].map((path) => `A\t${path}`),
      ...["Parts/a.ts", "button.ts", "card.ts"].map((path) => `D\t${path}`),
    ]);
    expect(w.git("show", `${json.branch}:Button.ts`)).toBe("1\nmore");

    writeFileSync(join(w.repo, "NEW.ts"), "mine");
    expect((await w.cli("merge")).stderr).toMatch(/would overwrite.*\n {2}new\.ts\n/);
    w.git("clean", "-fq");
    expect(await w.cli("merge")).toMatchObject({ code: 0 });
    expect(readdirSync(w.repo)).toEqual(expect.arrayContaining(["Button.ts", "Card.ts", "parts"]));
    expect(w.git("status", "--porcelain")).toBe("");
  });

  test("names that only Linux tells apart stay as they are", async () => {
    const w = world({ roles: ALONE });
    commitFromLinux(w, ["NOTES", "notes", "Lib/a", "lib/b", "e\u0301"]);
    const { json } = await w.run();
    expect(changes(w, json)).toEqual(["A\thello.txt"]);
  });

  test("a scrub keeps a file that a refill put in a folder of another case", async () => {
    const { base, mirror, placed } = await project({ "lib/a": "1" });
    const checkout = await placed({ purpose: "check" });
    const tree = await mirror.editTree(base, [{ path: "Lib/b", text: "2" }]);
    await checkout.fill({ head: await mirror.commit({ tree, parent: base, message: "B", author, ref: "b" }), author });
    await checkout.scrub();
    expect(readdirSync(join(checkout.path, "lib")).sort()).toEqual(["a", "b"]);
  });

  test("of two names that differ only in case, only the one that the owner deleted is gone", async () => {
    const w = world({
      roles: ALONE,
      owner: (t) => {
        t.write("hello.txt", t.read("a"));
        t.sh("rm a && git rm -qf b C dir/d && git rm -qf --cached E && git rm -qf f F && rm -r gone && mv h moved");
        t.sh("git rm -qf i && git checkout I");
      },
    });
    const names = ["a", "b", "c", "dir/d", "e", "f", "gone/g", "h", "i"];
    commitFromLinux(w, [...names, ...names.map((path) => path.replace(/.$/, (letter) => letter.toUpperCase()))]);
    const { json } = await w.run();
    const deleted = ["C", "E", "F", "a", "b", "dir/d", "f", "gone/G", "gone/g", "h", "i"];
    expect(changes(w, json).sort()).toEqual(["A\thello.txt", "A\tmoved", ...deleted.map((path) => `D\t${path}`)]);
    expect(w.git("show", `${json.branch}:hello.txt`)).toBe("a");
  });

  test("the same holds in the user's checkout, where a change to one of two such names leaves the other", async () => {
    const w = world();
    commitFromLinux(w, ["A", "a", "B", "b", "C", "c"]);
    w.git("checkout", "--", ".");
    w.git("rm", "-qf", "B");
    rmSync(join(w.repo, "a"));
    w.write({ c: "changed" });
    const mirror = openMirror(w.home, { id: "r", path: w.repo }, "none");
    const { tree } = await readFiles(mirror, w.repo, []);
    expect(w.git("--git-dir", mirror.path, "diff", "--name-status", w.git("rev-parse", "HEAD"), tree)).toBe(
      "D\tB\nD\ta\nM\tc",
    );
  });

  test("a session in the user's checkout hands in a file that it renamed once, and that merges", async () => {
    const { w, s } = await claimed({ roles: ALONE, files: { "button.ts": "1\n" } });
    w.git("mv", "button.ts", "Button.ts");
    w.write({ "hello.txt": "x" });
    expect(await s.done()).toContain("proven");
    expect(changes(w, await w.status())).toEqual(["A\tButton.ts", "D\tbutton.ts", "A\thello.txt"]);
    expect(await w.cli("merge")).toMatchObject({ code: 0 });
    expect(w.git("status", "--porcelain")).toBe("");
  });

  test("a mirror from the release is given the settings that `git init` finds, once", async () => {
    const w = world();
    const mirror = openMirror(w.home, { id: "r", path: w.repo }, "none");
    const [head, config] = [w.git("rev-parse", "HEAD"), join(mirror.path, "config")];
    await mirror.adopt(head, "base");
    writeFileSync(config, '[core]\n\trepositoryFormatVersion = "0"\n\tbare = "true"\n');
    for (const _ of [1, 2]) await mirror.adopt(head, "base");
    for (const key of ["core.ignorecase", "core.filemode"])
      expect(w.git("config", "--file", config, "--get-all", key)).toBe(w.git("config", key));
    expect(readFileSync(config, "utf8")).toContain('precomposeUnicode = "true"');
  });
});
