import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL } from "../support/world.ts";
import { attachedWorld, claimed, harness } from "./support.ts";

test("every kind of change lands and merges, and no leftover, copied file or secret does", async () => {
  const secret = "s3cr3t-of-the-user";
  const { w, s } = await claimed({
    roles: { reviewer: null },
    files: { "steadyhand.json": { copy: [".env"] }, ".gitignore": "*.log\n", gone: "1", script: "2", grows: "3" },
  });
  for (const path of ["gone", "grows"]) rmSync(join(w.repo, path));
  chmodSync(join(w.repo, "script"), 0o755);
  symlinkSync("script", join(w.repo, "link"));
  w.write({ "hello.txt": "", "grows/inside": "", "forced.log": "", "other.log": "" });
  w.write({ ".env": `API_KEY=${secret}\n`, "__pycache__/a.pyc": "" });
  w.git("add", "-f", "forced.log");
  w.git("init", "-q", "scratch");
  w.git("worktree", "add", "-q", "nested");
  expect(await harness(w, "second").edit("nested/x")).toBe(null);

  await s.call("report", { status: "progress", summary: secret, suggestedGoals: [{ title: `Rotate ${secret}` }] });
  expect(await s.done()).toContain("The plan is done");
  expect(w.git("diff", "--name-status", "--no-renames", "main", "steadyhand/greet").split(/\s/).join(" ")).toBe(
    "A forced.log D gone D grows A grows/inside A hello.txt A link M script",
  );
  const history = JSON.stringify(await w.log()) + w.git("log", "steadyhand/greet");
  expect(history).toContain("Rotate [secret]");
  expect(history).not.toContain(secret);
  expect(await w.cli("merge")).toMatchObject({ code: 0 });
  expect(w.git("status", "--porcelain", "--untracked-files=no")).toBe("");
});

test("edits from before the claim land only when they are included, in a linked worktree too", async () => {
  const w = attachedWorld({ roles: { reviewer: null } });
  w.git("worktree", "add", "-q", "../linked");
  const s = harness(w, "first", { cwd: join(w.root, "linked") });
  await s.call("plan", { brief: ONE_GOAL });
  w.write({ "../linked/hello.txt": "early\n", "../linked/notes": "mine\n" });
  expect(await s.call("claim")).toMatch(/before the claim.*hello.txt\n {2}notes/s);
  w.write({ "../linked/hello.txt": "early\nlate\n" });
  expect(await s.done()).toMatch(/^MERGE_CONFLICT.*hello.txt.*`include`/s);

  expect(await s.call("claim", { include: ["helo.txt"] })).toMatch(/^BAD_CALL/);
  await s.call("claim", { include: ["hello.txt"] });
  expect(await s.done()).toContain("The plan is done");
  expect(w.git("diff", "--name-only", "main", "steadyhand/greet")).toBe("hello.txt");
  expect(w.git("show", "steadyhand/greet:hello.txt")).toBe("early\nlate");
});

test("a file with a secret, and a new one in a `copy` folder, come back by name until they are mended", async () => {
  const secret = "s3cr3t-of-the-user";
  const { w, s } = await claimed({
    roles: { reviewer: null },
    files: { "steadyhand.json": { copy: ["conf"] } },
    before: (w) => w.write({ "conf/.env": `API_KEY=${secret}\n` }),
  });
  w.write({ "hello.txt": `key\n${secret}\n`, "conf/new.json": "{}" });
  expect(await s.done()).toMatch(/G1 is not done.*hello\.txt:2.*`conf\/new\.json`/s);

  w.write({ "hello.txt": "key\n" });
  w.git("add", "conf/new.json");
  expect(await s.done()).toContain("The plan is done");
  expect(w.git("diff", "--name-only", "main", "steadyhand/greet")).toBe("conf/new.json\nhello.txt");
  expect((await w.status()).notices).toEqual([]);
});

test("an edit inside a submodule comes back once, and is then a notice", async () => {
  const library = attachedWorld({ files: { version: "1" } });
  const w = attachedWorld({ roles: { reviewer: null } });
  w.git("-c", "protocol.file.allow=always", "submodule", "add", library.repo, "lib");
  w.commit({ "lib/from-before": "" });
  const s = harness(w, "first");
  await s.call("plan", { brief: ONE_GOAL });
  await s.call("claim");
  w.write({ "hello.txt": "", "lib/version": "2" });
  expect(await s.done()).toMatch(/G1 is not done.*`lib\/version`/s);
  expect(await s.done()).toContain("The plan is done");
  expect((await w.status()).notices).toMatchObject([{ kind: "left_out", paths: ["lib/version"] }]);
});
