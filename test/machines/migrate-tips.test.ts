import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { ALONE, team } from "./team.ts";

test("tips and artifacts move to the shared store, where another machine finds them", async () => {
  const w = await team({
    owner: (t) => {
      t.write("hello.txt");
      return t.call("report", { status: "done", summary: "Did it.", tips: ["Needs TZ."] });
    },
  });
  const check = 'echo Seen > "$STEADYHAND_ARTIFACTS/log.txt"; test -f hello.txt';
  await w.start(["run", "-"], { ...ALONE, input: `## Goal: Greet\n\n- It greets. Check: \`${check}\`\n` }).result;
  await w.start(["tips", "add", "Use pnpm."], ALONE).result;
  expect((await w.cli("migrate", "--dry-run")).stdout).toContain("with 2 tips, would be moved");
  expect([(await w.cli("migrate", "--json")).json.tips, (await w.cli("migrate", "--json")).json.tips]).toEqual([2, 0]);

  const other = w.machine("other");
  const there = (...args) => other.start(args, { cwd: w.repo }).result;
  expect((await there("tips", "--json")).json.map(({ text }) => text)).toEqual(["Use pnpm.", "Needs TZ."]);
  const [address] = /file:\/\/[^)]+/.exec((await there("report")).stdout) ?? [""];
  expect(readFileSync(fileURLToPath(address), "utf8")).toBe("Seen\n");
});
