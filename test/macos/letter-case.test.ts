// Plans and merges on a file system that folds case, with real git.

import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openMirror } from "../../src/git/open-mirror.ts";
import { claimed } from "../attached/support.ts";
import { ALONE, briefFor } from "../repositories/support.ts";
import { world } from "../support/world.ts";
import { CAN_FOLD, foldCaseInTemporaryFolder } from "./folding.ts";

const changes = (w, { branch }) =>
  w.git("-c", "core.quotePath=false", "diff", "--name-status", "--no-renames", "main", branch).split("\n");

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
    for (const path of ["NOTES", "notes", "Lib/a", "lib/b", "e\u0301"]) {
      const git = (args, input) => execFileSync("git", args, { cwd: w.repo, env: w.env, input, encoding: "utf8" });
      git(["update-index", "--index-info"], `100644 ${git(["hash-object", "-w", "--stdin"], path).trim()}\t${path}\n`);
    }
    w.git("commit", "-qm", "From Linux");
    const { json } = await w.run();
    expect(changes(w, json)).toEqual(["A\thello.txt"]);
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
