import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { modeOf, personaWorld, standIn, T3, t3Settings, text } from "./support.ts";

const [STOP, START] = [`stop ${T3}`, `start ${T3}`];
const answer = (state, words) => ({ state, reason: expect.stringContaining(words) });

function t3World(on = {}) {
  const p = personaWorld({ t3: true, ...on });
  p.t3([{ status: "completed" }]);
  p.save({ name: "Ada" });
  return p;
}

test("T3 Code is stopped, renamed in the settings that it left, and started, however busy the gateway is", async () => {
  const p = t3World({ hermesSoul: true });
  await p.hermes([]);
  p.mode("gateway", "work");
  p.unit(T3, { writesAtStop: t3Settings("light") });
  expect((await p.show()).t3.state).toBe("outdated");
  expect(await p.apply()).toMatchObject({ state: "waiting", t3: { state: "applied" } });
  expect(p.unit(T3).runsOn).toBe(t3Settings("light", ', "displayName": "Ada"'));
  expect(modeOf(p.settings)).toBe(0o640);
  expect((await p.apply()).t3.state).toBe("in_place");
  expect(p.commands()).toEqual(["count", STOP, START]);
});

test("an unfinished run or no answer is busy, however idle the gateway is", async () => {
  const p = t3World({ hermesSoul: true });
  await p.hermes([]);
  const before = text(p.settings);
  p.runs(["preparing", "queued", "starting", "running", "waiting"].map((status) => ({ status, subagent: true })));
  expect((await p.apply()).t3).toMatchObject(answer("waiting", "unfinished runs (5)"));
  p.runs([]);
  for (const mode of ["fail", "old", "silent", "prose", "hang"]) {
    p.mode("t3", mode);
    p.turnOn(mode === "hang" ? { answerSeconds: 1 } : {});
    expect((await p.apply()).t3.state, mode).toBe("waiting");
  }
  expect(p.commands()).not.toContain(STOP);
  expect(text(p.settings)).toBe(before);
});

test("nothing is written while it has not stopped", async () => {
  const p = t3World();
  for (const mode of ["fail", "lie"]) {
    p.mode("stop", mode);
    expect((await p.apply()).t3).toMatchObject(answer("failed", "did not stop"));
  }
  expect(text(p.settings)).not.toContain("Ada");

  // It is the user who stops it now, so it stays stopped.
  p.mode("stop");
  p.systemctl("stop", T3);
  expect([(await p.apply()).t3.state, p.commands()]).toEqual(["applied", []]);
  expect(text(p.settings)).toContain("Ada");
});

test("a start that is owed outlives a kill, a failure, a lie and being turned off", async () => {
  const p = t3World();
  p.mode("start", "hang");
  const applying = p.startApply();
  await expect.poll(() => p.lines("commands"), { timeout: 100_000 }).toContain(START);
  applying.child.kill("SIGKILL");
  await applying.result;
  expect((await p.show()).t3).toMatchObject(answer("outdated", "has not started again"));
  for (const mode of ["fail", "lie"]) {
    p.mode("start", mode);
    expect((await p.apply()).t3).toMatchObject(answer("failed", "has not started again"));
  }
  p.mode("start");
  p.turnOn({ t3: false });
  expect((await p.apply()).t3.state).toBe("applied");
  expect(p.unit(T3)).toMatchObject({ state: "active", runsOn: expect.stringContaining("Ada") });
});

test("it is started again when its settings cannot be written", async () => {
  const p = t3World();
  mkdirSync(join(dirname(p.settings), ".settings.json.steadyhand-draft"));
  expect((await p.apply()).t3).toMatchObject(answer("failed", "could not be written"));
  expect(p.commands()).toEqual(["count", STOP, START]);
});

test("a build that drops the name is not called applied", async () => {
  const p = t3World();
  p.unit(T3, { writesAtStart: t3Settings("dark") });
  expect((await p.apply()).t3).toMatchObject(answer("failed", "took the name out"));
});

test("it is left running when its settings, its base folder or its unit cannot be used", async () => {
  const p = t3World();
  writeFileSync(p.settings, "{ broken");
  expect((await p.apply()).t3).toMatchObject(answer("failed", "cannot be edited safely"));
  p.unit(T3, { argv: ["/bin/t3", "serve"], environment: [] });
  expect((await p.apply()).t3).toMatchObject(answer("failed", "names no folder that exists"));
  p.turnOn({ t3Unit: "other.service" });
  expect((await p.show()).t3).toMatchObject(answer("outdated", "There is no user unit other.service"));
  expect(p.commands()).toEqual([]);
});

test("only a provider instance that is there is named: the one that runs Hermes, or the one that the user chose", async () => {
  const p = t3World();
  p.unit(T3, { argv: [process.execPath, standIn("t3"), "serve", "--base-dir", p.baseDir], environment: [] });
  writeFileSync(p.settings, "{}");
  expect((await p.apply()).t3).toMatchObject(answer("failed", "has no provider instance. Add one"));
  writeFileSync(p.settings, '{"providerInstances": {"codex": {"driver": "codex"}}}');
  expect((await p.apply()).t3).toMatchObject(answer("failed", '"persona.t3Instance" in config.json: codex.'));
  expect(p.commands()).toEqual([]);
  p.turnOn({ t3Instance: "codex" });
  expect((await p.apply()).t3.state).toBe("applied");
  expect(JSON.parse(text(p.settings))).toEqual({
    providerInstances: { codex: { driver: "codex", displayName: "Ada" } },
  });
});

test("the launcher of an older release is not run to count, since it would start a second server", async () => {
  const p = t3World();
  p.unit(T3, { argv: [join(p.bin, "t3"), join(p.baseDir, "runtime/service-launcher.mjs")] });
  expect([(await p.apply()).t3, p.commands()]).toMatchObject([answer("waiting", "cannot count runs"), []]);
});
