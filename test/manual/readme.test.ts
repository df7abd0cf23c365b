// The README, followed line by line.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";
import { blocksOf, commandsIn } from "./pages.ts";

test("the demo prints the lines that the README shows, in that order", async () => {
  const w = world();
  const { stdout, code } = await w.start(["demo"], { env: { TMPDIR: w.root } }).result;
  const lines = (text: string): string[] =>
    text
      .replace(/\b[0-9a-f]{8}\b/g, "commit")
      .replace(/^[\d:]{8} /gm, "")
      .split("\n");
  const shown = lines(blocksOf("README.md", "text")[0]);
  const printed = lines(stdout).values();

  expect(code).toBe(0);
  expect(shown.filter((line) => !isAhead(line, printed))).toEqual([]);
});

function isAhead(line: string, rest: Iterator<string>): boolean {
  for (let next = rest.next(); !next.done; next = rest.next()) if (next.value === line) return true;
  return false;
}

test("the walk-through goes from a sentence to a merged branch, and on to a brief of one's own", async () => {
  const w = world({
    files: { "package.json": { name: "uploads", scripts: { test: "test -s README.md" } } },
    roles: { planner: "a" },
    planner: (t) =>
      t.propose([
        { title: "Retry", objective: "Retry.", criteria: [{ text: "It is there.", check: "test -s retry.js" }] },
      ]),
    owner: (t) => {
      if (t.prompt.includes("give-up.test.js")) {
        const gives = 'require("node:assert").match(require("node:fs").readFileSync("retry.js", "utf8"), /give up/)';
        t.write("test/give-up.test.js", `require("node:test").test("gives up", () => ${gives});\n`);
        return t.write("retry.js", '3, "and then give up"\n');
      }
      if (!t.prompt.includes("Three times at most")) return t.report("blocked", "How often?");
      return t.write("retry.js", "3\n");
    },
  });
  const [prove, init, run, answer, watch, report, merge, overnight, ...more] = blocksOf("README.md", "sh").flatMap(
    commandsIn,
  );
  expect(more).toEqual([]);
  async function follow(args: string[], { exits = 0, env = {} } = {}): Promise<string> {
    const { code, stdout, stderr } = await w.start(args, { env }).result;
    expect(code, stdout + stderr).toBe(exits);
    return stdout;
  }

  expect(await follow(prove, { exits: 3 })).toContain("It has no change that `main` lacks.");
  expect(await follow(init)).toContain("npm test");
  // On a terminal, the user would accept the draft here.
  expect(await follow([...run, "--yes"], { exits: 3 })).toContain("How often?");
  await follow(answer);
  await follow(watch);
  expect(await follow(report)).toContain("`test -s retry.js` passed");
  expect(existsSync(join(w.repo, "retry.js"))).toBe(false);
  await follow(merge);
  expect(readFileSync(join(w.repo, "retry.js"), "utf8")).toBe("3\n");

  w.write({ "brief.md": blocksOf("README.md", "md")[0] });
  // Its time of day must not come while the test runs.
  const TZ = new Date().getUTCHours() === 7 ? "Etc/GMT-6" : "UTC";
  await follow(overnight, { env: { TZ } });
  expect((await w.cli("resume", "--json")).json).toMatchObject({
    status: "done",
    goals: [{ title: "Give up cleanly" }],
  });
});
