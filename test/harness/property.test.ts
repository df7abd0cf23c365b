// Over generated files and homes: install twice equals install once, and uninstall restores every byte.
// SEED and RUNS (a factor) try others.

import fc from "fast-check";
import { parse as parseJson } from "jsonc-parser";
import { parse as parseToml, stringify as writeToml } from "smol-toml";
import { expect, test } from "vitest";
import { parse as parseYaml, stringify as writeYaml } from "yaml";
import { editEntries } from "../../src/harness/entries.ts";
import { homes, TEXT } from "./homes.ts";
import { installerOn, release } from "./in-process.ts";
import { ALL, machine, treeOf } from "./machine.ts";

const runs = (count) => ({
  seed: Number(process.env.SEED ?? 1),
  numRuns: Math.ceil(count * Number(process.env.RUNS ?? 1)),
});

const server = (version) => ({ command: "/a b/$&/steadyhand", args: ["mcp", version] });
const hook = (event, version) => ({
  at: ["hooks", event],
  item: "ours",
  value: { hooks: [{ command: "ours", version }] },
});
const ENTRIES = {
  json: (version) => [
    { at: ["mcpServers", "steadyhand"], value: server(version) },
    hook("Stop", version),
    hook("PreToolUse", version),
    hook(version, version),
    { at: ["instructions"], item: "/ours.md", value: "/ours.md" },
  ],
  toml: (version) => [{ at: ["mcp_servers", "steadyhand"], value: server(version) }],
  yaml: (version) => [{ at: ["mcp_servers", "steadyhand"], value: server(version) }],
  markdown: (version) => [{ at: [], value: `Ours, $& ${version}.\n` }],
};
const entriesOf = (format, version) => ENTRIES[format](version).map((entry) => ({ path: "file", format, ...entry }));

test.for(Object.keys(ENTRIES))("%s: entries are added once, updated, and removed to the byte", (format) => {
  const [first, second] = [entriesOf(format, "one"), entriesOf(format, "two")];
  fc.assert(
    fc.property(TEXT[format], (text) => {
      const once = editEntries("file", text, [], first);
      expect(once.owned).toHaveLength(first.length);
      expect(once.text.startsWith("\ufeff")).toBe(text.startsWith("\ufeff"));
      expect(once.text).not.toMatch(text.includes("\r\n") ? /(?<!\r)\n/ : /\r/);
      expect(editEntries("file", once.text, once.owned, first)).toEqual(once);
      expect(editEntries("file", once.text, once.owned, []).text).toBe(text);
      const updated = editEntries("file", once.text, once.owned, second);
      expect(updated.text).toContain("two");
      expect(updated.text).not.toMatch(/\bone\b/);
      expect(editEntries("file", updated.text, updated.owned, []).text).toBe(text);
    }),
    runs(500),
  );
});

const CODECS = {
  json: [(text) => parseJson(text) ?? {}, (value) => JSON.stringify(value, null, 3)],
  toml: [
    (text) => parseToml(text, { integersAsBigInt: "asNeeded" }),
    (value) => writeToml(value).replaceAll(", ", ",\n  "),
  ],
  yaml: [(text) => parseYaml(text) ?? {}, (value) => writeYaml(value, { indentSeq: false, sortMapEntries: true })],
};

test.for(Object.keys(CODECS))("%s: entries are still ours after the harness has written the file afresh", (format) => {
  const [parse, write] = CODECS[format];
  const read = (text) => {
    const { mcp_servers: servers, ...rest } = parse(text.replace(/^\ufeff/, ""));
    return { ...rest, servers: { ...servers } }; // an empty section means the same as none
  };
  const entries = entriesOf(format, "one");
  fc.assert(
    fc.property(TEXT[format], (text) => {
      const once = editEntries("file", text, [], entries);
      const afresh = write(parse(once.text.replace(/^\ufeff/, "")));
      expect(editEntries("file", afresh, once.owned, entries)).toMatchObject({ text: afresh, kept: [] });
      expect(read(editEntries("file", afresh, once.owned, []).text)).toEqual(read(text));
    }),
    runs(300),
  );
});

const harnesses = fc.shuffledSubarray(ALL, { minLength: 1 });

function overHomes(count, check) {
  const property = fc.asyncProperty(homes, harnesses, harnesses, async (files, first, second) => {
    const cleanUp = [];
    try {
      await check(machine(files, { finished: (work) => cleanUp.push(work) }), first, second);
    } finally {
      for (const work of cleanUp) work();
    }
  });
  return fc.assert(property, { ...runs(count), endOnFailure: true });
}

test("a home is the same after two installs as after one, and as it was after an update and uninstalls in any order", () =>
  overHomes(25, async (m, first, second) => {
    const [before, { install, uninstall }] = [m.tree(), installerOn(m)];
    release({ "instructions.md": "Older.\n", "skills/old/deep/SKILL.md": "Older.\n" });
    await install(first);
    const once = treeOf(m.root);
    expect((await install(first)).changes).toEqual([]);
    expect(treeOf(m.root)).toEqual(once);
    release();
    await install(second);
    for (const name of new Set([...second.toReversed(), ...first])) await uninstall([name]);
    expect(m.tree()).toEqual(before);
  }));

test("the same holds through the built program", () =>
  overHomes(2, async (m, names) => {
    const before = m.tree();
    expect(await m.cli("install", ...names)).toMatchObject({ code: 0 });
    const once = m.tree();
    expect(once).not.toEqual(before);
    expect((await m.cli("install", ...names)).stdout).toContain("Nothing to change.");
    expect(m.tree()).toEqual(once);
    expect(await m.cli("uninstall", ...names)).toMatchObject({ code: 0 });
    expect(m.tree()).toEqual(before);
  }));
