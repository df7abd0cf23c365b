import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { until } from "../support/world.ts";
import { GATEWAY, hermesWorld, modeOf, personaWorld, preload, snapshot, text } from "./support.ts";

const RESTART = `restart ${GATEWAY}`;
const restarts = (p) => p.commands().filter((line) => line === RESTART).length;

test("files get their exact modes under any umask, and are not touched again", async () => {
  const p = await hermesWorld();
  const before = snapshot(p.root);
  expect((await p.show()).hermes).toMatchObject({ state: "outdated", reason: expect.stringContaining(p.soul) });
  expect(snapshot(p.root)).toEqual(before);

  for (const [umask, user] of [
    [0o077, "Jana"],
    [0, "Petr"],
  ]) {
    p.save({ name: "Ada", user });
    const applying = p.start(["persona", "apply", "--json"], { node: preload(`process.umask(${umask})`) });
    expect(await p.answerOf(applying)).toMatchObject({ code: 0, state: "applied", hermes: { state: "applied" } });
    expect([modeOf(p.soul), modeOf(p.dropIn)]).toEqual([0o600, 0o644]);
    expect(p.unit(GATEWAY).runsOn).toContain(`Environment="T3CODE_ACTING_FOR=${user}"\n# Ada\n`);
  }
  expect(existsSync(join(p.home, "persona/backups"))).toBe(false);

  p.commands();
  const applied = snapshot(p.env.HOME);
  expect(await p.apply()).toMatchObject({ code: 0, state: "in_place" });
  expect((await p.show()).hermes.state).toBe("in_place");
  expect(snapshot(p.env.HOME)).toEqual(applied);

  const { ino } = statSync(p.soul);
  chmodSync(p.soul, 0o644);
  expect((await p.apply()).state).toBe("applied");
  expect([modeOf(p.soul), statSync(p.soul).ino, p.commands()]).toEqual([0o600, ino, []]);
});

test("a link is not written through, and what we did not write is backed up", async () => {
  const p = await hermesWorld();
  const theirs = join(p.root, "theirs.md");
  writeFileSync(theirs, "Theirs.");
  symlinkSync(theirs, p.soul);
  expect((await p.apply()).hermes).toMatchObject({ state: "failed", reason: expect.stringContaining("is a link") });
  expect([text(theirs), lstatSync(p.soul).isSymbolicLink(), p.commands()]).toEqual(["Theirs.", true, []]);

  rmSync(p.soul);
  const backups = join(p.home, "persona/backups");
  for (const own of ["Their own soul.", "Their edit of ours."]) {
    writeFileSync(p.soul, own);
    expect((await p.apply()).hermes.reason).toContain(backups);
  }
  const kept = readdirSync(backups).map((name) => text(join(backups, name)));
  expect(kept.sort()).toEqual(["Their edit of ours.", "Their own soul."]);
});

test("a second file that cannot be written leaves all the rest owed, and visible", async () => {
  const p = await hermesWorld();
  mkdirSync(dirname(dirname(p.dropIn)), { recursive: true });
  writeFileSync(dirname(p.dropIn), "A file where the folder should be.");
  const reason = expect.stringContaining(`${p.dropIn} could not be written`);
  expect(await p.apply()).toMatchObject({ code: 1, state: "failed", hermes: { state: "failed", reason } });
  expect(text(p.soul)).toContain("Ada");
  expect(p.commands()).toEqual([]);
  expect((await p.show()).hermes).toMatchObject({ state: "outdated", last: { state: "failed", reason } });

  rmSync(dirname(p.dropIn));
  expect((await p.apply()).state).toBe("applied");
  expect(p.commands()).toEqual(["clear a", "daemon-reload", RESTART]);
});

test("an apply reads the persona only when it has its turn, and restarts once, for the new name", async () => {
  const p = await hermesWorld();
  const turn = p.hold("apply");
  expect(await p.apply("--wait", "0")).toMatchObject({ code: 3, state: "waiting", targets: [] });
  const applying = p.startApply("--wait", "600");
  await until(() => applying.seen.stderr.includes("Waiting"));
  const { hash } = (await p.persona("set", "--name", "Eve")).json;
  expect(existsSync(p.soul)).toBe(false);
  turn.release();
  expect(await p.answerOf(applying)).toMatchObject({ state: "applied", hash });
  expect(p.commands()).toEqual(["clear a", "daemon-reload", RESTART]);
  expect(p.unit(GATEWAY).runsOn).toContain("Your name is Eve.");
});

test("a write during an apply makes it go again, and a second apply meanwhile answers waiting", async () => {
  const p = await hermesWorld();
  p.mode("hermes", "gate");
  const applying = p.startApply();
  await p.reached("hermes-1");
  const { hash } = (await p.persona("set", "--name", "Eve")).json;
  expect(await p.apply("--wait", "1")).toMatchObject({ state: "waiting", reason: "Another apply is under way." });
  p.open("hermes-1");
  expect(await p.answerOf(applying)).toMatchObject({ state: "applied", hash });
  expect(restarts(p)).toBe(1);
  expect(p.unit(GATEWAY).runsOn).toContain("Your name is Eve.");
});

test("a write during the restart gets no second one from the same apply", async () => {
  const p = await hermesWorld();
  p.mode("restart", "gate");
  const applying = p.startApply();
  await p.reached("restart-1");
  await p.persona("set", "--name", "Eve");
  p.mode("restart");
  p.open("restart-1");
  expect((await p.answerOf(applying)).hermes).toMatchObject({
    state: "waiting",
    reason: expect.stringMatching(/once/),
  });
  expect(restarts(p)).toBe(1);
  expect((await p.apply()).state).toBe("applied");
  expect(p.unit(GATEWAY).runsOn).toContain("Your name is Eve.");
});

test("a write in every round ends in waiting after the third", async () => {
  const p = await hermesWorld();
  p.mode("gateway", "gate");
  const applying = p.startApply();
  for (const round of [1, 2, 3]) {
    await p.reached(`gateway-${round}`);
    await p.persona("set", "--name", `Name ${round}`);
    p.open(`gateway-${round}`);
  }
  const answer = await p.answerOf(applying);
  expect(answer).toMatchObject({ code: 3, state: "waiting", reason: expect.stringContaining("each of 3 rounds") });
  expect([restarts(p), (await p.show()).hermes.state]).toEqual([0, "outdated"]);
  p.mode("gateway");
  expect((await p.apply()).state).toBe("applied");
  expect(p.unit(GATEWAY).runsOn).toContain("Your name is Name 3.");
});

test("an apply keeps its turn until it has checked the hash under the writers' lock", async () => {
  const p = await hermesWorld();
  const writing = p.hold("write");
  const applying = p.startApply();
  await until(() => existsSync(p.soul) && text(join(p.home, "persona/record.json")).includes('"refresh":null'));
  expect(p.hold("apply")).toBeNull();
  p.save({ name: "Eve", user: "Jana" });
  writing.release();
  await applying.result;
  expect(text(p.soul)).toContain("Eve");
});

test("an apply that is killed frees the turn, and the next does what it owed", async () => {
  const p = await hermesWorld();
  const node = preload(`import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const rename = fs.renameSync;
    fs.renameSync = (from, to) => { rename(from, to); if (to.endsWith("SOUL.md")) process.kill(process.pid, "SIGKILL") };
    syncBuiltinESMExports();`);
  expect((await p.start(["persona", "apply"], { node }).result).signal).toBe("SIGKILL");
  expect(text(p.soul)).toContain("Ada");
  expect((await p.apply("--wait", "0")).state).toBe("applied");
  expect(p.commands()).toEqual(["clear a", "daemon-reload", RESTART]);
});

test("serve applies a change by itself, and tries again until the gateway is idle", async () => {
  const p = await hermesWorld();
  p.mode("gateway", "work");
  const api = await serve(p);
  await until(() => api.seen.stderr.includes("hermes: waiting"));
  expect(restarts(p)).toBe(0);
  p.mode("gateway");
  await until(() => api.seen.stderr.includes("hermes: applied"));
  await p.persona("set", "--name", "Eve");
  await until(() => api.seen.stderr.match(/hermes: applied/g).length === 2);
  expect([restarts(p), p.unit(GATEWAY).runsOn]).toEqual([2, expect.stringContaining("Your name is Eve.")]);
  expect((await api.stop()).code).toBe(0);
});

test("the block in installed harnesses follows only while that is turned on, and uninstall leaves nothing", async () => {
  const p = personaWorld();
  const claude = join(p.env.HOME, ".claude/CLAUDE.md");
  const files = [claude, join(p.env.HOME, ".config/opencode/steadyhand.md")];
  mkdirSync(dirname(claude));
  writeFileSync(claude, "Mine.\n");
  p.save({ name: "Ada" });
  await p.cli("install", "claude", "opencode");
  const plain = files.map(text);
  expect(plain.join()).not.toContain("Ada");

  p.turnOn({ harnesses: true });
  const skill = join(p.env.HOME, ".claude/skills/steadyhand-plan/SKILL.md");
  rmSync(skill);
  expect((await p.show()).harnesses.state).toBe("outdated");
  expect((await p.apply()).harnesses.state).toBe("applied");
  expect([existsSync(skill), existsSync(join(p.home, "bin/steadyhand"))]).toEqual([false, true]);
  await p.cli("install", "claude", "codex");
  for (const path of [...files, join(p.env.HOME, ".codex/AGENTS.md")]) expect(text(path)).toContain("name is Ada.");
  p.save({ name: "Eve" });
  await p.apply();
  await p.cli("rollback");
  expect((await p.show()).harnesses.state).toBe("in_place");
  for (const path of files) expect(text(path)).toContain("name is Eve.");

  const ours = text(claude);
  writeFileSync(claude, ours.replace("Eve", "Eve, by hand"));
  expect((await p.apply()).harnesses).toMatchObject({ state: "failed", reason: expect.stringMatching(/you edited/) });
  expect(text(claude)).toContain("by hand");
  writeFileSync(claude, ours);

  p.turnOn({ harnesses: false });
  expect((await p.apply()).harnesses.state).toBe("applied");
  expect([files.map(text), (await p.show()).harnesses]).toEqual([plain, undefined]);
  p.turnOn({ harnesses: true });
  await p.apply();
  await p.cli("uninstall", "claude", "opencode");
  expect([text(claude), existsSync(files[1])]).toEqual(["Mine.\n", false]);
});

test("a harness that was installed under other variables waits for an apply with those", async () => {
  const p = personaWorld({ harnesses: true });
  const env = { CLAUDE_CONFIG_DIR: join(p.root, "work") };
  await p.start(["install", "claude"], { env }).result;
  p.save({ name: "Ada" });
  expect((await p.apply()).harnesses).toMatchObject({ state: "waiting", reason: expect.stringMatching(/variables/) });
  await p.start(["persona", "apply"], { env }).result;
  expect((await p.apply()).harnesses.state).toBe("in_place");
});
