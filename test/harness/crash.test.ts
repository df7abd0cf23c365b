// SIGKILL at each step leaves every file whole, and the next run finishes the work or undoes it.

import { cpSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { installerOn, PACKAGE } from "./in-process.ts";
import { copyPackage, machine, writeAll } from "./machine.ts";

const KILL = fileURLToPath(new URL("kill.mjs", import.meta.url));
const MINE = {
  ".claude/settings.json": { text: '{\r\n\t"theme": "dark" // mine\r\n}', mode: 0o640 },
  ".claude/CLAUDE.md": { link: "../dotfiles/AGENTS.md" },
  "dotfiles/AGENTS.md": "Mine.",
};

/** Further skills and subagents would only repeat the same steps. */
function ship(version) {
  rmSync(PACKAGE, { recursive: true });
  const cli = copyPackage(PACKAGE, { skills: null, agents: null });
  writeAll(join(PACKAGE, "assets"), {
    [`skills/${version}/SKILL.md`]: version,
    "agents/.keep": "",
    "instructions.md": version,
  });
  return cli;
}

function copy(from, to) {
  rmSync(to, { recursive: true, force: true });
  cpSync(from, to, { recursive: true, verbatimSymlinks: true });
}

const isFile = ([name]) => !name.endsWith("/") && !name.endsWith(".steadyhand-draft");

test.for([
  ["a first install", "install", null],
  ["an update", "install", "older"],
  ["an uninstall", "uninstall", "older"],
])("%s that is killed at each step", { timeout: 900_000 }, async ([, verb, older]) => {
  const m = machine(MINE);
  const [pristine, next, saved] = [m.tree(), installerOn(m), machine().root];
  if (older) {
    ship(older);
    await next.install(["claude"]);
  }
  const cli = ship("newer");
  const run = (step) =>
    m.exec(process.execPath, ["--import", KILL, cli, verb, "claude"], { env: { KILL_AT: `${step}` } });
  const before = m.tree();
  copy(m.root, saved);
  expect(await run(0)).toMatchObject({ code: 0 });
  const after = m.tree();

  const ends = new Set();
  for (let step = 1; ; step++) {
    copy(saved, m.root);
    const { signal, code } = await run(step);
    if (code === 0) break;
    expect(signal).toBe("SIGKILL");
    const left = m.tree();
    for (const [name] of Object.entries({ ...before, ...after, ...left }).filter(isFile))
      expect([before[name], after[name]], `${name} at step ${step}`).toContain(left[name]);

    // Any command clears up first, so one that has nothing else to do shows what that does.
    await next.uninstall(["hermes"]);
    expect([before, after], `step ${step}`).toContainEqual(m.tree());
    ends.add(JSON.stringify(Object.entries(m.tree()).sort()));
    await next[verb](["claude"]);
    expect(m.tree(), `step ${step}`).toEqual(after);
    await next.uninstall(["claude"]);
    expect(m.tree(), `step ${step}`).toEqual(pristine);
    expect(readdirSync(m.home, { recursive: true }).sort(), `step ${step}`).toEqual([
      "install",
      "install/lock",
      "install/manifest.json",
    ]);
  }
  expect(ends.size).toBe(2);
});

test("what the user writes between a crash and the next run is kept", async () => {
  const m = machine(MINE);
  const cli = ship("newer");
  const [next, before] = [installerOn(m), m.tree()];
  for (let step = 12; !m.read(".claude/settings.json").includes("hooks"); step++) {
    await next.uninstall(["claude"]);
    const env = { KILL_AT: `${step}` };
    expect((await m.exec(process.execPath, ["--import", KILL, cli, "install", "claude"], { env })).signal).toBe(
      "SIGKILL",
    );
  }
  m.edit(".claude/settings.json", (text) => text.replace("dark", "light"));
  expect((await next.uninstall(["claude"])).notes[0]).toContain("cut short");
  expect(m.tree()).toEqual({
    ...before,
    ".claude/settings.json": before[".claude/settings.json"].replace("dark", "light"),
  });
});
