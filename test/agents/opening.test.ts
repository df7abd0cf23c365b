import { describe, expect, test } from "vitest";
import { textAt } from "../../src/agents/json.ts";
import { openSession, type SessionOptions } from "../../src/agents/session.ts";
import { act, capable, received, scripted } from "./scripted.ts";
import { open, processesOf, SYSTEM_PROMPT } from "./support.ts";

const REFUSAL = { code: -32603, message: "Internal error" };

function modes(...ids: string[]): object {
  return { modes: { currentModeId: ids[0], availableModes: ids.map((id) => ({ id, name: id })) } };
}

async function expectFailure(options: SessionOptions, reason: string, words: string): Promise<void> {
  const outcome = { kind: "failed", reason, message: expect.stringContaining(words) };
  expect(await openSession(options)).toEqual({ outcome });
  expect(processesOf(options)).toEqual([]);
}

test("the agent gets its checkout, our tools, and the preset's variables under its own", async () => {
  const options = scripted({}, { preset: "claude", env: { B: "configured" } });
  const session = await open({ ...options, env: { A: "ours", B: "ours" } });
  const variables = ["A", "B", "CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION", "VITEST"].map((variable) => ({ variable }));

  expect((await act(session, variables)).all("text")).toBe(
    "A=ours B=configured CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION=false VITEST=undefined ",
  );
  const tools = {
    name: "steadyhand",
    command: "/tools",
    args: ["mcp"],
    env: [{ name: "STEADYHAND_SESSION", value: "S1" }],
  };
  expect(received(options, "session/new")).toEqual([
    {
      cwd: options.cwd,
      mcpServers: [tools],
      _meta: { claudeCode: { emitRawSDKMessages: [{ type: "rate_limit_event" }, { type: "result" }] } },
    },
  ]);
});

describe("a start that fails leaves nothing running", () => {
  test("when there is no such program", () => expectFailure(scripted({}, { command: "/missing" }), "start", "ENOENT"));

  test("when the program exits, and shows the end of its stderr", () =>
    expectFailure(scripted({ crash: `${"x".repeat(50_000)}Bad flag.` }), "start", "xxBad flag."));

  test("when the program never answers", () =>
    expectFailure({ ...scripted({ ignore: ["initialize"] }), startSeconds: 0.3 }, "start", "no session in 0.3 s"));

  test("when the agent is signed out, and names the login command", () => {
    const refuse = { "session/new": { code: -32000, message: "Authentication required" } };
    return expectFailure(scripted({ refuse }, { preset: "codex" }), "signed_out", "`codex login`");
  });

  test("when it is interrupted", async () => {
    const options = scripted({ ignore: ["initialize"] });
    const stop = new AbortController();
    const opening = openSession({ ...options, signal: stop.signal });
    stop.abort();

    expect(await opening).toEqual({ outcome: { kind: "interrupted" } });
    expect(processesOf(options)).toEqual([]);
  });
});

describe("mode and model", () => {
  test("a mode that is refused gives way to the preset's next", async () => {
    const state = modes("auto", "default", "acceptEdits", "bypassPermissions");
    const session = await open(scripted({ state, refuse: { bypassPermissions: REFUSAL } }, { preset: "claude" }));
    expect(session.mode).toBe("acceptEdits");
  });

  test("a mode that the program does not offer is not asked for", async () => {
    const options = scripted({ state: modes("careful") }, { preset: "codex" });
    expect((await open(options)).mode).toBe("careful");
    expect(received(options, "session/set_mode")).toEqual([]);
  });

  test("a configured mode wins over the preset's", async () => {
    const options = scripted({ state: modes("yolo", "plan") }, { preset: "gemini", mode: "plan" });
    expect((await open(options)).mode).toBe("plan");
    expect(received(options, "session/set_mode")).toMatchObject([{ modeId: "plan" }]);
  });

  test("a model is found in a group of options", async () => {
    const option = { id: "llm", category: "model", options: [{ group: "all", options: [{ value: "big" }] }] };
    const options = scripted({ state: { configOptions: [option] } }, { model: "big" });
    await open(options);
    expect(received(options, "session/set_config_option")).toMatchObject([{ configId: "llm", value: "big" }]);
  });

  test("a configured value that is not on offer fails, naming those that are", async () => {
    const state = { ...modes("ask", "go"), models: { availableModels: [{ modelId: "big" }, { modelId: "small" }] } };
    await expectFailure(scripted({ state }, { model: "huge" }), "start", 'no model "huge". It offers big, small.');
    await expectFailure(scripted({ state }, { mode: "run" }), "start", 'no mode "run". It offers ask, go.');
  });
});

describe("resuming", () => {
  test.each([
    { offers: ["resume", "load"], refused: [], by: "session/resume" },
    { offers: ["load"], refused: [], by: "session/load" },
    { offers: ["resume", "load"], refused: ["session/resume"], by: "session/load" },
    { offers: ["resume", "load"], refused: ["session/resume", "session/load"], by: "session/new" },
    { offers: [], refused: [], by: "session/new" },
  ])("uses $by when it offers $offers and refuses $refused", async ({ offers, refused, by }) => {
    const refuse = Object.fromEntries(refused.map((method) => [method, REFUSAL]));
    const options = scripted(
      { hello: capable(...offers), refuse, state: modes("default", "yolo") },
      { preset: "gemini" },
    );
    const session = await open({ ...options, resume: "session-1" });

    expect(session.resumed).toBe(by !== "session/new");
    expect(received(options, by)).toMatchObject([{ mcpServers: [{ name: "steadyhand" }] }]);
    expect(received(options, "session/set_mode")).toMatchObject([{ modeId: "yolo" }]);
    expect((await act(session, [{ say: "New." }])).all("text")).toBe("New.");
  });
});

describe("the system prompt", () => {
  test.each([
    { preset: "claude", offers: "systemPrompt", resume: "session-1", ahead: false },
    { preset: "codex", offers: "systemPrompt", resume: null, ahead: false },
    { preset: "codex", offers: "systemPrompt", resume: "session-1", ahead: true },
    { preset: "gemini", offers: "systemPrompt", resume: null, ahead: true },
    { preset: "claude", offers: "nothing", resume: null, ahead: true },
  ] as const)("of $preset (offers $offers, resumes $resume) leads the first prompt: $ahead", async (row) => {
    const options = scripted({ hello: capable(row.offers, "resume") }, { preset: row.preset });
    const session = await open({ ...options, resume: row.resume });
    await act(session, []);
    await act(session, []);

    const prompts = received(options, "session/prompt").map((params) => textAt(params, "prompt", "0", "text"));
    expect(prompts).toEqual([row.ahead ? `${SYSTEM_PROMPT}\n\n[]` : "[]", "[]"]);
    const [opening] = received(options, row.resume ? "session/resume" : "session/new");
    if (!row.ahead) expect(textAt(opening, "systemPrompt", "content", "0", "text")).toBe(SYSTEM_PROMPT);
  });

  test("is sent again after a prompt that failed", async () => {
    const options = scripted();
    const session = await open(options);
    await act(session, [{ error: REFUSAL }]);
    await act(session, []);
    expect(textAt(received(options, "session/prompt"), "1", "prompt", "0", "text")).toBe(`${SYSTEM_PROMPT}\n\n[]`);
  });
});
