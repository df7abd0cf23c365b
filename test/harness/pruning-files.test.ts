// Whole files: only what we made, and the user has not touched, is ever changed or removed.

import { chmodSync, renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { refusal } from "../core/plans.ts";
import { folder, OTHER_SKILL, OUTSIDE, SKILL } from "./pruning.ts";

function installed() {
  const f = folder();
  f.bringTo([f.file(SKILL, "one")]);
  return f;
}

describe("a file of ours", () => {
  test("is made, left alone while it is right, renewed, and pruned", () => {
    const f = folder();
    expect(f.bringTo([f.file(SKILL, "one")])).toEqual([`made ${SKILL}`]);
    expect(f.files()).toEqual({ [SKILL]: "644 one" });
    expect(f.bringTo([f.file(SKILL, "one")])).toEqual([]);
    expect(f.bringTo([f.file(SKILL, "two")])).toEqual([`changed ${SKILL}`]);
    expect(f.files()).toEqual({ [SKILL]: "644 two" });
    expect(f.bringTo([])).toEqual([`removed ${SKILL}`]);
    expect([f.files(), f.owned("files")]).toEqual([{}, []]);
  });

  test("keeps the mode that the user gave it, unless it needs one", () => {
    const f = installed();
    chmodSync(f.path(SKILL), 0o600);
    f.bringTo([f.file(SKILL, "two")]);
    expect(f.files()).toEqual({ [SKILL]: "600 two" });
    expect(f.bringTo([f.file(SKILL, "two", { mode: 0o755 })])).toEqual([`changed ${SKILL}`]);
    expect(f.files()).toEqual({ [SKILL]: "755 two" });
  });

  test("that the user removed is put back if it is wanted, and forgotten if not", () => {
    const f = installed();
    f.write({ [SKILL]: null });
    expect(f.bringTo([f.file(SKILL, "one")])).toEqual([`made ${SKILL}`]);
    f.write({ [SKILL]: null });
    expect([f.bringTo([]), f.owned("files")]).toEqual([[], []]);
  });

  test("that the user edited stays, and is ours again once the edit is undone", () => {
    const f = installed();
    f.write({ [SKILL]: "mine" });
    expect(f.bringTo([f.file(SKILL, "two")])).toEqual([`kept ${SKILL}: you edited it`]);
    expect(f.read(SKILL)).toBe("mine");
    f.write({ [SKILL]: "one" });
    expect(f.bringTo([])).toEqual([`removed ${SKILL}`]);
  });

  test("that the user edited is theirs for good when it is no longer wanted", () => {
    const f = installed();
    f.write({ [SKILL]: "mine" });
    expect([f.bringTo([]), f.owned("files")]).toEqual([[`kept ${SKILL}: you edited it`], []]);
    expect(f.read(SKILL)).toBe("mine");
  });

  test("that the user edited into what is wanted next stays ours", () => {
    const f = installed();
    f.write({ [SKILL]: "two" });
    expect(f.bringTo([f.file(SKILL, "two")])).toEqual([]);
    expect(f.bringTo([])).toEqual([`removed ${SKILL}`]);
  });

  test.each([
    ["a link to the same text", { [SKILL]: { link: "copy" }, ".claude/skills/ours/copy": "one" }],
    ["a folder", { [`${SKILL}/notes`]: "mine" }],
  ])("that has become %s is not pruned", (_, instead) => {
    const f = installed();
    f.write({ [SKILL]: null });
    f.write(instead);
    const before = f.files();
    expect(f.bringTo([])).toEqual([`kept ${SKILL}: you edited it`]);
    expect(f.files()).toEqual(before);
  });
});

describe("a file of the user's in our place", () => {
  test("is neither replaced nor pruned", () => {
    const f = folder({ [SKILL]: "mine" });
    expect(f.bringTo([f.file(SKILL, "one")])).toEqual([`kept ${SKILL}: it is yours, not ours`]);
    expect([f.bringTo([]), f.read(SKILL)]).toEqual([[], "mine"]);
  });

  test("does not become ours by having the same text", () => {
    const f = folder({ [SKILL]: "one" });
    expect([f.bringTo([f.file(SKILL, "one")]), f.owned("files")]).toEqual([[], []]);
    expect([f.bringTo([]), f.read(SKILL)]).toEqual([[], "one"]);
  });
});

describe("with several harnesses", () => {
  test("what only another wants is neither repaired nor pruned", () => {
    const f = folder();
    const [mine, theirs] = [f.file(SKILL, "one"), f.file(OTHER_SKILL, "one")];
    f.bringTo([mine, theirs]);
    f.write({ [OTHER_SKILL]: null });
    expect(f.bringTo([], { others: [theirs], leaving: [mine] })).toEqual([`removed ${SKILL}`]);
    expect(f.owned("files")).toEqual([OTHER_SKILL]);
  });

  test("a file that two want different texts in is plain, until one of them leaves", () => {
    const f = folder();
    const [one, two] = ["one", "two"].map((text) => f.file(SKILL, text, { plain: "plain" }));
    f.bringTo([one], { others: [one] });
    expect(f.read(SKILL)).toBe("one");
    f.bringTo([one], { others: [one, two] });
    expect(f.read(SKILL)).toBe("plain");
    f.bringTo([], { others: [two], leaving: [one] });
    expect(f.read(SKILL)).toBe("two");
  });

  test("a file that two read is plain, if it has such a text", () => {
    const f = folder();
    f.bringTo([f.file(".agents/skills/a", "one", { plain: "plain" }), f.file(".agents/skills/b", "one")]);
    expect(f.files()).toEqual({ ".agents/skills/a": "644 plain", ".agents/skills/b": "644 one" });
  });
});

describe("outside the harnesses' folders", () => {
  test("nothing is made", () => {
    const f = folder();
    expect(f.bringTo([f.file("notes", "one")])).toEqual([`refused notes: ${OUTSIDE}`]);
    expect([f.files(), f.owned("files")]).toEqual([{}, []]);
  });

  test("nothing is pruned, until the environment that made it is back", () => {
    const f = folder();
    const env = { CLAUDE_CONFIG_DIR: f.path("work") };
    f.bringTo([f.file("work/skills/a", "one"), f.file("work/skills/b", "one")], { env });
    f.write({ "work/skills/b": null });
    expect(f.bringTo([])).toEqual([`refused work/skills/a: ${OUTSIDE}`]);
    expect(f.owned("files")).toEqual(["work/skills/a"]);
    expect(f.bringTo([], { env })).toEqual(["removed work/skills/a"]);
  });

  test("a link below a harness's folder does not bring a file in", () => {
    const f = installed();
    f.write({ ".claude/skills/ours": null, "papers/SKILL.md": "one" });
    f.write({ ".claude/skills/ours": { link: "../../papers" } });
    expect(f.bringTo([])).toEqual([`refused papers/SKILL.md: ${OUTSIDE}`]);
    expect(f.read("papers/SKILL.md")).toBe("one");
  });
});

test("a file of ours is found again after the dotfiles that hold it have moved", () => {
  const f = folder({ "old/keep": "", ".claude": { link: "old" } });
  expect(f.bringTo([f.file(SKILL, "one")])).toEqual(["made old/skills/ours/SKILL.md"]);
  renameSync(f.path("old"), f.path("new"));
  f.write({ ".claude": null });
  f.write({ ".claude": { link: "new" } });
  expect(f.bringTo([])).toEqual(["removed new/skills/ours/SKILL.md"]);
  expect(f.owned("files")).toEqual([]);
});

test("a file that a link has left behind is remembered where it is", () => {
  const f = folder({ "old/keep": "", ".claude": { link: "old" } });
  f.bringTo([f.file(SKILL, "one")]);
  f.write({ ".claude": null });
  expect(f.bringTo([])).toEqual([`refused old/skills/ours/SKILL.md: ${OUTSIDE}`]);
  expect(f.owned("files")).toEqual(["old/skills/ours/SKILL.md"]);
  // A file that appears under its old name is someone else's.
  f.write({ [SKILL]: "one" });
  f.bringTo([]);
  expect(f.read(SKILL)).toBe("one");
});

test("only the folders that an install made are noted as its own, each once", () => {
  const f = folder({ ".claude/keep": "" });
  f.bringTo([f.file(SKILL, "one"), f.file(".claude/skills/more/SKILL.md", "one")]);
  f.bringTo([f.file(SKILL, "two")]);
  expect(f.manifest().made.folders.map(f.short)).toEqual([
    ".claude/skills",
    ".claude/skills/more",
    ".claude/skills/ours",
  ]);
});

describe("the manifest", () => {
  test("lists nothing before the first install", () => {
    expect(folder().manifest()).toEqual({
      format: 1,
      current: { app: null, installs: [] },
      earlier: [],
      files: [],
      entries: [],
      made: { files: [], folders: [] },
      apps: [],
      node: process.execPath,
    });
  });

  test("keeps the installs that a rollback goes back to", () => {
    const f = folder();
    const wants = { ...f.setting("a", 1, "item"), files: f.file(SKILL, "one", { plain: "plain", mode: 0o755 }).files };
    const setup = { app: "app", installs: [{ harness: "claude", folder: "f", version: "1", model: null, ...wants }] };
    const { next, commit } = f.plan([]);
    Object.assign(next, { current: setup, earlier: [setup] });
    commit();
    expect(f.manifest()).toMatchObject({ current: setup, earlier: [setup] });
  });

  test.each([
    ["cut short", /}\s*$/, "", /\(.*JSON.*\)/],
    ["of a later format", '"format": 1', '"format": 2', /\("format" must be 1\.\)/],
  ])("that is %s proves nothing to be ours", (_, from, to, why) => {
    const f = installed();
    f.edit("home/install/manifest.json", from, to);
    expect(f.short(refusal(() => f.bringTo([]))).replace(why, "(why)")).toBe(
      "INSTALL_FAILED: home/install/manifest.json is damaged or from a newer steadyhand (why), so nothing was " +
        "changed. Update steadyhand, or move the file away: what it listed then counts as yours.",
    );
    expect(f.read(SKILL)).toBe("one");
  });
});
