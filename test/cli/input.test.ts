import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { ONE_GOAL, world } from "../support/world.ts";

async function expectRefusal(w, code, words) {
  const refused = await w.cli("run", "brief.md", "--json");
  expect(refused.json).toEqual({ error: { code, message: expect.stringMatching(words) } });
  expect(refused.code).toBe(2);
  expect(w.turns()).toEqual([]);
  expect(existsSync(join(w.home, "store.db"))).toBe(false);
}

describe("bad input is refused with exit 2 before anything is stored or started", () => {
  test.each([
    ["an empty brief", " \n", /^brief\.md/],
    ["a binary brief", Buffer.from([0x89, 0x50, 0, 0, 1]), /^brief\.md/],
    ["a brief over 1 MB", "x".repeat(1_100_000), /1 MB/],
    ["over 500 goals", "## Goal: One more\n\n".repeat(501), /500/],
    ["a cycle", "## Goal: A\n\nAfter: G2\n\n## Goal: B\n", /^brief\.md:3/],
    ["an unknown name in After", "## Goal: A\n\nAfter: G7\n", /^brief\.md:3.*G7/],
    ["a check with no command", "## Goal: A\n\n- Works. Check:\n", /^brief\.md:3/],
  ])("%s", (_, brief, words) => expectRefusal(world({ files: { "brief.md": brief } }), "BAD_BRIEF", words));

  test("no brief", () => expectRefusal(world(), "BAD_BRIEF", /^brief\.md: cannot be read/));

  test.each([
    ["no repository", "NO_REPOSITORY", /git init/, (w) => rmSync(join(w.repo, ".git"), { recursive: true })],
    ["no commit", "NO_COMMIT", /commit/, (w) => w.git("checkout", "-q", "--orphan", "empty")],
    ["no agent", "NO_AGENT", /config\.json/, (w) => rmSync(join(w.home, "config.json"))],
    [
      "a bad steadyhand.json",
      "BAD_CONFIG",
      /steadyhand\.json:2.*"checks"/,
      (w) => w.write({ "steadyhand.json": '{\n"cheks": []}' }),
    ],
    [
      "a bad config.json",
      "BAD_CONFIG",
      /config\.json:1/,
      (w) => writeFileSync(join(w.home, "config.json"), '{"limits": {"turns": 0}}'),
    ],
  ])("%s", (_, code, words, spoil) => {
    const w = world({ files: { "brief.md": ONE_GOAL } });
    spoil(w);
    return expectRefusal(w, code, words);
  });
});

test.each([
  ["BAD_USAGE", ["status", "--nope"]],
  ["BAD_USAGE", ["run"]],
  ["BAD_USAGE", ["stauts"]],
  ["NO_PLAN", ["status"]],
  ["NO_PLAN", ["resume", "nope"]],
])("%s: %j", async (code, args) => {
  expect(await world().cli(...args, "--json")).toMatchObject({ code: 2, json: { error: { code } } });
});

test("a brief saved as UTF-16 with CRLF is read from a file", async () => {
  const w = world({ files: { "brief.md": Buffer.from(`\ufeff${ONE_GOAL.replaceAll("\n", "\r\n")}`, "utf16le") } });
  expect((await w.cli("plan", "brief.md", "--json")).json.goals[0].criteria[0].check).toBe("test -f hello.txt");
});

test("init writes what it detects, and never over the user's file", async () => {
  const w = world({ files: { "package.json": { scripts: { test: "node --test" } }, "pnpm-lock.yaml": "" } });
  expect((await w.cli("init", "--json")).json.config.checks).toEqual(["pnpm test"]);
  const written = readFileSync(join(w.repo, "steadyhand.json"), "utf8");
  expect((await w.cli("init")).code).toBe(2);
  expect(readFileSync(join(w.repo, "steadyhand.json"), "utf8")).toBe(written);
});

test("agents shows who would get which role", async () => {
  const { json } = await world().cli("agents", "--json");
  expect(json).toContainEqual(expect.objectContaining({ name: "b", found: "configured", roles: ["reviewer"] }));
  expect(json).toContainEqual(expect.objectContaining({ name: "claude", found: null, roles: [] }));
});

test("every command's help has an example", async () => {
  const w = world();
  const commands = [...(await w.cli("--help")).stdout.matchAll(/^ {2}([a-z]+) /gm)].map(([, name]) => name);
  expect(commands).toContain("verify");
  for (const name of commands.filter((one) => one !== "help" && one !== "steadyhand")) {
    expect((await w.cli(name, "--help")).stdout).toMatch(new RegExp(`Examples?:\n {2}steadyhand ${name}`));
  }
});
