// The README and the first guide, followed line by line.

import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { world } from "../support/world.ts";
import { blocksOf, commandsIn } from "./pages.ts";

const lines = (text: string): string[] =>
  text
    .replace(/\b[0-9a-f]{8}\b/g, "commit")
    .replace(/\b[\d.]+ m?s\b/g, "time")
    .replace(/^[\d:]{8} /gm, "")
    .split("\n");

/** The lines of a page's first sample of output that were not printed, in that order. */
function notPrinted(page: string, output: string): string[] {
  const printed = lines(output).values();
  return lines(blocksOf(page, "text")[0]).filter((line) => !isAhead(line, printed));
}

test("the demo prints the lines that the README and the guides show, in that order", async () => {
  const w = world();
  const { stdout, code } = await w.start(["demo"], { env: { TMPDIR: w.root } }).result;

  expect(code).toBe(0);
  expect(notPrinted("README.md", stdout)).toEqual([]);
  expect(notPrinted("docs/proof.md", stdout)).toEqual([]);

  const cwd = /^ {2}cd (.*)$/m.exec(stdout)?.[1];
  const proved = await w.start(["prove", "steadyhand/better-slugs", "--check", "node --test"], { cwd }).result;
  expect(notPrinted("docs/prove.md", proved.stdout)).toEqual([]);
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
  const [init, run, answer, watch, sync, report, merge, prove, overnight, ...more] = blocksOf(
    "README.md",
    "sh",
  ).flatMap(commandsIn);
  expect(more).toEqual([]);
  async function follow(args: string[], { exits = 0, env = {} } = {}): Promise<string> {
    const { code, stdout, stderr } = await w.start(args, { env }).result;
    expect(code, stdout + stderr).toBe(exits);
    return stdout;
  }

  expect(await follow(init)).toContain("npm test");
  // On a terminal, the user would accept the draft here.
  expect(await follow([...run, "--yes"], { exits: 3 })).toContain("How often?");
  await follow(answer);
  await follow(watch);
  w.commit({ "mine.txt": "Made meanwhile.\n" });
  expect(await follow(sync)).toContain("Merged with main");
  expect(await follow(report)).toContain("`test -s retry.js` passed");
  expect(existsSync(join(w.repo, "retry.js"))).toBe(false);
  await follow(merge);
  expect(readFileSync(join(w.repo, "retry.js"), "utf8")).toBe("3\n");
  expect(await follow(prove, { exits: 3 })).toContain("It has no change that `main` lacks");

  w.write({ "brief.md": blocksOf("README.md", "md")[0] });
  // Its time of day must not come while the test runs.
  const TZ = new Date().getUTCHours() === 7 ? "Etc/GMT-6" : "UTC";
  await follow(overnight, { env: { TZ } });
  expect((await w.cli("resume", "--json")).json).toMatchObject({
    status: "done",
    goals: [{ title: "Give up cleanly" }],
  });
});

test("the first guide goes from an empty folder to a merged fix", async () => {
  const guide = "docs/getting-started.md";
  const w = world({
    owner: (t) => {
      t.write("greet.js", 'export const greet = (name = "stranger") => "Hello, " + name + "!";\n');
      return t.write(
        "stranger.test.js",
        `import assert from "node:assert/strict";
        import { test } from "node:test";
        import { greet } from "./greet.js";
        test("greets a stranger", () => assert.equal(greet(), "Hello, stranger!"));\n`,
      );
    },
  });
  writeFileSync(join(w.env.HOME, ".gitconfig"), "[user]\nname = Test\nemail = test@example.invalid\n");
  const project = join(w.root, "greeter");
  async function type(script: string, cwd = project): Promise<string> {
    // The shell gets node and the built command as its two arguments.
    const via = ["sh", "-ec", `node=$0 cli=$1; steadyhand() { "$node" "$cli" "$@"; }\n${script}`];
    const { code, stdout, stderr } = await w.start([], { via, cwd }).result;
    expect(code, stdout + stderr).toBe(0);
    return stdout;
  }
  // The first block installs the package, which package.test.ts covers.
  const [, practice, run, read, merge, ...more] = blocksOf(guide, "sh");
  expect(more).toEqual([]);

  await type(practice, w.root);
  writeFileSync(join(project, "brief.md"), blocksOf(guide, "md")[0]);
  expect(notPrinted(guide, await type(run))).toEqual([]);
  expect(await type(read)).toMatch(/\*\*shown\*\*.*Judged, not checked.*\+export const greet/s);
  expect(existsSync(join(project, "stranger.test.js"))).toBe(false);
  expect(await type(merge)).toContain("greets a stranger");
  expect(await type("git rev-list --count HEAD")).toBe("2\n");
});
