import { spawnSync } from "node:child_process";
import { rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { GATEWAY, hermesWorld, standIn, text } from "./support.ts";

const RESTART = `restart ${GATEWAY}`;
const answer = (state, words) => ({ state, reason: expect.stringContaining(words) });

test("only live conversations with a stored prompt are cleared, and the store says whether that worked", async () => {
  const p = await hermesWorld(["closed", "compressed", "delete", "empty", "grumble", "rebuild", "reopened", "why"]);
  p.sql("update sessions set ended_at = 1 where id in ('closed', 'compressed', 'why')");
  p.sql("update sessions set end_reason = 'compression' where id in ('compressed', 'reopened')");
  p.sql("update sessions set end_reason = 'cli_close' where id = 'closed'");
  p.sql("update sessions set system_prompt_hash = null where id = 'empty'");
  for (const mode of ["delete", "grumble", "rebuild"]) p.mode(`hermes-${mode}`, mode);
  expect((await p.apply()).hermes).toMatchObject(answer("applied", "cleared: 6."));
  const cleared = ["closed", "delete", "grumble", "rebuild", "reopened", "why"].map((id) => `clear ${id}`);
  expect(p.commands()).toEqual([...cleared, "daemon-reload", RESTART]);
});

test.each([
  ["system_prompt_hash", "lie", "left the prompt of b as it was"],
  ["system_prompt_hash", "fail", "is out of order"],
  ["system_prompt", "lie", "left the prompt of b as it was"],
  [null, "fail", "is out of order"],
])(
  "with prompts in %s, a hermes that is told to %s fails the apply, and the next goes on",
  async (column, mode, why) => {
    const p = await hermesWorld(["a", "b"], { column });
    p.mode("hermes-a", "rebuild");
    p.mode("hermes-b", mode);
    expect(await p.apply()).toMatchObject({ code: 1, hermes: answer("failed", why) });
    p.systemctl("restart", GATEWAY);
    expect((await p.show()).hermes).toMatchObject(answer("outdated", "owed a refresh"));

    p.mode("hermes-b");
    expect((await p.apply()).state).toBe("applied");
    expect(p.commands()).toEqual(["clear b", RESTART]);
    expect((await p.apply()).state).toBe("in_place");
  },
);

test("a hermes that hangs or is missing is ended, and not tried on each conversation", async () => {
  const p = await hermesWorld(["a", "b"], { socket: null }, { answerSeconds: 1 });
  p.mode("hermes", "hang");
  expect((await p.apply()).hermes).toMatchObject(answer("failed", "a --apply --json` gave no answer in 1 s."));
  expect(p.processes()).toEqual([]);
  rmSync(join(p.bin, "hermes"));
  expect((await p.apply()).hermes).toMatchObject(answer("failed", "b --apply --json` could not be started"));
});

test("the exit code decides where the store cannot be read afterwards, and nothing where it cannot before", async () => {
  const p = await hermesWorld();
  p.mode("hermes", "wreck");
  expect((await p.apply()).state).toBe("applied");
  p.save({ name: "Eve" });
  expect((await p.apply()).hermes).toMatchObject(answer("failed", "state.db cannot be read"));
});

test("an id that is unsafe to pass never reaches hermes", async () => {
  const p = await hermesWorld(["--all", "a"]);
  expect((await p.apply()).hermes).toMatchObject(answer("failed", '"--all" is unsafe'));
  expect(p.commands().filter((line) => line.startsWith("clear"))).toEqual(["clear a"]);
});

test("of 502 conversations one apply clears 500, and the next the other two", async () => {
  const ids = Array.from({ length: 502 }, (_, n) => `c${1000 + n}`);
  const p = await hermesWorld(ids, { column: null });
  p.program("hermes", 'echo "clear $3" >> "$CONTROL/commands"');
  expect((await p.apply()).hermes).toMatchObject(answer("failed", "leaves 2 for the next"));
  expect(p.commands().filter((line) => line.startsWith("clear"))).toHaveLength(500);
  expect((await p.apply()).state).toBe("applied");
  expect(p.commands()).toEqual(["clear c1500", "clear c1501", RESTART]);
});

test("the gateway is restarted only when it says that it is idle, at the socket that its home names", async () => {
  const p = await hermesWorld();
  for (const mode of ["work", "agents", "unknown verb", "other id", "close", "hang"]) {
    p.mode("gateway", mode);
    p.turnOn(mode === "hang" ? { answerSeconds: 1 } : {});
    expect(await p.apply(), mode).toMatchObject({ code: 3, hermes: answer("waiting", "is pending") });
  }
  p.turnOn({});
  p.mode("gateway");
  const named = join(p.hermesHome, "gateway.sock.path");
  writeFileSync(named, `${join(p.root, "absent.sock")}\n`);
  expect((await p.apply()).hermes).toMatchObject(answer("waiting", "absent.sock does not answer"));
  expect(p.commands()).toEqual(["clear a", "daemon-reload"]);

  // Someone else's restart does not end the record, and the cache of the gateway before it has stored a prompt again.
  p.sql("update sessions set system_prompt_hash = 'old'");
  p.systemctl("restart", GATEWAY);
  writeFileSync(named, `${join(p.hermesHome, "gateway.sock")}\n`);
  expect((await p.apply()).state).toBe("applied");
  expect(p.commands()).toEqual(["clear a", RESTART]);
});

test("an old prompt that is stored again just before the restart keeps the refresh owed", async () => {
  const p = await hermesWorld();
  p.mode("gateway", "gate");
  const applying = p.startApply();
  await p.reached("gateway-1");
  p.sql("update sessions set system_prompt_hash = 'old'");
  p.mode("gateway");
  p.open("gateway-1");
  expect((await p.answerOf(applying)).hermes).toMatchObject(answer("waiting", "an old prompt again"));
  p.commands();
  expect((await p.apply()).state).toBe("applied");
  expect(p.commands()).toEqual(["clear a", RESTART]);
});

test("a reload that fails or lies means no restart, and one by hand on the old unit does not count", async () => {
  const p = await hermesWorld([], {}, { hermesSoul: false });
  for (const mode of ["fail", "lie"]) {
    p.mode("daemon-reload", mode);
    expect((await p.apply()).hermes).toMatchObject(answer("failed", "were not reread"));
    expect(p.commands()).toEqual(["daemon-reload"]);
  }
  p.systemctl("restart", GATEWAY);
  p.mode("daemon-reload");
  p.mode("gateway", "work");
  expect((await p.apply()).state).toBe("waiting");
  expect((await p.show()).hermes).toMatchObject(answer("outdated", "has not been restarted"));
  p.mode("gateway");
  expect((await p.apply()).state).toBe("applied");
  expect(p.commands()).toEqual(["daemon-reload", RESTART]);
  expect(p.unit(GATEWAY).runsOn).toContain("Jana");
});

test("a restart is pending by the files' times or by NeedDaemonReload, with nothing on record", async () => {
  const p = await hermesWorld([]);
  await p.apply();
  const touch = () => utimesSync(p.soul, new Date(), new Date());
  for (const [change, commands] of [
    [touch, [RESTART]],
    [() => p.unit(GATEWAY, { edited: true }), ["daemon-reload", RESTART]],
  ]) {
    p.commands();
    rmSync(join(p.home, "persona/record.json"));
    change();
    expect((await p.show()).hermes.state).toBe("outdated");
    expect([(await p.apply()).state, p.commands()]).toEqual(["applied", commands]);
  }
});

test("a restart that fails or lies, and a systemd that hangs or cannot say, leave it owed", async () => {
  const p = await hermesWorld([]);
  for (const mode of ["fail", "lie"]) {
    p.mode("restart", mode);
    expect((await p.apply()).hermes).toMatchObject(answer("failed", "did not restart"));
  }
  p.mode("restart");
  p.commands();
  p.unit(GATEWAY, { state: "activating" });
  expect((await p.apply()).hermes).toMatchObject(answer("waiting", "starting or stopping"));
  p.unit(GATEWAY, { state: "active", started: null });
  expect((await p.apply()).hermes).toMatchObject(answer("failed", "does not say when"));
  p.unit(GATEWAY, { started: 1 });
  p.turnOn({ systemctlSeconds: 1 });
  p.mode("show", "hang");
  expect((await p.apply()).hermes).toMatchObject(answer("failed", "gave no answer"));
  p.turnOn({});
  p.mode("show");
  expect([(await p.apply()).state, p.commands()]).toEqual(["applied", [RESTART]]);
});

test("a stopped gateway stays stopped, and is outdated until its units are reread", async () => {
  const p = await hermesWorld(["a"], { socket: null });
  p.unit(GATEWAY, { state: "inactive" });
  expect((await p.apply()).hermes).toMatchObject(answer("applied", "No gateway is running"));
  expect([(await p.show()).hermes.state, p.commands()]).toEqual(["in_place", ["clear a", "daemon-reload"]]);
  p.unit(GATEWAY, { edited: true });
  expect((await p.show()).hermes).toMatchObject(answer("outdated", "has not reread"));
  expect([(await p.apply()).state, p.commands()]).toEqual(["applied", ["daemon-reload"]]);
});

test("without systemd SOUL.md still applies, but not past a gateway that was started by hand", async () => {
  const p = await hermesWorld(["a"], {}, { hermesUser: false });
  rmSync(join(p.bin, "systemctl"));
  expect((await p.apply()).hermes).toMatchObject(answer("waiting", "runs outside"));
  rmSync(join(p.hermesHome, "gateway.sock"));
  expect((await p.apply()).state).toBe("applied");
  expect(text(p.soul)).toContain("Ada");
});

test("a record that cannot be read counts as everything owed, and a missing home is named", async () => {
  const p = await hermesWorld([]);
  await p.apply();
  p.commands();
  writeFileSync(join(p.home, "persona/record.json"), "{");
  expect([(await p.apply()).state, p.commands()]).toEqual(["applied", ["daemon-reload", RESTART]]);
  p.turnOn({ hermesHome: join(p.root, "absent") });
  expect((await p.apply()).hermes).toMatchObject(answer("failed", "has no folder at"));
});

test("a Czech persona as released opens whole, is asked for its accusative, and then suits t3", async () => {
  const p = await hermesWorld([]);
  const released = {
    name: "Bára",
    language: "cs",
    address: "informal",
    user: "Jana",
    user_vocative: "Jano",
    user_instrumental: "Janou",
    tone: "Stručně.",
    confirmed_at: "2026-02-28T10:00:00Z",
  };
  p.save(released);
  expect((await p.show()).persona).toEqual(released);
  const asked = { state: "failed", reason: expect.stringMatching(/"user_accusative" is missing.*--user-accusative/) };
  expect([(await p.apply()).hermes, p.commands()]).toMatchObject([asked, []]);

  await p.persona("set", "--user-accusative", "Janu", "--user-dative", "Janě");
  expect((await p.apply()).hermes.state).toBe("applied");
  const { runsOn } = p.unit(GATEWAY);
  expect(runsOn).toContain("3. pád: Janě, 4. pád: Janu");
  const variables = Object.fromEntries([...runsOn.matchAll(/^Environment="(\w+)=(.*)"$/gm)].map((set) => set.slice(1)));
  expect(variables).toMatchObject({ T3CODE_ACTING_FOR: "Jana", T3CODE_ACTING_FOR_ACCUSATIVE: "Janu" });
  p.t3();
  const list = [standIn("t3"), "thread", "list", "--json", "--base-dir", p.baseDir];
  const exitWith = (more) => spawnSync(process.execPath, list, { env: { ...p.env, ...variables, ...more } }).status;
  expect([exitWith({}), exitWith({ T3CODE_ACTING_SENDER: "" })]).toEqual([0, 1]);
});

test("with no user to act for, the gateway is not restarted for a drop-in", async () => {
  const p = await hermesWorld([], {}, { hermesSoul: false });
  p.save({ name: "Ada" });
  expect([(await p.apply()).hermes.state, p.commands()]).toEqual(["in_place", []]);
});
