// A login that is signed out: one turn, one question, and each way back.

import { join } from "node:path";
import { expect, test } from "vitest";
import { until } from "../support/world.ts";
import { goalsAtOnce, limitsWorld } from "./support.ts";

const owner = (t) => (t.n === 1 ? t.signOut() : t.write("hello.txt"));

test("ten goals cost one turn and make one question, which names the login's own command", async () => {
  const w = limitsWorld({ config: { parallel: 3 }, owner: (t) => t.signOut() });
  const { code, json } = await w.run(goalsAtOnce(10));

  expect([code, json.status]).toEqual([3, "needs_you"]);
  expect(json.goals.map(({ status }) => status)).toEqual(Array(10).fill("waiting"));
  expect(json.questions).toHaveLength(1);
  expect(json.questions[0].text).toContain(`\`CLAUDE_CONFIG_DIR=${w.folder("a")} claude auth login\``);
  expect((await w.cli("resume")).code).toBe(3);
  expect((await w.kinds()).filter((kind) => kind === "question.asked")).toHaveLength(1);

  const detached = await w.run(undefined, "--detach");
  expect(detached.json.error).toMatchObject({
    code: "AGENT_UNAVAILABLE",
    message: expect.stringContaining("signed out"),
  });
  expect(w.turns()).toHaveLength(1);
});

test.each([
  ["cloud_credential_error", "Check or refresh its credentials for Bedrock, Vertex or Foundry"],
  ["verification_required", "Have its organization verified in the Claude Console"],
])("Claude's %s is asked about with its own fix, since signing in mends nothing", async (kind, fix) => {
  const w = limitsWorld({
    env: { KIND: kind },
    owner: () => ({ error: { code: -32603, message: "Refused.", data: { errorKind: process.env.KIND } } }),
  });
  const { json, stderr } = await w.run();

  const text = `a is refused by its provider. ${fix}, then run \`steadyhand agents reset a\`.`;
  expect(json.questions).toMatchObject([{ text }]);
  expect((await w.agent("a")).blocked.reason).toBe(text);
  expect(stderr + JSON.stringify(await w.log())).not.toContain("claude auth login");
});

test("a worker carries on by itself when the login file changes", async () => {
  const w = limitsWorld({ owner });
  w.signIn("a");
  expect((await w.run()).code).toBe(3);
  const worker = w.start(["worker"]);
  await w.shown(worker, "Standing by");
  expect(await w.agent("a")).toMatchObject({ state: "signed_out", blocked: { until: null } });
  w.signIn("a");

  await until(async () => (await w.status()).status === "done");
  expect(w.turns()).toHaveLength(2);
});

test.each([
  ["agents", "reset", "twin"],
  ["agents", "test", "a"],
  ["answer", "Signed in again"],
])("`%s %s` brings it back", async (...command) => {
  const w = limitsWorld({ owner });
  expect((await w.run()).code).toBe(3);
  expect((await w.cli(...command)).code).toBe(0);
  const { json } = await w.cli("resume", "--json");

  expect([json.status, json.questions, json.goals[0].counters.turns]).toEqual(["done", [], 1]);
});

test("a login's folder may start with ~, and is then the same login from any folder", async () => {
  const w = limitsWorld({ owner });
  const tilde = { preset: "claude", command: "missing", env: { CLAUDE_CONFIG_DIR: "~/work" } };
  w.configure({ agents: { tilde, whole: { ...tilde, env: { CLAUDE_CONFIG_DIR: join(w.env.HOME, "work") } } } });
  const { login } = await w.agent("tilde");

  expect(login).toBe((await w.agent("whole")).login);
  expect(login).not.toBe((await w.agent("a")).login);
});
