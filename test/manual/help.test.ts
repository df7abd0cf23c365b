// The help's order, and names that mean the same in every command.

import { join } from "node:path";
import { expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";

test("the help begins with the five everyday commands", async () => {
  const { stdout } = await world().cli("--help");
  const [, first] = stdout.split(/\n\n(?=\S.*:\n {2}[a-z])/);
  expect(first.match(/(?<=^ {2})[a-z]+/gm)).toEqual(["run", "status", "answer", "report", "merge"]);
});

test("--plan and --goal stand for the arguments of those names, and two different ones are refused", async () => {
  const w = world();
  for (const input of [ONE_GOAL, ONE_GOAL.replace("Greet", "Newer")]) await w.start(["plan", "-"], { input }).result;

  expect((await w.status("--plan", "greet")).id).toBe("greet");
  expect((await w.cli("export", "--plan", "greet", join(w.root, "saved"))).stdout).toContain("of greet");
  expect((await w.cli("open", "greet", "--goal", "G7", "--path")).stderr).toContain("[NO_GOAL]");
  expect((await w.cli("release", "--goal", "G7")).stderr).toContain("[NO_GOAL]");

  const both = await w.cli("cancel", "newer", "--plan", "greet", "--json");
  expect([both.code, both.json.error.code]).toEqual([2, "BAD_USAGE"]);
  expect((await w.cli("cancel", "--plan", "greet", "--json")).json).toMatchObject({ id: "greet", status: "cancelled" });
  expect(await w.status()).toMatchObject({ id: "newer", status: "draft" });
});

test.each([
  ["answer Three times", /too many arguments.* Example: steadyhand answer ["']/],
  ["install", /missing required argument.* Example: steadyhand install claude/],
  ["agents tset", /Its commands are test, reset/],
  ["stop", /Did you mean pause or cancel\?/],
  ["start brief.md", /Did you mean run or resume\?/],
  ["staus", /Did you mean status\?/],
  ["run .", /it is a folder/],
  ["demo --agent claud", /no agent has that name\. Use one of .*claude/],
])("`%s` is told what to type", async (line, words) => {
  expect(await world().cli(...line.split(" "))).toMatchObject({ code: 2, stderr: expect.stringMatching(words) });
});
