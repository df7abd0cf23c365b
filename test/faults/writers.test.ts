import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { until, world } from "../support/world.ts";
import { nextOutput, scratchFolder, start } from "../system/support.ts";
import { bundle, drafted, dump, inStore, kill, midTurn, startUntil } from "./support.ts";

const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

test("50 processes write 1,000 notes at once, and none is lost, repeated or out of order", async () => {
  const w = await drafted();
  const program = await bundle(new URL("writer.ts", import.meta.url), scratchFolder());
  // 40 write 24 each through the store's code. 10 write 4 each, with a start of the CLI for every note.
  const loops = upTo(40).map((n) => start(process.execPath, [program, w.home, `loop-${n}`, "24"], w.root));
  await Promise.all(loops.map(nextOutput));
  const throughCli = async (name: string): Promise<void> => {
    for (const n of upTo(4)) expect((await w.cli("steer", "note", `${name} ${n}`, "--plan", "greet")).code).toBe(0);
  };
  const commands = upTo(10).map((n) => throughCli(`cli-${n}`));
  await until(async () => (await dump(w.home)).ledger.length > 1);
  const exits = loops.map((child) => once(child, "exit"));
  for (const child of loops) child.stdin.end();
  await Promise.all(commands);
  expect(await Promise.all(exits)).toEqual(loops.map(() => [0, null]));

  const notes = (await w.log()).slice(1);
  expect(notes.map(({ revision }) => revision)).toEqual(upTo(1000).map((n) => n + 2));
  const by = (name: string): number[] =>
    notes.flatMap(({ text }) => (text.startsWith(`${name} `) ? Number(text.split(" ")[1]) : []));
  for (const n of upTo(40)) expect(by(`loop-${n}`)).toEqual(upTo(24));
  for (const n of upTo(10)) expect(by(`cli-${n}`)).toEqual(upTo(4));
}, 300_000);

test("a command that fails after its state was written leaves neither state, entry nor key", async () => {
  const w = await drafted();
  await inStore(w.home, (db) =>
    db.exec("create trigger refuse before insert on command_keys begin select raise(abort, 'refused'); end"),
  );
  const before = await dump(w.home);
  expect((await w.cli("steer", "add", "More", "--check", "true", "-r", "Why not", "--key", "k")).code).toBe(1);
  expect(await dump(w.home)).toEqual(before);
});

describe("a key", () => {
  const note = ["steer", "note", "Once.", "--json", "--key", "k"];

  test("gives the first result again, with no new revision, and refuses other content", async () => {
    const w = await drafted();
    const first = await w.cli(...note);
    await w.cli("steer", "note", "Between.");
    const before = await dump(w.home);

    expect((await w.cli(...note)).json).toEqual(first.json);
    const other = await w.cli("steer", "note", "Twice.", "--json", "--key", "k");
    expect([other.code, other.json.error.code]).toEqual([2, "KEY_REUSED"]);
    expect(await dump(w.home)).toEqual(before);
  });

  test("makes one revision for processes that race with it", async () => {
    const w = await drafted();
    const results = await Promise.all(upTo(5).map(() => w.cli(...note)));
    expect(results.map(({ json }) => json.revision)).toEqual([2, 2, 2, 2, 2]);
    expect((await w.status()).revision).toBe(2);
  });

  test.each(["before", "after"])("makes one revision with a crash just %s the commit", async (side) => {
    const w = await drafted();
    const killed = await startUntil(w, `${side} commit note [user: k] #1`, "SIGKILL", note).result;
    expect(killed.signal).toBe("SIGKILL");
    expect((await w.status()).revision).toBe(side === "after" ? 2 : 1);
    expect((await w.cli(...note)).json.revision).toBe(2);
    expect(await w.kinds()).toEqual(["plan.created", "note"]);
  });

  test("is not bound by a command that was refused, in the ledger or not", async () => {
    const w = await drafted();
    expect((await w.cli("steer", "drop", "G9", "-r", "Gone", "--key", "k")).code).toBe(2);
    expect((await w.cli("answer", "Yes", "--key", "k")).code).toBe(2);
    expect((await w.cli(...note)).code).toBe(0);
    expect(await w.kinds()).toEqual(["plan.created", "steer.refused", "note"]);
  });

  test("repeats a steer that would be refused or doubled the second time", async () => {
    const w = await drafted();
    for (const steer of [
      ["add", "More", "--check", "true", "--key", "add"],
      ["split", "G2", "First", "Second", "--key", "split"],
      ["drop", "G3", "--key", "drop"],
    ]) {
      const first = await w.cli("steer", ...steer, "-r", "Why not", "--json");
      const before = await dump(w.home);
      expect(first.code, first.stdout).toBe(0);
      expect(await w.cli("steer", ...steer, "-r", "Why not", "--json")).toMatchObject({
        code: 0,
        stdout: first.stdout,
      });
      expect(await dump(w.home)).toEqual(before);
    }
  });

  test("belongs to one plan", async () => {
    const w = await drafted();
    await w.cli(...note);
    await w.cli("plan", "-m", "# Later\n\n## Goal: Wait\n\nCheck: `true`");
    expect((await w.cli(...note)).json).toEqual({ id: "later", revision: 2 });
  });
});

describe("a reading command", () => {
  const READERS = [
    ["status"],
    ["list"],
    ["log"],
    ["log", "--transcript"],
    ["diff"],
    ["diff", "--goal", "G1"],
    ["report"],
  ];

  function filesIn(folder: string): Record<string, string> {
    const files = readdirSync(folder, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile() && !entry.name.startsWith("store.db"))
      .map(({ parentPath, name }) => join(parentPath, name));
    return Object.fromEntries(files.map((path) => [path, readFileSync(path, "latin1")]));
  }

  test("changes nothing, even where a crash has left something to repair", async () => {
    const { w, run } = await midTurn();
    await kill(run);
    const state = async (): Promise<unknown> => [await dump(w.home), filesIn(w.home), filesIn(w.repo)];
    const before = await state();
    for (const args of READERS) expect((await w.cli(...args)).code).toBe(0);
    expect(await state()).toEqual(before);
  });

  test("makes no store where there is none", async () => {
    const w = world();
    expect((await w.cli("list", "--json")).json).toEqual([]);
    expect((await w.cli("status", "--json")).json.error.code).toBe("NO_PLAN");
    expect(readdirSync(w.home)).toEqual(["config.json"]);
  });
});
