import { describe, expect, onTestFinished, test, vi } from "vitest";
import { act, capable, received, scripted } from "./scripted.ts";
import { open, processesOf } from "./support.ts";

const ENDED = { kind: "ended" };
const HANG = { until: "never" };

const call = (fields: object): object => ({ update: { sessionUpdate: "tool_call", toolCallId: "1", ...fields } });
const progress = (fields: object): object => call({ sessionUpdate: "tool_call_update", ...fields });
const showing = (text: string): object => ({ content: [{ type: "content", content: { type: "text", text } }] });
const costing = (amount: number): object => ({
  update: { sessionUpdate: "usage_update", cost: { amount, currency: "USD" } },
});

test("a turn gives thoughts, text, each tool's real title once, and each piece of output once", async () => {
  const { outcome, events } = await act(await open(scripted()), [
    { update: { sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Hm." } } },
    call({ title: "Terminal", status: "pending", rawInput: {} }),
    progress({ title: "npm test", rawInput: { command: "npm test" }, ...showing("Runs the tests") }),
    progress({ status: "in_progress", ...showing("one\n") }),
    progress({ title: "npm test", status: "completed", ...showing("one\ntwo\n") }),
    { say: "Done." },
  ]);

  expect(outcome).toEqual(ENDED);
  expect(events).toEqual([
    { kind: "thought", text: "Hm." },
    { kind: "tool", text: "npm test", ref: expect.any(String) },
    { kind: "output", text: "one\n", ref: events[1].ref },
    { kind: "output", text: "two\n", ref: events[1].ref },
    { kind: "text", text: "Done." },
  ]);
});

test("garbage on the agent's output breaks nothing and reaches no terminal", async () => {
  const complaints = vi.spyOn(console, "error");
  onTestFinished(() => complaints.mockRestore());
  const garbage = ["Welcome!", "null", "[1]", '{"level":"info"}', '{"jsonrpc":"2.0","id":99,"result":{}}'];
  const { outcome, all } = await act(await open(scripted()), [
    { stdout: `${garbage.join("\n")}\n{"jsonrpc":"2.0","method":"session/update","params":7}\n` },
    { update: { sessionUpdate: "from_the_future" } },
    { stderr: "x".repeat(1_000_000) },
    { say: "Still\u2028here." },
  ]);

  expect([outcome, all("text")]).toEqual([ENDED, "Still\u2028here."]);
  expect(complaints).not.toHaveBeenCalled();
});

describe("usage", () => {
  test("is for one turn, though the agent reports a running cost", async () => {
    const session = await open(scripted());
    const result = { stopReason: "end_turn", usage: { totalTokens: 30 } };
    expect((await act(session, [])).usage).toEqual({ tokens: null, cost: null });
    expect((await act(session, [costing(0.5), { result }])).usage).toEqual({ tokens: 30, cost: 0.5 });
    expect((await act(session, [costing(0.75)])).usage).toEqual({ tokens: null, cost: 0.25 });
  });

  test.each([
    { costSoFar: 2, total: 2.5, cost: 0.5 },
    { costSoFar: 2, total: 0.5, cost: 0.5 },
    { costSoFar: undefined, total: 2.5, cost: null },
  ])("after a resume at $costSoFar, a total of $total is a cost of $cost", async ({ costSoFar, total, cost }) => {
    const session = await open({ ...scripted({ hello: capable("resume") }), resume: "session-1", costSoFar });
    expect((await act(session, [costing(total)])).usage.cost).toBe(cost);
  });
});

test("every request is answered at once, a permission by its kind", async () => {
  const session = await open(scripted());
  const answerTo = async (ask: object): Promise<unknown> => JSON.parse((await act(session, [{ ask }])).all("text"));
  const permission = (...kinds: string[]): object => ({
    method: "session/request_permission",
    params: { options: kinds.map((kind, index) => ({ kind, optionId: `${index}` })) },
  });

  expect(await answerTo(permission("allow_always", "allow_once"))).toMatchObject({ outcome: { optionId: "1" } });
  expect(await answerTo(permission("reject_once", "allow_always"))).toMatchObject({ outcome: { optionId: "1" } });
  expect(await answerTo(permission("reject_once"))).toEqual({ outcome: { outcome: "cancelled" } });
  expect(await answerTo({ method: "_vendor/question", params: {} })).toBe(-32601);
});

describe("outcomes", () => {
  const error = (code: number, data?: object, message = "No."): object => ({ error: { code, message, data } });
  const systemError = {
    sessionUpdate: "session_info_update",
    _meta: { codex: { threadStatus: { type: "systemError" } } },
  };

  test.each([
    { preset: "claude", reason: "limited", step: error(-32603, { errorKind: "rate_limit" }) },
    { preset: "claude", reason: "overloaded", step: error(-32603, { errorKind: "server_error" }) },
    { preset: "codex", reason: "limited", step: error(-32603, { codexErrorInfo: "usageLimitExceeded" }) },
    { preset: "claude", reason: "signed_out", step: error(-32603, { errorKind: "cloud_credential_error" }) },
    { preset: "claude", reason: "signed_out", step: error(-32603, { errorKind: "verification_required" }) },
    { preset: "codex", reason: "overloaded", step: { update: systemError } },
    { preset: "gemini", reason: "overloaded", step: error(-32000, undefined, "getaddrinfo ENOTFOUND") },
    { preset: "gemini", reason: "signed_out", step: error(-32000, undefined, "Gemini API key is missing.") },
    { preset: "gemini", reason: "signed_out", step: error(-32000, undefined, "Set GOOGLE_CLOUD_PROJECT.") },
    { preset: "gemini", reason: "error", step: error(400) },
    { preset: "hermes", reason: "overloaded", step: error(-32603, { reason: "admitted_turn_failed" }) },
    { preset: "gemini", reason: "limited", step: error(429) },
    { preset: "gemini", reason: "signed_out", step: error(401) },
    { preset: undefined, reason: "signed_out", step: error(-32000) },
    { preset: undefined, reason: "stopped", step: { result: { stopReason: "cancelled" } } },
    { preset: undefined, reason: "stopped", step: { result: {} } },
  ] as const)("$preset fails as $reason by its signal, and never by its words", async ({ preset, reason, step }) => {
    const session = await open(scripted({}, { preset }));
    expect((await act(session, [{ say: "All done." }, step])).outcome).toMatchObject({ kind: "failed", reason });
    expect((await act(session, [{ say: "401: usage limit. systemError" }])).outcome).toEqual(ENDED);
  });

  test("Hermes's totals for its session become the tokens of each turn", async () => {
    const session = await open(scripted({}, { preset: "hermes" }));
    const tokens = [];
    for (const totalTokens of [100, 250, null, 300]) {
      const result = { stopReason: "end_turn", usage: { totalTokens } };
      tokens.push((await act(session, [{ result }])).usage.tokens);
    }
    expect(tokens).toEqual([100, 150, null, 50]);
  });

  test("an adapter's death ends the turn, and the command that holds its pipes", async () => {
    const options = scripted();
    const session = await open(options);
    const { outcome, all } = await act(session, [{ command: 600, say: "Last words.", stderr: "Oh.", exit: 3 }]);

    const message = 'The agent "mine" exited with code 3.\nIts last output:\nOh.';
    expect(outcome).toEqual({ kind: "failed", reason: "exited", message });
    expect([all("text"), session.alive, processesOf(options)]).toEqual(["Last words.", false, []]);
    expect((await act(session, [])).outcome).toMatchObject({ reason: "exited" });
  });
});

describe("limits", () => {
  test("keep-alive noise is silence, which closes even an agent that answers nothing", async () => {
    const options = scripted({ hello: capable("close"), ignore: ["session/close"] });
    const session = await open(options);
    const noise = [
      { repeat: { sessionUpdate: "usage_update", used: 1, size: 2 } },
      { repeat: { sessionUpdate: "agent_message_chunk", content: { type: "text", text: "" } } },
    ];
    const finishedCall = [call({ status: "in_progress" }), progress({ status: "completed" })];
    const { outcome } = await act(session, [{ command: 600 }, ...finishedCall, ...noise, HANG], { silenceSeconds: 1 });

    expect(outcome).toMatchObject({ kind: "failed", reason: "silence" });
    expect([session.alive, processesOf(options)]).toEqual([false, []]);
    expect(received(options, "session/close")).toEqual([{ sessionId: "session-1" }]);
  });

  test.each([
    { work: "a running tool call", step: call({ status: "in_progress" }) },
    { work: "thinking", step: { repeat: { sessionUpdate: "agent_thought_chunk", content: { text: "Hm." } } } },
  ])("$work is not silence, but the turn still has a limit", async ({ step }) => {
    const limits = { silenceSeconds: 1, turnSeconds: 2.5 };
    const { outcome } = await act(await open(scripted()), [step, { until: "session/cancel" }], limits);
    expect(outcome).toMatchObject({ kind: "failed", reason: "timeout" });
  });

  test("an abort interrupts the turn, whatever the agent then says, and keeps its usage", async () => {
    const options = scripted();
    const stop = new AbortController();
    const steps = [{ command: 600, say: "Working.", until: "session/cancel" }, costing(1)];
    const { outcome, usage } = await act(await open(options), steps, {
      signal: stop.signal,
      onEvent: () => stop.abort(),
    });

    expect([outcome, usage.cost, processesOf(options)]).toEqual([{ kind: "interrupted" }, 1, []]);
  });

  test("closing the session interrupts its turn", async () => {
    const session = await open(scripted());
    const { outcome } = await act(session, [{ say: "Working." }, HANG], { onEvent: () => void session.close() });
    expect([outcome, await session.close()]).toEqual([{ kind: "interrupted" }, true]);
  });
});

describe("steering", () => {
  test("reaches a running turn, and is not sent to an idle session", async () => {
    const options = scripted({ hello: { _meta: { steering: { supported: true } } } });
    const session = await open(options);
    expect(await session.steer("Too early.")).toBe(false);

    const running = act(session, [{ until: "_session/steering" }]);
    expect(await session.steer("Turn left.")).toBe(true);
    expect((await running).outcome).toEqual(ENDED);
    expect(received(options, "_session/steering")).toMatchObject([
      { prompt: [{ text: "Turn left." }], _meta: { steering: { idleBehavior: "promptRequired" } } },
    ]);
  });

  test("is not tried where the agent does not offer it", async () => {
    const session = await open(scripted());
    const running = act(session, []);
    expect(await session.steer("Turn left.")).toBe(false);
    await running;
  });
});
