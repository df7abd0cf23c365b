// What stands between a plan to prune and the user's files: the bounds, and changes that are all or nothing.

import { chownSync, existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { Failure } from "../../src/core/errors.ts";
import { appPath } from "../../src/harness/app-copy.ts";
import {
  isBelow,
  readBytes,
  realPath,
  removeIfEmpty,
  replaceContents,
  replaceFile,
  unwritable,
} from "../../src/harness/disk.ts";
import { hashOf, manifestBytes } from "../../src/harness/manifest.ts";
import { isUnfinished, recover } from "../../src/harness/transaction.ts";
import { refusal } from "../core/plans.ts";
import { folder, OTHER_SKILL, SETTINGS, SKILL } from "./pruning.ts";

const APP = "0.1.0-0123456789ab";
const JOURNAL = "home/install/journal.json";

describe("the bounds", () => {
  const within = (f, question, names) => names.filter((name) => f.bounds()[question](f.path(name)));

  test("have files below the harnesses' own folders, and entries only in the files that they read", () => {
    const inside = [SKILL, ".claude/agents/a.md", "home/bin/steadyhand", SETTINGS];
    const all = [...inside, ".claude/skills", ".claude/skills-old/a", ".claude/notes", "home/store.db", ".bashrc"];
    expect(within(folder(), "hasFile", all)).toEqual(inside);
    expect(within(folder(), "hasEntries", all)).toEqual([SETTINGS]);
  });

  test("have the folders on the way to those, but never our home", () => {
    const f = folder({ [SETTINGS]: { link: "../dotfiles/claude/settings" } });
    const inside = [".claude/skills/ours", ".claude/skills", ".agents", ".config", "dotfiles/claude", "home/bin"];
    expect(within(f, "hasFolder", [...inside, "home", "papers", ".claude/projects"])).toEqual(inside);
  });

  test("do not follow a link into our home", () => {
    const f = folder({ ".claude/skills": { link: "../home/work" }, [SETTINGS]: { link: "../home/config.json" } });
    expect(within(f, "hasFile", ["home/work/a"])).toEqual([]);
    expect(within(f, "hasEntries", ["home/config.json"])).toEqual([]);
  });

  test("leave our home out of a harness's folder that lies around it", () => {
    const f = folder({ ".claude/skills": { link: ".." } });
    expect(within(f, "hasFile", ["ours/SKILL.md", "home/store.db"])).toEqual(["ours/SKILL.md"]);
  });
});

describe("changes that fail halfway", () => {
  const failed = (why) =>
    `INSTALL_FAILED: ${why}. Is its harness running?\nEverything was put back as it was. Mend that, and try again.`;

  test.each([
    ["pruned", (f) => [f.file(SKILL, "two"), f.file(".claude/agents/new", "")]],
    ["renewed", (f) => [f.file(SKILL, "two"), f.file(".claude/agents/new", ""), f.file(OTHER_SKILL, "two")]],
  ])("spare a file that was edited just before it would be %s, and are undone", (_, wanted) => {
    const f = folder();
    f.bringTo([f.file(SKILL, "one", { mode: 0o750 }), f.file(OTHER_SKILL, "one"), f.setting("a", 1)]);
    const { commit } = f.plan(wanted(f));
    f.write({ [OTHER_SKILL]: "mine" });
    const before = [f.files(), f.manifest()];
    expect(f.short(refusal(commit))).toBe(failed(`${OTHER_SKILL} changed meanwhile`));
    expect([f.files(), f.manifest()]).toEqual(before);
    expect([existsSync(f.path(".claude/agents")), isUnfinished(f.home)]).toEqual([false, false]);
  });

  test("leave no claim on an entry that was never added, and remove no folder that was there", () => {
    const f = folder({ [SETTINGS]: "{}" });
    f.bringTo([f.file(SKILL, "one")]);
    f.write({ [SKILL]: null });
    const { commit } = f.plan([f.file(OTHER_SKILL, "one"), f.setting("a", 1)]);
    f.write({ [OTHER_SKILL]: "mine" });
    expect(f.short(refusal(commit))).toBe(failed(`${OTHER_SKILL} changed meanwhile`));
    expect([f.owned("entries"), existsSync(f.path(".claude/skills/ours"))]).toEqual([[], true]);
  });

  test("are noticed if a file does not hold what was written", () => {
    const f = folder();
    const { changes, commit } = f.plan([f.file(SKILL, "one")]);
    changes.push({ path: f.path(SKILL), before: changes[0].after, after: { bytes: Buffer.from("two"), mode: 0o644 } });
    expect(f.short(refusal(commit))).toBe(failed(`${SKILL} does not hold what was just written`));
    expect(f.files()).toEqual({});
  });

  test("say so if they cannot be undone, and are undone by the next run", () => {
    const f = folder();
    const { commit } = f.plan([f.file(SKILL, "one"), f.file(OTHER_SKILL, "one")]);
    mkdirSync(f.path(OTHER_SKILL), { recursive: true });
    const why = `${OTHER_SKILL} cannot be read (EISDIR). Mend that, and try again.`;
    expect(f.short(refusal(commit))).toBe(
      `INSTALL_FAILED: ${why}\nNot all could be put back (${why}). Mend that, and run \`steadyhand doctor --fix\`.`,
    );
    expect([f.read(SKILL), isUnfinished(f.home)]).toEqual(["one", true]);
    f.write({ [OTHER_SKILL]: null });
    expect([recover(f.home, f.bounds()), f.files()]).toEqual([true, {}]);
    expect(existsSync(f.path(".claude"))).toBe(false);
  });
});

test("with nothing to change, not even the manifest is written", () => {
  const f = folder();
  f.bringTo([f.file(SKILL, "one")]);
  const written = () => statSync(f.path("home/install/manifest.json"), { bigint: true });
  const { ino, mtimeNs } = written();
  f.bringTo([f.file(SKILL, "one")]);
  expect(written()).toMatchObject({ ino, mtimeNs });
  expect(readdirSync(f.path("home/install"))).toEqual(["manifest.json"]);
});

describe("after a crash", () => {
  /** Every change was made, but the manifest only if `committed`. */
  function crash(f, wanted, { committed = false, ...more } = {}) {
    const { changes, next, commit } = f.plan(wanted);
    const old = manifestBytes(f.manifest());
    commit();
    const journal = {
      changes: changes.map(({ path, before, after }) => ({
        path,
        before: before?.bytes.toString("base64") ?? null,
        mode: before?.mode ?? 0,
        after: after && hashOf(after.bytes),
      })),
      folders: next.made.folders,
      app: null,
      manifest: manifestBytes(next).toString(),
      ...more,
    };
    f.write({ [JOURNAL]: JSON.stringify(journal), ...(!committed && { "home/install/manifest.json": old }) });
  }

  test("what was pruned is back, and what was made is gone with its drafts", () => {
    const f = folder();
    f.bringTo([f.file(SKILL, "one")]);
    const before = f.files();
    crash(f, [f.file(OTHER_SKILL, "one")]);
    const drafts = [".hermes/skills/ours/.SKILL.md", "home/install/.manifest.json", "home/install/.journal.json"];
    f.write(Object.fromEntries(drafts.map((name) => [`${name}.steadyhand-draft`, ""])));
    expect([recover(f.home, f.bounds()), recover(f.home, f.bounds())]).toEqual([true, false]);
    expect([f.files(), existsSync(f.path(".hermes"))]).toEqual([before, false]);
    expect(readdirSync(f.path("home/install"))).toEqual(["manifest.json"]);
  });

  test("what was committed stays", () => {
    const f = folder();
    crash(f, [f.file(SKILL, "one")], { committed: true });
    expect([recover(f.home, f.bounds()), f.read(SKILL), isUnfinished(f.home)]).toEqual([true, "one", false]);
  });

  test("a file that was written since is not put back, and our entries in it can still be pruned", () => {
    const f = folder({ [SETTINGS]: '{"mine":0}' });
    f.bringTo([f.setting("a", 1)]);
    crash(f, [f.setting("a", 1), f.setting("b", 2), f.block("Ours.\n")]);
    f.edit(SETTINGS, "0", "7");
    recover(f.home, f.bounds());
    expect([f.json(SETTINGS), f.owned("entries")]).toEqual([{ mine: 7, a: 1, b: 2 }, [SETTINGS, SETTINGS]]);
    f.bringTo([]);
    expect(f.read(SETTINGS)).toBe('{"mine":7}');
  });

  test("an entry is claimed once, in each file that it is stranded in", () => {
    const [f, other] = [folder(), ".gemini/settings.json"];
    const had = [f.setting("a", 1), f.setting("b", 2)];
    f.bringTo(had);
    crash(f, [...had, f.setting("c", 3), f.entry(other, "json", ["a"], 1)]);
    for (const name of [SETTINGS, other]) f.edit(name, "{", '{ "mine": 0,');
    recover(f.home, f.bounds());
    expect(f.owned("entries")).toEqual([SETTINGS, SETTINGS, SETTINGS, other]);
  });

  test.each([
    ["goes if that run made it", [], false],
    ["stays if an earlier one did", [APP], true],
  ])("the copy of steadyhand %s", (_, apps, stays) => {
    const f = folder();
    f.write({ "home/install/manifest.json": manifestBytes({ ...f.manifest(), apps }) });
    mkdirSync(appPath(f.home, APP), { recursive: true });
    crash(f, [f.file(SKILL, "one")], { app: APP });
    recover(f.home, f.bounds());
    expect(existsSync(appPath(f.home, APP))).toBe(stays);
  });

  test("no folder outside the bounds is removed", () => {
    const f = folder();
    mkdirSync(f.path("papers"));
    crash(f, [f.file(SKILL, "one")], { folders: [f.path("papers")] });
    recover(f.home, f.bounds());
    expect(existsSync(f.path("papers"))).toBe(true);
  });

  test.each(["papers/a", ".claude/skills/link/a"])("a record that names %s, outside the bounds, is refused", (name) => {
    const f = folder({ "papers/a": "mine", ".claude/skills/link": { link: "../../papers" } });
    const changes = [{ path: f.path(name), before: null, mode: 0, after: hashOf("mine") }];
    crash(f, [f.file(SKILL, "one")], { changes });
    expect(f.short(refusal(() => recover(f.home, f.bounds())))).toBe(
      `INSTALL_FAILED: An install was cut short, and cannot be undone: ${name} is outside the folders of every ` +
        `harness. Set the variables that it ran with, or remove ${JOURNAL}.`,
    );
    expect(f.read("papers/a")).toBe("mine");
  });

  test("a damaged record is refused", () => {
    const f = folder({ [JOURNAL]: "{}" });
    expect(f.short(refusal(() => recover(f.home, f.bounds())))).toBe(
      "INSTALL_FAILED: An install was cut short, and cannot be undone: its record is damaged. To go on from things " +
        `as they are, remove ${JOURNAL}.`,
    );
  });
});

describe("on disk", () => {
  test("only empty folders are removed, the deepest first", () => {
    const f = folder({ "full/mine": "" });
    mkdirSync(f.path("empty/inner"), { recursive: true });
    const removed = removeIfEmpty(["empty", "full", "empty/inner", "missing"].map(f.path));
    expect([removed.map(f.short), readdirSync(f.user)]).toEqual([
      ["empty/inner", "empty"],
      ["full", "home"],
    ]);
  });

  test("a path is followed through links to nothing, and a circle of links ends", () => {
    const f = folder({ a: { link: "b" }, b: { link: "missing" }, circle: { link: "circle" } });
    expect(["a/file", "circle"].map((name) => f.short(realPath(f.path(name))))).toEqual(["missing/file", "circle"]);
  });

  test("everything is below the root, and nothing below a folder whose name it only starts with", () => {
    expect([isBelow("/a", "/"), isBelow("/ab/c", "/a"), isBelow("/a", "/a")]).toEqual([true, false, false]);
  });

  test("there is no file below a file", () => {
    expect(readBytes(folder({ file: "" }).path("file/below"))).toBeNull();
  });

  test("a link that lies where the draft goes is not written through", () => {
    const f = folder({ mine: "mine", ".file.steadyhand-draft": { link: "mine" } });
    replaceFile(f.path("file"), Buffer.from("ours"), 0o666);
    expect(f.files()).toEqual({ file: "666 ours", mine: expect.stringMatching(/ mine$/) });
  });

  test("a file that is replaced keeps its owner", () => {
    const path = folder({ file: "old" }).path("file");
    if (process.getuid() === 0) chownSync(path, 1234, 5678); // as with sudo
    const { uid, gid } = statSync(path);
    replaceFile(path, Buffer.from("new"), 0o600);
    expect(statSync(path)).toMatchObject({ uid, gid, size: 3 });
  });

  test("a file of the user's keeps its permissions, and a new one is private", () => {
    const f = folder({ old: { text: "mine", mode: 0o740 } });
    for (const name of ["old", "new"]) replaceContents(f.path(name), Buffer.from("edited"));
    expect(f.files()).toEqual({ old: "740 edited", new: "600 edited" });
  });

  test("a write that failed names the file and the cause", () => {
    const [cause, known] = [new Error("No."), new Failure("BAD_USAGE", "Known.")];
    expect(unwritable("INSTALL_FAILED", "The file", cause)).toMatchObject({
      code: "INSTALL_FAILED",
      message:
        "The file could not be written (No.). Check that its folder exists and can be written to, and try again.",
      cause,
    });
    expect(unwritable("INSTALL_FAILED", "The file", known)).toBe(known);
  });
});
