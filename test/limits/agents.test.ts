// The `agents` commands.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { limitsWorld } from "./support.ts";

test("agents shows state, version and windows with their age, and what is unknown as unknown", async () => {
  const w = limitsWorld({ alone: (t) => t.windows({ five_hour: [0.42, 7200], seven_day: [0.05, 3 * 86_400] }) });
  const untried = await w.cli("agents");
  expect(untried.stdout).toContain("a: not tried yet · version 1.2.3 · planner, owner\n  Usage: unknown");
  expect(untried.stdout).toContain("Not found: claude, codex, opencode, gemini, hermes.");
  expect([w.turns(), existsSync(join(w.home, "store.db"))]).toEqual([[], false]);

  expect((await w.cli("agents", "test", "a")).stdout).toMatch(/^✓ a: It answered in /);
  w.setClock("2027-01-11T13:30Z");
  w.signIn("c");
  w.codexUsage([10_080, 50, "2027-01-15T08:00Z"], [300, 0, "2027-01-11T18:00Z"]);
  const { stdout } = await w.cli("agents");
  expect(stdout).toMatch(
    /a: ready .*\n {2}5-hour █{8}░{12} {2}42% used, resets 14:0\d:\d\d \(1h \d+m ago\)\n {2}weekly █░/,
  );
  expect(stdout).toMatch(/c: .*\n {2}5-hour ░{20} .*\n {2}weekly █{10}░{10} {2}50% used, resets 2027-01-15 08:00/);

  w.setClock("2027-01-11T15:00Z");
  expect((await w.agent("twin")).windows).toMatchObject([{ name: "5-hour", used: null }, { used: 0.05 }]);
  expect(w.takers()).toEqual(["a"]);
});

test("agents test tells each failure, and spends no turn on a login that is limited", async () => {
  const w = limitsWorld({ alone: (t) => ({ a: t.limit, b: t.signOut })[t.agent]?.(3600) });
  const { code, json } = await w.cli("agents", "test", "--json", "a", "twin", "hermes", "b", "c");

  expect(code).toBe(1);
  expect(json).toMatchObject([
    { name: "a", ok: false, message: expect.stringContaining("usage limit") },
    { name: "twin", ok: false, message: expect.stringMatching(/^Not tried: twin has reached its 5-hour limit/) },
    { name: "hermes", ok: false, message: expect.stringContaining("was not found") },
    { name: "b", ok: false, message: expect.stringContaining("signed out") },
    { name: "c", ok: true },
  ]);
  expect(w.takers()).toEqual(["a", "b", "c"]);
  expect(w.processes()).toEqual([]);

  w.setClock("2027-01-11T14:00Z");
  expect(await w.agent("a")).toMatchObject({ state: "ready", tried: false, blocked: null });
  expect((await w.cli("agents", "reset", "nobody")).stderr).toContain('No agent is named "nobody"');
});

test("Ctrl-C ends a program that gives no version", async () => {
  const w = limitsWorld();
  w.configure({ agents: { mute: { command: "sh", args: ["-c", 'touch "$CONTROL/mute.reached"; sleep 600'] } } });
  const agents = w.start(["agents"]);
  await w.reached("mute");
  agents.child.kill("SIGINT");

  expect(await agents.result).toMatchObject({ code: 130, stdout: "" });
  expect(w.processes()).toEqual([]);
});
