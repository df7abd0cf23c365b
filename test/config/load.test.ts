import { expect, test } from "vitest";
import { jsonSchemas } from "../../src/config/json-schema.ts";
import { loadHomeConfig, loadRepoConfig } from "../../src/config/load.ts";
import { folder } from "./folder.ts";

const home = (text: string) => loadHomeConfig(folder({ "config.json": text }));
const repo = (text: string, agents?: string[]) => loadRepoConfig(folder({ "steadyhand.json": text }), agents);
const refusal = (words: string) =>
  expect.objectContaining({ code: "BAD_CONFIG", message: expect.stringContaining(words) });

test("a missing or empty file gives the defaults", () => {
  const defaults = { copy: [], checks: [], guard: [], parallelChecks: false, budget: {}, roles: {}, limits: {} };
  const confine = { mode: "auto", writable: [], visible: [] };
  expect(loadHomeConfig(folder())).toStrictEqual({
    agents: {},
    budget: {},
    roles: {},
    parallel: 2,
    limits: {},
    confine,
  });
  expect(loadRepoConfig(folder())).toStrictEqual(defaults);
  expect(repo("// nothing yet\n")).toStrictEqual(defaults);
});

test("reads comments, a byte order mark and trailing commas, and makes each role a list", () => {
  const config = home(`\ufeff{ // mine\r
    "$schema": "config.schema.json",
    "agents": { "work": { "preset": "claude", "env": { "A": "1" } }, "codex": { "model": "m" }, },
    "roles": { "planner": "gemini", "owner": ["work", "codex"], "reviewer": null },
    "limits": { "rounds": 5 },
  }`);
  expect(config.agents).toStrictEqual({ work: { preset: "claude", env: { A: "1" } }, codex: { model: "m" } });
  expect(config.roles).toStrictEqual({ planner: ["gemini"], owner: ["work", "codex"], reviewer: [] });
  expect(config.limits).toStrictEqual({ rounds: 5 });
});

test.each([
  ['"paralel": 1', '"paralel" is not a known key. Did you mean "parallel"?'],
  ['"limits": { "round": 1 }', '"round" is not a known key. Did you mean "rounds"?'],
  ['"agents": { "a": { "comand": "x" } }', '"comand" is not a known key. Did you mean "command"?'],
  ['"discord": { "chanel": "1", "users": [] }', '"chanel" is not a known key. Did you mean "channel"?'],
  ['"__proto__": {}', '"__proto__" is not a known key.'],
  ['"parallel": 1, "parallel": 2', '"parallel" is set twice.'],
  ['"parallel": 1 "roles": {}', "a comma is missing."],
  ["'parallel': 1", "this is not JSON."],
  ['"limits": { "turns": 0 }', '"limits.turns" has no valid value. Make it a whole number of 1 or more'],
  ['"limits": { "turns": 1.5 }', '"limits.turns" has no valid value. Make it a whole number of 1 or more'],
  ['"roles": { "owner": null }', '"roles.owner" has no valid value.'],
  ['"roles": { "reviewer": [] }', '"roles.reviewer" has no valid value. Make it a list of at least one agent.'],
  ['"roles": { "owner": "claud" }', 'the owner "claud" is not a known agent. Did you mean "claude"?'],
  ['"agents": { "mine": { "model": "m" } }', 'the agent "mine" is not built in.'],
])("refuses %s at its line", (entry, words) => {
  expect(() => home(`{\n\n${entry}\n}`)).toThrow(refusal(`config.json:3: ${words}`));
});

test("says which file a misplaced key belongs in", () => {
  expect(() => repo('{ "agents": {} }')).toThrow(refusal('"agents" belongs in config.json'));
});

test.each(["/etc/passwd", "../.env", "a/../../b", ".", "./", "~/.env", "C:\\a", ".git/config"])(
  "refuses to copy %s",
  (path) => {
    const text = `{ "copy": [".env",\n${JSON.stringify(path)}] }`;
    expect(() => repo(text)).toThrow(refusal('steadyhand.json:2: "copy[1]"'));
  },
);

test("a repository's roles may name built-in agents and those given", () => {
  const text = '{ "roles": { "owner": ["work", "codex"] } }';
  expect(repo(text, ["work"]).roles).toEqual({ owner: ["work", "codex"] });
  expect(repo(text).roles).toEqual({ owner: ["work", "codex"] });
  expect(() => repo(text, [])).toThrow(refusal('"work" is not a known agent'));
});

test("the published schemas describe every key, require none and allow no other", () => {
  for (const schema of Object.values(jsonSchemas())) {
    const { properties } = schema as { properties: Record<string, object> };
    expect(schema).toHaveProperty("additionalProperties", false);
    expect(schema).not.toHaveProperty("required");
    for (const property of Object.values(properties)) expect(property).toHaveProperty("description");
  }
});
