// Our entries in the user's files: they come and go, and every other byte stays.

import { chmodSync, linkSync, renameSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { refusal } from "../core/plans.ts";
import { folder, INSTRUCTIONS, OUTSIDE, SETTINGS } from "./pruning.ts";

const [TOML, YAML] = [".codex/config.toml", ".hermes/config.yaml"];
const refusedBy = (f, wanted) => f.short(refusal(() => f.bringTo(wanted)));

describe("an entry of ours", () => {
  test.each([
    ["json", SETTINGS, '{\n  "theme": "dark"\n}\n'],
    ["json", SETTINGS, '\ufeff{ "servers": {  } }'],
    ["json", SETTINGS, "{}"],
    ["toml", TOML, '# Mine.\nmodel = "big"'],
    ["json", SETTINGS, "// Mine."],
    ["yaml", YAML, "# Mine.\nmodel: big\n"],
  ])("in %s is added, renewed and pruned without a trace", (format, name, text) => {
    const f = folder({ [name]: { text, mode: 0o640 } });
    const before = f.files();
    const server = (command) => [f.entry(name, format, ["servers", "ours"], { command })];
    expect(f.bringTo(server("first"))).toEqual([`changed ${name}`]);
    expect(f.read(name).startsWith("\ufeff")).toBe(text.startsWith("\ufeff"));
    expect(f.bringTo(server("first"))).toEqual([]);
    expect(f.bringTo(server("second"))).toEqual([`changed ${name}`]);
    expect(f.read(name).match(/first|second/g)).toEqual(["second"]);
    expect(f.owned("entries")).toEqual([name]);
    expect(f.bringTo([])).toEqual([`changed ${name}`]);
    expect([f.files(), f.owned("entries")]).toEqual([before, []]);
  });

  test("in toml is pruned by its position once the file was rewritten, whatever looks like it", () => {
    const f = folder();
    f.bringTo([f.entry(TOML, "toml", ["servers", "ours"], { a: [[1]] })]);
    const [above, below] = ['note = """\r\n[servers.ours]\r\n"""\r\n', "\r\n# Mine.\r\n[other]\r\n"];
    f.write({ [TOML]: `${above}[ servers."ours" ]\r\na = [\r\n[1],\r\n] # Ours.\r\n${below}` });
    f.bringTo([]);
    expect(f.read(TOML)).toBe(above + below);
  });

  test("takes the object that it shared with it only when it is the last", () => {
    const text = '{ "theme": "dark", "hooks": { } }';
    const f = folder({ [SETTINGS]: text });
    const [one, two] = [f.setting("hooks.ours.one", 1), f.setting("hooks.ours.two", 2)];
    f.bringTo([one]);
    f.bringTo([one, two]);
    f.bringTo([two]);
    expect(f.json(SETTINGS)).toEqual({ theme: "dark", hooks: { ours: { two: 2 } } });
    f.bringTo([]);
    expect(f.read(SETTINGS)).toBe(text);
  });

  test("in yaml is pruned by its own trace, and not by that of another in the same file", () => {
    const text = "empty: ~\nfull: {mine: 1}\n";
    const f = folder({ [YAML]: text });
    f.bringTo(["empty", "full"].map((section) => f.entry(YAML, "yaml", [section, "ours"], 1)));
    f.bringTo([]);
    expect(f.read(YAML)).toBe(text);
  });

  test("that two harnesses want is there once", () => {
    const f = folder();
    f.bringTo([f.setting("a", 1), f.setting("a", 2), f.setting("b", 3)]);
    expect([f.json(SETTINGS), f.owned("entries").length]).toEqual([{ a: 1, b: 3 }, 2]);
  });

  test("that the user edited stays, and is ours again once the edit is undone", () => {
    const f = folder();
    f.bringTo([f.setting("a.b", 1)]);
    f.edit(SETTINGS, "1", "7");
    expect(f.bringTo([f.setting("a.b", 2)])).toEqual([`kept ${SETTINGS}: you edited "a.b"`]);
    f.edit(SETTINGS, "7", "1");
    expect(f.bringTo([])).toEqual([`removed ${SETTINGS}`]);
  });

  test("that the user edited is theirs for good when it is no longer wanted", () => {
    const f = folder({ [INSTRUCTIONS]: "Mine.\n" });
    f.bringTo([f.block("Ours.\n")]);
    f.edit(INSTRUCTIONS, "Ours.", "Edited.");
    expect(f.bringTo([])).toEqual([`kept ${INSTRUCTIONS}: you edited the block between our markers`]);
    expect([f.read(INSTRUCTIONS).includes("Edited."), f.owned("entries")]).toEqual([true, []]);
  });

  test("that the user removed is put back if it is wanted, and forgotten if not", () => {
    const f = folder({ [SETTINGS]: "{}" });
    f.bringTo([f.setting("a", 1)]);
    f.write({ [SETTINGS]: '{"mine":0}' });
    f.bringTo([f.setting("a", 1)]);
    expect(f.json(SETTINGS)).toEqual({ mine: 0, a: 1 });
    f.write({ [SETTINGS]: '{"mine":0}' });
    expect([f.bringTo([]), f.owned("entries")]).toEqual([[], []]);
  });

  test("that only another harness wants is not looked at, even in a broken file", () => {
    const f = folder();
    const theirs = f.setting("a", 1);
    f.bringTo([theirs]);
    f.write({ [SETTINGS]: "{" });
    expect(f.bringTo([f.block("Ours.\n")], { others: [theirs] })).toEqual([`made ${INSTRUCTIONS}`]);
    expect(f.owned("entries").sort()).toEqual([INSTRUCTIONS, SETTINGS]);
  });

  test("follows its file when a copy takes the place of a link", () => {
    const f = folder({ "dotfiles/settings": '{"mine":0}', [SETTINGS]: { link: "../dotfiles/settings" } });
    expect(f.bringTo([f.setting("a", 1)])).toEqual(["changed dotfiles/settings"]);
    renameSync(f.path("dotfiles/settings"), f.path(SETTINGS));
    f.bringTo([]);
    expect(f.files()).toEqual({ [SETTINGS]: expect.stringMatching(/ {"mine":0}$/) });
  });

  test("is not pruned from a file that no harness reads in this environment", () => {
    const f = folder();
    f.bringTo([f.setting("a", 1)]);
    expect(f.bringTo([], { env: { CLAUDE_CONFIG_DIR: f.path("work") } })).toEqual([`refused ${SETTINGS}: ${OUTSIDE}`]);
    expect([f.json(SETTINGS), f.owned("entries")]).toEqual([{ a: 1 }, [SETTINGS]]);
  });
});

describe("an item of ours in a list", () => {
  const hook = (f, run) => [f.setting("hooks.stop", { run }, "steady")];

  test("is renewed in its place, and pruned from between the user's", () => {
    const f = folder({ [SETTINGS]: '{"hooks":{"stop":["first"]}}' });
    f.bringTo(hook(f, "steady 1"));
    f.write({ [SETTINGS]: '{"hooks":{"stop":["first",{"run":"steady 1"},"last"]}}' });
    f.bringTo(hook(f, "steady 2"));
    expect(f.json(SETTINGS).hooks.stop).toEqual(["first", { run: "steady 2" }, "last"]);
    f.bringTo([]);
    expect(f.json(SETTINGS).hooks.stop).toEqual(["first", "last"]);
  });

  test("is still known after an edit, so that it is neither doubled nor pruned", () => {
    const f = folder({ [SETTINGS]: '{"hooks":{"stop":["first"]}}' });
    f.bringTo(hook(f, "steady 1"));
    f.edit(SETTINGS, "steady 1", "nice steady 1");
    const kept = [`kept ${SETTINGS}: you edited "hooks.stop"`];
    expect([f.bringTo(hook(f, "steady 1")), f.bringTo([])]).toEqual([kept, kept]);
  });

  test("that the user doubled loses only our copy", () => {
    const f = folder();
    f.bringTo(hook(f, "steady"));
    f.write({ [SETTINGS]: '{"hooks":{"stop":[{"run":"steady"},{"run":"steady"}]}}' });
    f.bringTo([]);
    expect(f.json(SETTINGS).hooks.stop).toEqual([{ run: "steady" }]);
  });
});

test.each([
  ["another value", 7, [`kept ${SETTINGS}: "a.b" is yours, not ours`]],
  ["the same value", 1, []],
])("an entry of the user's in our place, with %s, never becomes ours", (_, b, said) => {
  const f = folder({ [SETTINGS]: JSON.stringify({ a: { b } }) });
  expect(f.bringTo([f.setting("a.b", 1)])).toEqual(said);
  expect([f.bringTo([]), f.json(SETTINGS)]).toEqual([[], { a: { b } }]);
});

describe("a file that an install made for its entries", () => {
  test("is private if it has settings, and goes with the last entry", () => {
    const f = folder();
    f.bringTo([f.setting("a", 1), f.setting("b", 2), f.block("Ours.\n")]);
    expect(f.files()).toEqual({
      [SETTINGS]: expect.stringMatching(/^600 /),
      [INSTRUCTIONS]: "644 <!-- steadyhand:begin -->\nOurs.\n<!-- steadyhand:end -->\n",
    });
    expect(f.manifest().made.files.map(f.short)).toEqual([INSTRUCTIONS, SETTINGS]);
    expect(f.bringTo([f.setting("b", 2)])).toEqual([`changed ${SETTINGS}`, `removed ${INSTRUCTIONS}`]);
    expect(f.bringTo([])).toEqual([`removed ${SETTINGS}`]);
    expect([f.files(), f.manifest().made.files]).toEqual([{}, []]);
  });

  test("goes even if blank lines were added to it", () => {
    const f = folder();
    f.bringTo([f.block("Ours.\n")]);
    f.edit(INSTRUCTIONS, /$/, "\n \n");
    expect(f.bringTo([])).toEqual([`removed ${INSTRUCTIONS}`]);
  });

  test("goes even if another program has written it back empty", () => {
    const f = folder();
    f.bringTo([f.setting("a", 1)]);
    f.write({ [SETTINGS]: "{ }" });
    expect(f.bringTo([])).toEqual([`removed ${SETTINGS}`]);
  });

  test("is the user's once they have written in it", () => {
    const f = folder();
    f.bringTo([f.block("Ours.\n")]);
    f.edit(INSTRUCTIONS, /$/, "Mine.\n");
    f.bringTo([]);
    expect([f.read(INSTRUCTIONS), f.manifest().made.files]).toEqual(["Mine.\n", []]);
  });

  test("is forgotten if the user removed it", () => {
    const f = folder();
    f.bringTo([f.setting("a", 1)]);
    f.write({ [SETTINGS]: null });
    expect([f.bringTo([]), f.files(), f.manifest().made.files]).toEqual([[], {}, []]);
  });
});

describe("nothing at all is changed", () => {
  const because = (name, why, fix) =>
    `BAD_HARNESS_FILE: ${name} ${why}, so nothing at all was changed. ${fix}, and try again.`;
  const unsafe = (name, why) => because(name, `cannot be edited safely (${why})`, "Mend it");

  test.each([
    ["is not a file", "Move it away", (f) => f.write({ [SETTINGS]: null, [`${SETTINGS}/inside`]: "" })],
    ["is not UTF-8 text", "Save it as UTF-8", (f) => f.write({ [SETTINGS]: Buffer.from('{"é":1}', "latin1") })],
    ["is not UTF-8 text", "Save it as UTF-8", (f) => f.write({ [SETTINGS]: Buffer.from("{}", "utf16le") })],
    ["is read-only", "Make it writable", (f) => chmodSync(f.path(SETTINGS), 0o444)],
    [
      "has a hard link, which an edit would part it from",
      "Make that a symbolic link",
      (f) => linkSync(f.path(SETTINGS), f.path("twin")),
    ],
  ])("if a file %s", (why, fix, spoil) => {
    const f = folder({ [SETTINGS]: "{}" });
    spoil(f);
    const before = f.files();
    expect(refusedBy(f, [f.block("Ours.\n"), f.setting("a", 1)])).toBe(because(SETTINGS, why, fix));
    expect(f.files()).toEqual(before);
  });

  test("if there is no list where an item belongs", () => {
    const f = folder({ [SETTINGS]: '{"hooks":{"stop":1}}' });
    expect(refusedBy(f, [f.setting("hooks.stop", "x", "x")])).toBe(unsafe(SETTINGS, 'Its "hooks.stop" is not a list'));
  });

  test("if an entry would not read back", () => {
    const f = folder({ [TOML]: "servers = { mine = 1 }\n" });
    expect(refusedBy(f, [f.entry(TOML, "toml", ["servers", "ours"], { a: 1 })])).toBe(
      unsafe(TOML, '"servers.ours" cannot be added to it in the form that it has'),
    );
  });

  test("if an entry would read back as something else, which could never be pruned", () => {
    const f = folder();
    expect(refusedBy(f, [f.block("\nOurs.\n")])).toBe(
      unsafe(INSTRUCTIONS, "the block between our markers cannot be added to it in the form that it has"),
    );
  });

  test("if adding or pruning an entry would change what the user's own lines mean", () => {
    const shared = (text) => `${text.replace("servers:", "servers: &all")}copy: *all\n`;
    const mine = "servers:\n  mine: 1\n";
    const f = folder({ [YAML]: shared(mine) });
    const server = [f.entry(YAML, "yaml", ["servers", "ours"], { a: 1 })];
    expect(refusedBy(f, server)).toBe(unsafe(YAML, '"servers.ours" cannot be added to it in the form that it has'));
    f.write({ [YAML]: mine });
    f.bringTo(server);
    f.write({ [YAML]: shared(f.read(YAML)) });
    expect(refusedBy(f, [])).toBe(unsafe(YAML, '"servers.ours" has a form that cannot be removed'));
  });

  test("if an entry was rewritten in a form that cannot be taken out", () => {
    const f = folder();
    f.bringTo([f.entry(TOML, "toml", ["servers", "ours"], { a: 1 })]);
    f.write({ [TOML]: "servers = { ours = { a = 1 }, mine = 1 }\n" });
    expect(refusedBy(f, [])).toBe(unsafe(TOML, '"servers.ours" has a form that cannot be removed'));
  });
});
