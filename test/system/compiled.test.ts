import { chmodSync, mkdirSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";

function withOwnTemp() {
  const w = world();
  w.env.TMPDIR = w.control;
  const folder = join(w.control, `steadyhand-code-${process.geteuid?.()}`);
  const list = async (): Promise<void> =>
    expect(await w.cli("list", "--json")).toMatchObject({ code: 0, stdout: "[]\n", stderr: "" });
  return { w, folder, list, file: () => join(folder, readdirSync(folder)[0]) };
}

test("a command's compiled code is kept once, outside the home, and then used", async () => {
  const { w, folder, list, file } = withOwnTemp();
  await list();
  const { ino } = statSync(file());
  await list();
  expect(readdirSync(folder)).toEqual([expect.stringMatching(/^list-/)]);
  expect(statSync(file()).ino).toBe(ino);
  expect(readdirSync(w.home)).toEqual(["config.json"]);
});

test.each([
  ["cut short", (path: string) => truncateSync(path, statSync(path).size - 1000)],
  ["empty", (path: string) => truncateSync(path)],
  [
    "of another V8",
    (path: string) => {
      const bytes = readFileSync(path);
      writeFileSync(path, bytes.fill(0, bytes.indexOf("\n") + 1));
    },
  ],
])("compiled code that is %s is replaced", async (_, damage) => {
  const { list, file } = withOwnTemp();
  await list();
  damage(file());
  const damaged = readFileSync(file());
  await list();
  expect(readFileSync(file()).equals(damaged)).toBe(false);
});

test("a folder that others can write to is not used, and none is needed", async () => {
  const { w, folder, list } = withOwnTemp();
  mkdirSync(folder);
  chmodSync(folder, 0o777);
  await list();
  expect(readdirSync(folder)).toEqual([]);
  w.env.TMPDIR = join(w.root, "missing");
  await list();
});

test("only the newest files are kept", async () => {
  const { folder, list } = withOwnTemp();
  mkdirSync(folder, { mode: 0o700 });
  for (let n = 0; n < 250; n++) writeFileSync(join(folder, `old-${n}`), "");
  await list();
  expect(readdirSync(folder)).toHaveLength(200);
  expect(readdirSync(folder)).toContainEqual(expect.stringMatching(/^list-/));
});

test.each([[["run"]], [["status"]], [["steer", "note"]]])(
  "%j, built as a program of its own, is the command that the whole program describes",
  async (words) => {
    const w = world();
    const [own, whole] = await Promise.all([w.cli(...words, "--help"), w.cli(...words.toSpliced(-1, 0, "help"))]);
    expect(own.stdout).toContain(`Usage: steadyhand ${words.join(" ")} [options]`);
    expect(own.stdout).toBe(whole.stdout);
  },
);
