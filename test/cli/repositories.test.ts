// Repositories that are not plain, and files that are not text, through the built CLI.

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { CLI, world } from "../support/world.ts";

const ALONE = { reviewer: null };
const briefFor = (check) => `## Goal: Work\n\nCheck: \`${check}\`\n`;

test("a submodule is there for the checks, and a repository that the owner makes lands as files", async () => {
  const library = world({ files: { version: "1" } });
  const w = world({
    roles: ALONE,
    owner: (t) =>
      t.sh("git init new; cd new; touch it; git add it; git -c user.name=a -c user.email=a@b.invalid commit -m x"),
  });
  w.git("-c", "protocol.file.allow=always", "submodule", "add", library.repo, "lib");
  w.commit({});
  const { code, json } = await w.run(briefFor("test -f lib/version && test -f new/it"));
  expect(code).toBe(0);
  expect(w.git("diff", "--name-only", "main", json.branch)).toBe("new/it");
});

test("a shallow clone gets its branch, and stays whole", async () => {
  const w = world({ roles: ALONE });
  w.commit({ second: "" });
  const cwd = join(w.root, "shallow");
  w.git("clone", "--depth=1", `file://${w.repo}`, cwd);
  const { json } = await w.start(["run", "-", "--json"], { cwd, input: briefFor("test -f hello.txt") }).result;
  expect(json.status).toBe("done");
  expect(w.git("-C", cwd, "rev-list", "--count", json.branch)).toBe("2");
  expect(w.git("-C", cwd, "fsck")).toBe("");
});

test("a piped diff applies, whatever bytes it holds, and Python's caches are no part of it", async () => {
  const w = world({
    roles: ALONE,
    owner: (t) => {
      t.write("binary", Buffer.from([0, 1, 255]));
      t.write("latin1", Buffer.from("café\n", "latin1"));
      t.write("tests/__pycache__/test_a.pyc");
    },
  });
  await w.run(briefFor("test -f binary"));
  execFileSync("sh", ["-c", 'node "$0" diff | git apply', CLI], { cwd: w.repo, env: w.env });
  expect(w.git("status", "--porcelain")).toBe("?? binary\n?? latin1");
  expect([...readFileSync(join(w.repo, "binary"))]).toEqual([0, 1, 255]);
  expect(readFileSync(join(w.repo, "latin1"), "latin1")).toBe("café\n");
});

test("the file that init wrote counts before it is committed, and draws no warning", async () => {
  const w = world({ roles: ALONE, files: { Makefile: "test:\n\ttrue\n" } });
  await w.cli("init");
  const { json, stderr } = await w.run();
  expect(json.checks).toEqual(["make test"]);
  expect(stderr).not.toContain("uncommitted");
});
