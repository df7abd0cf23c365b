import { once } from "node:events";
import { existsSync, lstatSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assistantName } from "../../src/config/persona-file.ts";
import { modeOf, personaWorld, preload, snapshot, text } from "./support.ts";

test("a first persona, from none to confirmed", async () => {
  const p = personaWorld();
  const before = snapshot(p.home);
  expect(await p.show()).toEqual({ code: 0, hash: "none", persona: null, targets: [] });
  expect(snapshot(p.home)).toEqual(before);
  expect(assistantName(p.home)).toBe("steadyhand");
  for (const verb of ["confirm", "apply"]) expect((await p.persona(verb)).json.error.code).toBe("NO_PERSONA");
  expect((await p.persona("set")).json.error.code).toBe("BAD_USAGE");

  const set = (await p.persona("set", "--name", "Ada", "--tone", "Dry.", "--if-hash", "none")).json;
  expect(await p.show()).toMatchObject({ ...set, persona: { name: "Ada" }, steadyhand: { state: "in_place" } });
  expect([assistantName(p.home), modeOf(p.file)]).toEqual(["Ada", 0o600]);
  const { persona } = (await p.persona("confirm", "--if-hash", set.hash)).json;
  expect(persona).toEqual({ name: "Ada", tone: "Dry.", confirmed_at: expect.stringMatching(/^\d{4}-.*Z$/) });
  expect((await p.persona("set", "--tone", "")).json.persona).toEqual({ name: "Ada" });
  expect(text(p.file)).toBe('{\n  "name": "Ada"\n}\n');
});

test("set keeps the comments, the mode and the link of a file that the user keeps elsewhere", async () => {
  const p = personaWorld();
  const real = join(p.root, "dotfile.json");
  writeFileSync(real, '// Mine.\r\n{\r\n\t"name": "Ada", // hers\r\n\t"tone": "Dry."\r\n}\r\n', { mode: 0o644 });
  symlinkSync(real, p.file);
  await p.persona("set", "--name", "Bára", "--user", "Jan");
  expect(text(real)).toBe(
    '// Mine.\r\n{\r\n\t"name": "Bára", // hers\r\n\t"tone": "Dry.",\r\n\t"user": "Jan"\r\n}\r\n',
  );
  expect([modeOf(real), lstatSync(p.file).isSymbolicLink()]).toEqual([0o644, true]);
});

test("a bad file is named with its member, is never written over, and can be mended by set", async () => {
  const p = personaWorld();
  p.save({ name: "A\nda", tone: "Dry." });
  const error = { code: "BAD_PERSONA", member: "name", message: expect.stringContaining(p.file) };
  expect(await p.show()).toEqual({ code: 2, error });
  expect(assistantName(p.home)).toBe("steadyhand");
  expect((await p.persona("set", "--name", "Ada")).json.persona).toEqual({ name: "Ada", tone: "Dry." });
  for (const [broken, said] of [
    ['{\n"name": Ada}', "persona.json:2: this is not valid JSON"],
    ['{"name": "A",\n"name": "B"}', 'persona.json:2: "name" is set twice'],
    ["\xff\xfe{\0}\0", "is not UTF-8"],
  ]) {
    writeFileSync(p.file, broken, "latin1");
    const before = snapshot(p.home);
    expect((await p.persona("set", "--name", "Eve")).json.error.message).toContain(said);
    expect(snapshot(p.home)).toEqual(before);
  }
});

test("of ten writers of one hash, one wins and nine are told what it wrote", async () => {
  const p = personaWorld();
  p.save({ name: "Ada" });
  const { hash } = await p.show();
  const all = await Promise.all(
    Array.from({ length: 10 }, (_, n) => p.persona("set", "--name", `Writer ${n}`, "--if-hash", hash)),
  );
  const [winner, ...others] = all.sort((a, b) => a.code - b.code);
  expect(winner.json.persona).toEqual(JSON.parse(text(p.file)));
  expect(others.map(({ code, json }) => [code, json.error])).toEqual(
    Array(9).fill([1, { code: "PERSONA_CHANGED", message: expect.any(String), ...winner.json }]),
  );
});

test("writers without a hash lose none of each other's members", async () => {
  const p = personaWorld();
  p.save({ name: "Ada" });
  const members = { language: "zh", address: "formal", user: "小明", tone: "Dry." };
  await Promise.all(Object.entries(members).map(([member, value]) => p.persona("set", `--${member}`, value)));
  expect((await p.show()).persona).toEqual({ name: "Ada", ...members });
});

test("a confirmation that races a write never vouches for what it did not read", async () => {
  const p = personaWorld();
  p.save({ name: "Ada" });
  const { hash } = await p.show();
  const [confirm, set] = await Promise.all([
    p.persona("confirm", "--if-hash", hash),
    p.persona("set", "--name", "Eve", "--if-hash", hash),
  ]);
  const [won, lost] = confirm.code === 0 ? [confirm, set] : [set, confirm];
  expect(lost.json.error).toMatchObject({ code: "PERSONA_CHANGED", ...won.json });
  expect(JSON.parse(text(p.file))).toEqual(
    won === set ? { name: "Eve" } : { name: "Ada", confirmed_at: confirm.json.persona.confirmed_at },
  );
});

/** Runs `code` in the CLI once the draft of the file is whole, which is the last step before the rename. */
const beforeRename = (code) =>
  preload(`import fs from "node:fs"; import { syncBuiltinESMExports } from "node:module";
    const chmod = fs.chmodSync;
    fs.chmodSync = (path, mode) => { chmod(path, mode); if (path.includes("persona.json")) { ${code} } };
    syncBuiltinESMExports();`);

test("an editor that saves just before the rename wins", async () => {
  const p = personaWorld();
  p.save({ name: "Ada" });
  const node = beforeRename(`fs.writeFileSync(${JSON.stringify(p.file)}, '{"name": "Edited"}')`);
  const { json } = await p.start(["persona", "set", "--name", "Eve", "--json"], { node }).result;
  expect(json.error).toMatchObject({ code: "PERSONA_CHANGED", persona: { name: "Edited" } });
  expect(text(p.file)).toBe('{"name": "Edited"}');
  expect(readdirSync(p.home).sort()).toEqual(["config.json", "persona", "persona.json"]);
});

test("a holder that is frozen keeps writers busy, and one that is killed frees them", async () => {
  const p = personaWorld();
  p.save({ name: "Ada" });
  const node = beforeRename(`fs.writeSync(1, "held"); process.kill(process.pid, "SIGSTOP")`);
  const holder = p.start(["persona", "set", "--name", "Lost"], { node });
  await once(holder.child.stdout, "data");
  const [set, apply] = await Promise.all([p.persona("set", "--name", "Eve"), p.apply()]);
  expect([set.code, set.json.error.code]).toEqual([1, "PERSONA_BUSY"]);
  expect(apply).toMatchObject({ code: 3, state: "waiting", steadyhand: { state: "waiting" } });

  holder.child.kill("SIGKILL");
  await holder.result;
  expect(text(p.file)).toBe('{"name":"Ada"}');
  expect((await p.persona("set", "--name", "Eve")).json.persona.name).toBe("Eve");
  expect(readdirSync(p.home).sort()).toEqual(["config.json", "persona", "persona.json"]);
});

test("with no lock there is no write", async () => {
  const p = personaWorld();
  mkdirSync(join(p.home, "persona", "write.lock"), { recursive: true });
  expect((await p.persona("set", "--name", "Ada")).json.error.code).toBe("LOCK_FAILED");
  expect(existsSync(p.file)).toBe(false);
});

test("a persona or a record that cannot be written is named, with the fix", async () => {
  const p = personaWorld();
  const real = join(p.root, "dotfiles", "persona.json");
  const refusal = (code, path) => ({ code, message: expect.stringContaining(`${path} could not be written`) });
  symlinkSync(real, p.file);
  expect((await p.persona("set", "--name", "Ada")).json.error).toMatchObject(refusal("BAD_PERSONA", real));

  mkdirSync(join(p.root, "dotfiles"));
  expect((await p.persona("set", "--name", "Ada")).json.persona).toEqual({ name: "Ada" });
  mkdirSync(join(p.home, "persona", ".record.json.steadyhand-draft"));
  expect((await p.persona("apply")).json.error).toMatchObject(refusal("BAD_HARNESS_FILE", "record.json"));
});
