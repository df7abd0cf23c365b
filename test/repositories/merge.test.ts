import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { BRANCH, checkoutOf, everyKindOfChange, mergedByGit } from "../support/merging.ts";
import { gateCommand, goal } from "../support/returning.ts";
import { world } from "../support/world.ts";

const merge = async (w, cwd = w.repo) => (await w.start(["merge", "--json"], { cwd }).result).json;
const read = (w, path) => readFileSync(join(w.repo, path), "utf8");

function filterWith(w, smudge, attributes = ".git/info/attributes") {
  w.write({ [attributes]: "*.dat filter=mine\n" });
  for (const [key, value] of Object.entries({ smudge, clean: "tr A-Z a-z", required: "true" })) {
    w.git("config", `filter.mine.${key}`, value);
  }
}

async function expectUntouched(w, words) {
  const before = checkoutOf(w);
  const { error } = await merge(w);
  expect(error).toEqual({ code: "MERGE_BLOCKED", message: expect.stringMatching(/^Nothing was merged/) });
  expect(error.message).toContain(words);
  expect(checkoutOf(w)).toEqual(before);
}

/** A finished plan, to whose branch the user has added `files`. */
async function withAdded(files, prepare = () => {}) {
  const w = world({ roles: { reviewer: null }, files: { "a.txt": "old" } });
  await w.run(`# Work\n${goal("First", "test -f hello.txt")}`);
  prepare(w);
  w.git("switch", BRANCH);
  w.commit({ "a.txt": "new", ...files });
  w.git("switch", "main");
  return w;
}

test("a merge leaves what git's own leaves, with the reflog and ORIG_HEAD", async () => {
  const w = await everyKindOfChange();
  const [{ head }, merged] = [checkoutOf(w), mergedByGit(w)];
  expect(await merge(w)).toMatchObject({ outcome: "fast_forwarded", warnings: [] });
  expect(checkoutOf(w)).toEqual(merged);
  expect(w.git("diff-files", "--name-only")).toBe("README.md\nstaged");
  expect(w.git("rev-parse", "ORIG_HEAD")).toBe(head);
  for (const ref of ["HEAD", "main"]) {
    expect(w.git("reflog", "-1", "--format=%gs", ref)).toBe("steadyhand merge: Fast-forward");
  }
});

test("a required filter that fails changes nothing, and one that works runs in the user's checkout", async () => {
  const w = await everyKindOfChange();
  filterWith(w, "sh ./smudge.sh", ".gitattributes");
  w.write({ "smudge.sh": "echo The key is missing. >&2; exit 1" });
  await expectUntouched(w, "The key is missing.");
  w.write({ "smudge.sh": "tr a-z A-Z" });
  expect((await merge(w)).outcome).toBe("fast_forwarded");
  expect(read(w, "z.dat")).toBe("NEW\n");
});

test("a filter that is not required, and fails, is a warning", async () => {
  const w = await everyKindOfChange();
  filterWith(w, "false");
  w.git("config", "filter.mine.required", "false");
  expect((await merge(w)).warnings).toEqual([expect.stringContaining("external filter")]);
});

test("while a filter hangs nothing has changed, whether the merge is then interrupted or killed, or its git is", async () => {
  const w = await everyKindOfChange();
  const before = checkoutOf(w);
  const hanging = async (gate, act) => {
    filterWith(w, `echo $PPID > $CONTROL/git; ${gateCommand(gate)}; cat`);
    const { child, result } = w.start(["merge", "--json"]);
    await w.reached(gate);
    await act(child);
    const ended = await result;
    expect({ ...checkoutOf(w), leftovers: [] }).toEqual(before);
    return ended;
  };
  const interrupted = await hanging("interrupt", async (child) => {
    expect((await merge(w)).error.message).toContain("Another merge is under way");
    child.kill("SIGINT");
  });
  expect([interrupted.code, checkoutOf(w), w.processes()]).toEqual([130, before, []]);
  const lostGit = await hanging("git", () => process.kill(Number(w.lines("git")[0]), "SIGKILL"));
  expect(lostGit.json.error.message).toMatch(/^Nothing was merged.*SIGKILL/s);
  await hanging("kill", (child) => child.kill("SIGKILL"));

  filterWith(w, "cat");
  expect((await merge(w)).outcome).toBe("fast_forwarded");
  expect([checkoutOf(w).leftovers, w.processes()]).toEqual([[], []]);
});

test("a lock that is someone else's stays, and the checkout is as before", async () => {
  const w = await everyKindOfChange();
  for (const lock of ["index.lock", "refs/heads/main.lock", "HEAD.lock"]) {
    w.write({ [`.git/${lock}`]: "" });
    await expectUntouched(w, lock);
    rmSync(join(w.repo, ".git", lock));
  }
});

test("an edit that git was told to overlook is not overwritten", async () => {
  const w = await everyKindOfChange();
  w.write({ "z.dat": "my settings" });
  for (const flag of ["skip-worktree", "assume-unchanged"]) {
    w.git("update-index", `--${flag}`, "z.dat");
    await expectUntouched(w, "z.dat");
    w.git("update-index", `--no-${flag}`, "z.dat");
  }
});

test("with Git LFS, an object that is missing changes nothing, and one that is there arrives as content", async () => {
  const files = { ".gitattributes": "*.bin filter=lfs -text\n", "big.bin": "The real content.\n" };
  const w = await withAdded(files, (w) => w.git("lfs", "install", "--local", "--skip-repo"));
  const [objects, away] = [join(w.repo, ".git/lfs/objects"), join(w.root, "objects")];
  renameSync(objects, away);
  await expectUntouched(w, "big.bin");

  rmSync(objects, { recursive: true, force: true });
  renameSync(away, objects);
  expect((await merge(w)).outcome).toBe("fast_forwarded");
  expect([read(w, "big.bin"), w.git("status", "--porcelain")]).toEqual([files["big.bin"], ""]);
  expect(w.git("show", "HEAD:big.bin")).toContain("git-lfs");
});

test("with git-crypt, a key that is missing changes nothing, and with the key the file arrives in plain text", async () => {
  const files = { ".gitattributes": "*.key filter=git-crypt\n", "live.key": "Plain text.\n" };
  const w = await withAdded(files, (w) => w.git("crypt", "init"));
  const [keys, away] = [join(w.repo, ".git/git-crypt"), join(w.root, "keys")];
  renameSync(keys, away);
  await expectUntouched(w, "git-crypt");

  renameSync(away, keys);
  expect((await merge(w)).outcome).toBe("fast_forwarded");
  expect([read(w, "live.key"), w.git("status", "--porcelain")]).toEqual([files["live.key"], ""]);
  expect(w.git("show", "HEAD:live.key")).toContain("GITCRYPT");
});

test.for(["--sparse-index", "--no-sparse-index"])("a sparse checkout stays sparse, with %s", async (flag) => {
  const w = await everyKindOfChange();
  w.git("sparse-checkout", "set", "--cone", flag, "to-file");
  const merged = mergedByGit(w);
  expect(await merge(w)).toMatchObject({ outcome: "fast_forwarded", warnings: [] });
  expect(checkoutOf(w)).toEqual(merged);
  expect(existsSync(join(w.repo, "to-folder"))).toBe(false);
});

test("a linked worktree with a split index is merged into, or left as it was", async () => {
  const w = await everyKindOfChange();
  const linked = join(w.root, "linked");
  w.git("config", "core.splitIndex", "true");
  w.git("worktree", "add", linked);
  const [main, before] = [checkoutOf(w), checkoutOf(w, linked)];
  filterWith(w, "false");
  expect((await merge(w, linked)).error.code).toBe("MERGE_BLOCKED");
  expect(checkoutOf(w, linked)).toEqual(before);

  filterWith(w, "cat");
  expect((await merge(w, linked)).into).toBe("linked");
  expect([w.git("-C", linked, "status", "--porcelain", "--ignored"), checkoutOf(w)]).toEqual(["", main]);
});

test.runIf(process.platform === "linux")("a name that is not UTF-8 is merged", async () => {
  const w = await withAdded({});
  const name = Buffer.concat([Buffer.from(`${w.repo}/caf`), Buffer.from([0xe9])]);
  w.git("switch", BRANCH);
  writeFileSync(name, "coffee");
  w.commit({});
  w.git("switch", "main");
  expect((await merge(w)).outcome).toBe("fast_forwarded");
  expect([readFileSync(name, "utf8"), w.git("status", "--porcelain")]).toEqual(["coffee", ""]);
});
