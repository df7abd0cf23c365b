// The parts of a snapshot that need no checkout: which folders hold packages, the copy that is kept, and secrets.

import { existsSync, readdirSync, readlinkSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { digestOf, keepOmissions, omit } from "../../src/checkouts/saving/omissions.ts";
import { packageFinder, packageFolderByName, packageIgnoreRules } from "../../src/checkouts/saving/packages.ts";
import { withoutSecrets } from "../../src/checkouts/saving/without-secrets.ts";
import { asBytes } from "../../src/git/bytes.ts";
import { AS_BYTES } from "../../src/git/git.ts";
import { filesIn, write } from "../git/fixtures.ts";
import { scratchFolder } from "../system/support.ts";
import { repository } from "./saving.ts";

describe("a folder of packages", () => {
  test.each([
    ["node_modules/a/node_modules/b", "node_modules"],
    ["web/app/bower_components/a", "web/app/bower_components"],
    [".pnpm-store/a", ".pnpm-store"],
    [".venv/a", ".venv"],
    ["avenv/a", null],
    ["my_node_modules/a", null],
    ["node_modules", null],
  ])("above %s is known by its name as %s", (path, folder) => {
    expect(packageFolderByName(path)).toBe(folder);
  });

  test("is also known by a marker at its top or as what setup installed, unless the repository has it", () => {
    const inside = [
      "py/env/pyvenv.cfg",
      "conda/conda-meta/history",
      "target/CACHEDIR.TAG",
      "deps/a",
      "web/node_modules/a",
    ];
    const others = ["doc/pyvenv.cfg.md", "vendor/node_modules/a", "src/a"];
    const find = packageFinder([...inside, ...others], new Set(["deps"]), () => new Set(["vendor/node_modules"]));
    expect([...inside, ...others].map(find)).toEqual([
      "py/env",
      "conda",
      "target",
      "deps",
      "web/node_modules",
      null,
      null,
      null,
    ]);
  });

  test("is ignored by a checkout's own git, unless the repository has it", () => {
    expect(packageIgnoreRules(new Set(["node_modules", "a/.venv", "my_node_modules", "node_modules/a"]))).toEqual([
      ...["node_modules/", "bower_components/", ".pnpm-store/", ".venv/", "__pycache__/", ".pytest_cache/"],
      ...["!/node_modules/", "!/a/.venv/"],
    ]);
  });
});

describe("what is left out", () => {
  function folders() {
    const [root, kept] = [scratchFolder(), join(scratchFolder(), "plan/kept")];
    write(root, { a: "1", "deep/er/still/b": "2" });
    return { root, kept };
  }
  const stash = (path, name = "stash") => ({
    reason: "set_aside",
    path,
    patch: { name, read: async () => Buffer.from("diff") },
  });

  test("is named by reason, and copied for the user alone: files, links as they are, and patches", async () => {
    const { root, kept } = folders();
    symlinkSync("a", join(root, "link"));
    write(`${kept}.draft`, { stale: "" });
    const omissions = [
      ...[omit("secret", "a", "a:1"), omit("secret", "a", "a:2"), omit("secret", "gone", "a:2")],
      { reason: "packages", path: "deep", files: ["gone", "deep", "deep/er/still/b", "link"] },
      ...[stash("x"), stash("y"), { reason: "setup", path: "a" }],
    ];
    const usual = { count: 1, detail: null, source: "s", keptIn: kept };
    expect(await keepOmissions(root, omissions, "s", kept)).toEqual([
      { ...usual, reason: "secret", paths: ["a", "gone"], count: 2, detail: "a:1, a:2" },
      { ...usual, reason: "packages", paths: ["deep"] },
      { ...usual, reason: "set_aside", paths: ["x", "y"], count: 2 },
      { ...usual, reason: "setup", paths: ["a"], keptIn: null },
    ]);
    expect(filesIn(kept)).toEqual({ a: "1", "deep/er/still/b": "2", link: "1", "stash.patch": "diff" });
    expect([readlinkSync(join(kept, "link")), statSync(kept).mode & 0o777, readdirSync(join(kept, ".."))]).toEqual([
      "a",
      0o700,
      ["kept"],
    ]);
  });

  test("keeps a link whose target is no UTF-8 as it is", async () => {
    const [{ root, kept }, target] = [folders(), Buffer.of(0xff)];
    symlinkSync(target, join(root, "link"));
    await keepOmissions(root, [omit("secret", "link")], "s", kept);
    expect(readlinkSync(join(kept, "link"), "buffer")).toEqual(target);
  });

  test("loses its copy once it is mended", async () => {
    const { root, kept } = folders();
    await keepOmissions(root, [omit("secret", "a"), stash("x")], "s", kept);
    await keepOmissions(root, [omit("secret", "deep/er/still/b")], "s", kept);
    expect(filesIn(kept)).toEqual({ "deep/er/still/b": "2" });
    await keepOmissions(root, [omit("filter", "gone")], "s", kept);
    expect(existsSync(kept)).toBe(false);
  });

  test("is all counted, though only the first hundred are named, and needs no place for a copy", async () => {
    const paths = Array.from({ length: 101 }, (_, index) => `${index}`);
    const omissions = [...paths.map((path) => omit("secret", path, path)), stash("x")];
    expect(await keepOmissions(folders().root, omissions, "s", null)).toMatchObject([
      { paths: paths.slice(0, 100), count: 101, detail: paths.slice(0, 10).join(", "), keptIn: null },
      { keptIn: null },
    ]);
  });

  test("has a digest that changes with what there is to keep", () => {
    const { root } = folders();
    const sets = [
      [omit("secret", "a")],
      [stash("x")],
      [stash("y")],
      [stash("x", "other")],
      [omit("secret", "a"), stash("x")],
    ];
    const digests = sets.map((omissions) => digestOf(root, omissions));
    write(root, { a: "longer" });
    expect(new Set(["", ...digests, digestOf(root, sets[0])]).size).toBe(7);
    expect([digestOf(root, sets[1]), digestOf(root, [omit("filter", "gone"), { reason: "setup", path: "a" }])]).toEqual(
      [digests[1], ""],
    );
  });
});

describe("a secret", () => {
  const [KEY, TOKEN] = ["hunter2-is-the-key", "tökén-of-the-user"];
  async function without(base, files) {
    const { mirror, changesIn, ...made } = await repository(base);
    const edits = Object.entries(files).map(([path, text]) => (text === null ? { path, from: EMPTY } : { path, text }));
    const { tree, omissions } = await withoutSecrets(mirror, made.base, await mirror.editTree(made.base, edits), [
      KEY,
      TOKEN,
    ]);
    return { omissions, changes: await changesIn(tree), lines: omissions.map(({ detail }) => detail) };
  }
  const EMPTY = "4b825dc642cb6eb9a060e54bf8d69288fbee4904";

  test("keeps each file that gains it as the base has it, and is named by its first line", async () => {
    const { omissions, changes, lines } = await without(
      { edited: "a\n", gone: KEY, had: `${KEY}\n`, more: `${KEY}\n\n` },
      {
        both: `${KEY} ${TOKEN}`,
        clean: "a\n\n",
        edited: `\n\n${TOKEN}\n${KEY}\n${TOKEN}\n`,
        gone: null,
        had: `a\n${KEY}\n`,
        more: `${KEY}\n${TOKEN}`,
        ü: `\n${KEY}`,
      },
    );
    expect([changes, lines]).toEqual([
      ["added clean", "deleted gone", "modified had"],
      ["both:1", "edited:3", "edited:4", "more:2", "ü:2"],
    ]);
    expect(omissions.at(-1)).toEqual(omit("secret", asBytes("ü"), "ü:2"));
  });

  test("is not looked for where the user has none", async () => {
    expect(await withoutSecrets({}, "base", "tree", [])).toEqual({ tree: "tree", omissions: [] });
  });

  test("is found wherever the output of a large file is cut into chunks", async () => {
    const { mirror, base, commit } = await repository({});
    const tree = await mirror.treeOf(
      await commit(base, { a: `\n\n${KEY}\n${TOKEN}\n`, b: `${TOKEN}${"\n".repeat(50)}${KEY}` }),
    );
    let chunks = 0;
    // Every file is said to be large, and comes a byte at a time.
    const git = async (args, { onOutput, ...options } = {}) => {
      const result = await mirror.git(args, { ...options, ...(onOutput && AS_BYTES) });
      for (const byte of onOutput ? Buffer.from(result.stdout, "latin1") : []) onOutput(Buffer.of(byte), chunks++);
      return args.includes("--batch-check")
        ? { ...result, stdout: result.stdout.replace(/\d+$/gm, "999999999") }
        : result;
    };
    const { omissions } = await withoutSecrets({ ...mirror, git }, base, tree, [KEY, TOKEN]);
    expect([chunks > 100, omissions.map(({ detail }) => detail)]).toEqual([true, ["a:3", "a:4", "b:1", "b:51"]]);
  });
});
