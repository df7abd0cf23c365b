// What install, uninstall and rollback do to a home.

import { chmodSync, existsSync, linkSync, readdirSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { describe, expect, test } from "vitest";
import { parse as parseYaml } from "yaml";
import { hashOf } from "../../src/harness/manifest.ts";
import { installerOn, release } from "./in-process.ts";
import { ALL, machine, treeOf, writeAll } from "./machine.ts";

const SKILL = "skills/steadyhand-work/SKILL.md";
const OLDER = {
  "instructions.md": "Older lines.\n",
  [SKILL]: "Older.\n",
  "skills/old/deep/notes.md": "Older.\n",
  "agents/old.md": "Older.\n\nOlder.\n",
};

function setUp(files, env) {
  const m = machine(files);
  return { m, before: m.tree(), ...installerOn(m, env?.(m)) };
}

const holding = (m, text) =>
  Object.entries(m.tree()).flatMap(([name, content]) => (content.includes(text) ? [name] : []));
const paths = (remarks) => remarks.map(({ path }) => path);

describe("what is installed", () => {
  test("each harness gets the server, hooks, skills, subagents and lines that it supports", async () => {
    const { m, install } = setUp();
    await install(ALL);
    const server = (name) => ({ command: m.launcher, args: ["mcp", "--harness", name] });
    expect(m.json(".claude.json").mcpServers.steadyhand).toMatchObject(server("claude"));
    expect(parseToml(m.read(".codex/config.toml")).mcp_servers.steadyhand).toMatchObject(server("codex"));
    expect(m.json(".gemini/settings.json").mcpServers.steadyhand).toMatchObject(server("gemini"));
    expect(parseYaml(m.read(".hermes/config.yaml")).mcp_servers.steadyhand).toMatchObject(server("hermes"));
    expect(m.json(".config/opencode/opencode.json")).toMatchObject({
      mcp: { steadyhand: { type: "local", command: [m.launcher, "mcp", "--harness", "opencode"] } },
      instructions: [m.path(".config/opencode/steadyhand.md")],
    });
    const timeout = (file, event) => m.json(file).hooks[event][0].hooks[0].timeout;
    expect(timeout(".gemini/settings.json", "BeforeTool")).toBe(1000 * timeout(".claude/settings.json", "PreToolUse"));
    expect(timeout(".gemini/settings.json", "AfterAgent")).toBe(1000 * timeout(".codex/hooks.json", "Stop"));
    expect(m.read(".config/opencode/plugins/steadyhand.js")).toContain(JSON.stringify(m.launcher));
    expect(holding(m, "<!-- steadyhand:begin -->")).toEqual([
      ".claude/CLAUDE.md",
      ".codex/AGENTS.md",
      ".gemini/GEMINI.md",
    ]);
    for (const folder of [".claude", ".codex", ".gemini", ".config/opencode"])
      expect(readdirSync(m.path(`${folder}/agents`))).toHaveLength(2);
    for (const folder of [".claude", ".agents", ".hermes"]) {
      const names = readdirSync(m.path(`${folder}/skills`));
      expect(names).toHaveLength(4);
      for (const name of names)
        expect(m.read(`${folder}/skills/${name}/SKILL.md`)).toMatch(
          new RegExp(`^---\n+name: ${name}\ndescription: .+\n---\n`),
        );
    }
    expect(holding(m, "{{")).toEqual([]);
  });

  test("each harness's variable moves its folder", async () => {
    const names = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "GEMINI_CLI_HOME", "HERMES_HOME"];
    const { m, install, uninstall } = setUp({}, (m) => Object.fromEntries(names.map((name) => [name, m.path(name)])));
    await install(ALL);
    expect(readdirSync(m.user).sort()).toEqual([".agents", ...names].sort());
    expect(Object.keys(m.tree())).toEqual(
      expect.arrayContaining(["CLAUDE_CONFIG_DIR/.claude.json", "GEMINI_CLI_HOME/.gemini/settings.json"]),
    );
    const elsewhere = m.tree();
    await installerOn(m).install(["claude"]);
    await installerOn(m).uninstall(ALL);
    expect(m.tree()).toEqual(elsewhere);
    await uninstall(ALL);
    expect(m.tree()).toEqual({});
  });

  test("a harness's folder may be inside our home", async () => {
    const { m, install } = setUp({}, (m) => ({ CODEX_HOME: join(m.home, "codex-work") }));
    expect((await install(["codex"])).refused).toEqual([]);
    expect(existsSync(join(m.home, "codex-work/config.toml"))).toBe(true);
  });

  test("a text is adapted for one harness, and never where a second reads it", async () => {
    const own = setUp();
    await own.install(ALL);
    expect(own.m.read(`.claude/${SKILL}`)).toContain("`mcp__steadyhand__claim`");
    expect(own.m.read(`.claude/${SKILL}`)).toContain(own.m.path(".claude/skills/steadyhand-work/claims.md"));
    expect(own.m.read(`.agents/${SKILL}`)).toContain("steadyhand's `claim` tool");
    const linked = setUp({ ".claude/skills": { link: "../.agents/skills" } });
    await linked.install(["claude"]);
    expect(linked.m.read(`.claude/${SKILL}`)).toBe(own.m.read(`.agents/${SKILL}`));
  });

  test("a shared file stays until its last harness goes", async () => {
    const { m, before, install, uninstall } = setUp({
      ".codex/AGENTS.md": "Mine.\n",
      ".claude/CLAUDE.md": { link: "../.codex/AGENTS.md" },
    });
    await install(["claude", "codex", "gemini"]);
    expect(m.read(".codex/AGENTS.md").match(/steadyhand:begin/g)).toHaveLength(1);
    await uninstall(["codex"]);
    expect(m.read(".claude/CLAUDE.md")).toContain("steadyhand:begin");
    expect(existsSync(m.path(`.agents/${SKILL}`))).toBe(true);
    await uninstall(["gemini", "claude"]);
    expect(m.tree()).toEqual(before);
  });

  test("a model stays with its harness, through updates, until it is cleared", async () => {
    const { m, install } = setUp();
    await install(["claude"], { model: "opus-9" });
    await install(ALL);
    expect(holding(m, "opus-9")).toEqual([
      ".claude/agents/steadyhand-planner.md",
      ".claude/agents/steadyhand-reviewer.md",
    ]);
    await expect(install(["claude", "codex"], { model: "x" })).rejects.toThrow("only one");
    await expect(install(["hermes"], { model: "x" })).rejects.toThrow("no subagents");
    await install(["claude"], { model: "" });
    expect(holding(m, "opus-9")).toEqual([]);
  });

  test("a model is not written to a folder that another harness is linked to", async () => {
    const { m, install } = setUp({ ".gemini/agents": { link: "../.claude/agents" } });
    await install(["claude"], { model: "opus-9" });
    expect(m.read(".gemini/agents/steadyhand-planner.md")).not.toContain("opus-9");
  });
});

describe("an update", () => {
  test("prunes what is no longer shipped, with the folders that empties, and ends as a fresh install", async () => {
    const { m, install, uninstall } = setUp();
    release(OLDER);
    await install(ALL);
    chmodSync(m.launcher, 0o644);
    release();
    const { changes, prunedFolders } = await install(ALL);
    expect(paths(changes.filter(({ after }) => !after))).toContain(m.path(".agents/skills/old/deep/notes.md"));
    expect(prunedFolders).toContain(m.path(".claude/skills/old"));
    expect(statSync(m.launcher).mode & 0o777).toBe(0o755);
    const updated = m.tree();
    await uninstall(ALL);
    await install(ALL);
    expect(updated).toEqual(m.tree());
  });

  test("of one harness brings what it shares along, so that the others do not want the old back", async () => {
    const { m, install, repair } = setUp({ ".gemini/GEMINI.md": { link: "../.codex/AGENTS.md" } });
    release(OLDER);
    await install(["codex", "gemini"]);
    release();
    await install(["gemini"]);
    expect(holding(m, "Older")).toEqual([".codex/agents/old.toml"]);
    for (const each of m.manifest().current.installs) expect((await repair(true, each)).changes).toEqual([]);
  });

  test("leaves our lines where the user moved them", async () => {
    const { m, install } = setUp();
    release(OLDER);
    await install(["codex"]);
    m.edit(".codex/AGENTS.md", (text) => `${text}\nMine.\n`);
    release();
    await install(["codex"]);
    expect(m.read(".codex/AGENTS.md")).toMatch(/^<!-- steadyhand:begin -->\nsteadyhand proves.*end -->\n\nMine\.\n$/s);
  });

  test("keeps as many copies of steadyhand as rollback can reach", async () => {
    const { m, install, uninstall } = setUp();
    for (let version = 0; version < 8; version++) {
      release({ "instructions.md": `Version ${version}.\n` });
      expect((await install(["hermes"])).prunedFolders).toHaveLength(version > 5 ? 1 : 0);
    }
    expect(readdirSync(join(m.home, "app"))).toHaveLength(6);
    await uninstall(["hermes"]);
    expect(readdirSync(m.home)).toEqual(["install"]);
  });
});

describe("what the user changed", () => {
  test("an edited file, entry or block is kept and reported by an update and by uninstall", async () => {
    const { m, install, uninstall } = setUp();
    release(OLDER);
    await install(["claude", "codex"]);
    const edits = {
      [`.claude/${SKILL}`]: (text) => `${text}MINE`,
      ".claude/skills/old/deep/notes.md": () => "MINE",
      ".claude/CLAUDE.md": (text) => text.replace("Older", "MINE"),
      ".claude/settings.json": (text) => text.replace('"type"', '"note": "MINE", "type"'),
      ".codex/config.toml": (text) => `${text}cwd = "MINE"\n`,
    };
    for (const [name, change] of Object.entries(edits)) m.edit(name, change);
    const names = Object.keys(edits).sort();
    release();
    expect(paths((await install(["claude", "codex"])).kept).sort()).toEqual(names.map(m.path));
    expect(m.json(".claude/settings.json").hooks.SessionStart).toHaveLength(1);
    expect((await uninstall(["claude", "codex"])).kept).toHaveLength(4);
    expect(holding(m, "MINE").sort()).toEqual(names);
    expect(Object.keys(m.json(".claude/settings.json").hooks)).toEqual(["SessionStart"]);
  });

  test("a file or entry under one of our names is not ours", async () => {
    const { m, before, install, uninstall } = setUp({
      [`.claude/${SKILL}`]: "Mine.\n",
      ".claude.json": '{"mcpServers":{"steadyhand":{"command":"mine"}}}',
    });
    expect(paths((await install(["claude"])).kept)).toEqual([m.path(`.claude/${SKILL}`), m.path(".claude.json")]);
    await uninstall(["claude"]);
    expect(m.tree()).toEqual(before);
  });

  test("what was added after our entries outlives them", async () => {
    const { m, install, uninstall } = setUp({ ".codex/config.toml": "a = 1", ".codex/AGENTS.md": "One" });
    await install(["codex", "hermes"]);
    m.edit(".codex/config.toml", (text) => `${text}# mine\n[b]\nc = 2\n`);
    m.edit(".codex/AGENTS.md", (text) => `${text}Two\n`);
    m.edit(".codex/hooks.json", (text) => text.replace(/\n {4}]\n {2}}/, ', {"mine": 1}$&'));
    m.edit(".hermes/config.yaml", (text) => `${text}  # mine\n  mine:\n    command: x\n`);
    await uninstall(["codex", "hermes"]);
    expect(m.read(".codex/config.toml")).toBe("a = 1\n# mine\n[b]\nc = 2\n");
    expect(m.read(".codex/AGENTS.md")).toBe("One\nTwo\n");
    expect(m.json(".codex/hooks.json")).toEqual({ hooks: { Stop: [{ mine: 1 }] } });
    expect(m.read(".hermes/config.yaml")).toBe("mcp_servers:\n  # mine\n  mine:\n    command: x\n");
  });

  test("a formatter's changes are no edits", async () => {
    const { m, install, uninstall } = setUp();
    await install(["claude"]);
    m.edit(".claude/settings.json", (text) => JSON.stringify(JSON.parse(text)));
    m.edit(".claude/CLAUDE.md", (text) => text.replace("-->\n", "-->\n\n").replace("\n<!--", "\n\n<!--"));
    expect(await install(["claude"])).toMatchObject({ changes: [], kept: [] });
    await uninstall(["claude"]);
    expect(m.tree()).toEqual({});
  });

  test("what is ours is found again after the dotfiles moved, or a link became a copy", async () => {
    const { m, install, uninstall } = setUp({
      "old/claude/CLAUDE.md": "Mine.\n",
      ".claude": { link: "old/claude" },
      "state.json": "{}",
      ".claude.json": { link: "state.json" },
    });
    await install(["claude"]);
    renameSync(m.path("old"), m.path("new"));
    const state = m.read(".claude.json");
    m.write({ ".claude": null, ".claude.json": null });
    m.write({ ".claude": { link: "new/claude" }, ".claude.json": state });
    expect(paths((await uninstall(["claude"])).refused)).toEqual([m.path("state.json")]);
    expect(holding(m, "steadyhand")).toEqual(["state.json"]);
  });

  test("rollback returns to each install before, and keeps the edits since", async () => {
    const { m, install, uninstall, rollback } = setUp({ ".claude/settings.json": '{\n  "theme": "dark"\n}\n' });
    release(OLDER);
    await install(["claude"]);
    const older = m.tree();
    release();
    await install(["claude", "codex"]);
    await install(["codex"]);
    await uninstall(["claude"]);
    m.edit(".claude/settings.json", (text) => text.replace("dark", "light"));
    expect((await rollback()).installed).toHaveLength(2);
    await rollback();
    expect(m.tree()).toEqual({
      ...older,
      ".claude/settings.json": older[".claude/settings.json"].replace("dark", "light"),
    });
    await rollback();
    expect(Object.keys(m.tree())).toEqual([".claude/", ".claude/settings.json"]);
    expect(m.read(".claude/settings.json")).toBe('{\n  "theme": "light"\n}\n');
    await expect(rollback()).rejects.toThrow("no earlier install");
  });
});

describe("all or nothing", () => {
  test.for([
    [".claude/settings.json", '{\n"a": }', "line 2"],
    [".claude/settings.json", '{"hooks": []}', '"hooks" is not an object'],
    [".claude/settings.json", '{"hooks": {"Stop": {}}}', "is not a list"],
    [".claude/settings.json", Buffer.from("\ufeff{}", "utf16le"), "UTF-8"],
    [".claude/settings.json", { text: "{}", mode: 0o444 }, "read-only"],
    [".claude/settings.json", { link: "settings.json" }, "not a file"],
    [".claude/CLAUDE.md", "<!-- steadyhand:begin -->\nMine.\n", "not one pair"],
    [".codex/config.toml", "a = 1\nb = ", "line 2"],
    [".codex/config.toml", "mcp_servers = {}\n", "in the form that it has"],
    [".hermes/config.yaml", "a: 1\n b: [", "line 1"],
    [".hermes/config.yaml", "a: &a {}\nmcp_servers: *a\n", "in the form that it has"],
  ])("%s is refused by name, and nothing at all is changed (%#)", async ([name, content, why]) => {
    const { m, install } = setUp({ [name]: content });
    const before = treeOf(m.root);
    const error = await install(ALL).catch((thrown) => thrown);
    expect(error).toMatchObject({ code: "BAD_HARNESS_FILE", message: expect.stringContaining(m.path(name)) });
    expect(error.message).toContain(why);
    expect(treeOf(m.root)).toEqual(before);
  });

  test("a file with a hard link is not parted from it", async () => {
    const { m, install } = setUp({ ".claude/CLAUDE.md": "Mine.\n" });
    linkSync(m.path(".claude/CLAUDE.md"), m.path("AGENTS.md"));
    await expect(install(["claude"])).rejects.toThrow("hard link");
  });

  test("one harness's broken file does not hold up another", async () => {
    const { m, install, uninstall } = setUp();
    await install(["codex"]);
    m.write({ ".codex/config.toml": "[" });
    expect((await install(["gemini"])).installed).toHaveLength(2);
    await expect(uninstall(["codex"])).rejects.toThrow("config.toml");
  });

  test("an update that fails half way puts everything back", async () => {
    const { m, install } = setUp({ ".hermes": "A file where a folder belongs.", ".claude/CLAUDE.md": "Mine.\n" });
    release(OLDER);
    await install(["claude"]);
    const before = treeOf(m.root);
    release();
    await expect(install(ALL)).rejects.toThrow(/\.hermes.*put back/s);
    expect(treeOf(m.root)).toEqual(before);
  });
});

describe("a manifest that lies", () => {
  const OURS = ["store.db", "config.json", "persona.json", "checkouts/one/file"];

  test("deletes nothing outside the roots, and nothing else of our home", async () => {
    const { m, install, uninstall } = setUp({
      precious: "Mine.",
      ".claude/skills-mine/file": "Mine.",
      "docs/file": "Mine.",
      "dotfiles/GEMINI.md": "Mine.",
      ".claude/skills/out": { link: "../../docs" },
      ".gemini/GEMINI.md": { link: "../dotfiles/GEMINI.md" },
      "other.json": '{"a": 1}',
      "empty/file": "",
    });
    m.write({
      "empty/file": null,
      ".hermes/skills": { link: m.home },
      ".agents/skills": { link: join(m.home, "checkouts") },
    });
    writeAll(m.home, Object.fromEntries(OURS.map((name) => [name, "Mine."])));
    const before = m.tree();
    await install(["claude"]);
    const victims = [
      ...[
        ".claude/skills/../../precious",
        ".claude/skills-mine/file",
        ".claude/skills/out/file",
        "dotfiles/GEMINI.md",
        ".hermes/skills/store.db",
        ".agents/skills/one/file",
      ].map((name) => `${m.user}/${name}`),
      ...["config.json", "bin/../persona.json"].map((name) => `${m.home}/${name}`),
    ];
    m.forge((manifest) => {
      manifest.files.push(...victims.map((path) => ({ path, hash: hashOf("Mine.") })));
      manifest.entries.push({ path: m.path("other.json"), format: "json", at: ["a"], value: 1, hash: "", trace: {} });
      manifest.made.folders.push(m.path("empty"));
      manifest.apps.push("../checkouts", "..");
    });
    const { refused } = await uninstall(["claude"]);
    expect(refused).toHaveLength(victims.length + 1);
    expect(refused[0].why).toContain("outside");
    expect(m.tree()).toEqual(before);
    expect(OURS.filter((name) => existsSync(join(m.home, name)))).toEqual(OURS);
    await expect(install(["hermes"])).rejects.toThrow("leads through a link");
  });

  test("nor does the record of an unfinished install", async () => {
    const { m, before, install } = setUp({ precious: "Mine." });
    const changes = [{ path: m.path("precious"), before: null, mode: 0, after: hashOf("Mine.") }];
    writeAll(m.home, { "install/journal.json": JSON.stringify({ changes, folders: [], app: null, manifest: "{}" }) });
    await expect(install(["claude"])).rejects.toThrow(/precious is outside.*journal\.json/);
    expect(m.tree()).toEqual(before);
  });

  test("one that is damaged is refused by name", async () => {
    const { m, install, uninstall } = setUp();
    await install(["hermes"]);
    m.forge((manifest) => Object.assign(manifest, { format: 2 }));
    await expect(uninstall(["hermes"])).rejects.toThrow("manifest.json is damaged or from a newer");
  });
});
