// An ACP agent that sends Claude's and Codex's signals. It runs the test's script, and records each turn.

import { appendFileSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readScript } from "../support/read-script.mjs";
import { openTools, serveAgent } from "../support/wire.mjs";

const { CONTROL: control, AGENT: agent = "plain", STEADYHAND_GOAL: goal } = process.env;
const role = process.env.STEADYHAND_ROLE ?? "alone";
const log = join(control, "turns.jsonl");
const sessionId = "session-1";
let server;
let resumed = false;
let cancelled = false;

const update = (update) => client.notify("session/update", { sessionId, update });
const refusal = (data) => ({ error: { code: -32603, message: "Refused.", data } });
const epoch = (seconds) => Math.ceil(Date.now() / 1000) + seconds;
const rateLimit = (info) => client.notify("_claude/sdkMessage", { sessionId, message: { rate_limit_info: info } });

async function call(name, input) {
  const tools = await openTools(server, process.env);
  await tools.call(name, input);
  tools.close();
}

/** A script ends its turn with what `limit`, `codexLimit`, `signOut`, `overload` or `tokens` returns, or normally. */
const acts = {
  call,
  approve: () => call("review", { verdict: "approve", summary: "Good." }),
  say: (text) => void update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
  think: () => void update({ sessionUpdate: "agent_thought_chunk", content: { type: "text", text: "Hm." } }),
  write: (path, text = "x\n") => writeFileSync(path, text),
  read: (path) => readFileSync(path, "utf8"),
  request: (used) => void update({ sessionUpdate: "usage_update", used, size: 9000 }),
  cost: (amount) => void update({ sessionUpdate: "usage_update", used: 1, size: 9, cost: { amount, currency: "USD" } }),
  /** Each window is `[share used, seconds until its reset]`. */
  windows(windows) {
    const figure = ([key, [utilization, seconds]]) => [key, { utilization, resetsAt: epoch(seconds) }];
    rateLimit({ status: "allowed", unifiedWindows: Object.fromEntries(Object.entries(windows).map(figure)) });
  },
  limit(seconds) {
    if (seconds) rateLimit({ status: "rejected", rateLimitType: "five_hour", resetsAt: epoch(seconds) });
    return refusal({ errorKind: "rate_limit" });
  },
  codexLimit: () => refusal({ codexErrorInfo: "usageLimitExceeded" }),
  signOut: () => ({ error: { code: -32000, message: "Authentication required" } }),
  overload: () => refusal({ errorKind: "overloaded" }),
  tokens: (totalTokens) => ({ result: { stopReason: "end_turn", usage: { totalTokens } } }),
  async gate(name) {
    writeFileSync(join(control, `${name}.reached`), "");
    while (!existsSync(join(control, `${name}.open`)) && !cancelled) await sleep(20);
  },
};

async function prompt({ prompt: [{ text }] }) {
  const earlier = existsSync(log) ? readFileSync(log, "utf8").trim().split("\n") : [];
  /** Counts this agent's turns, in any role and goal. */
  const n = earlier.filter((line) => line && JSON.parse(line).agent === agent).length + 1;
  const record = { agent, role, goal, n, prompt: text, resumed, at: Date.now() };
  appendFileSync(log, `${JSON.stringify(record)}\n`);
  const answer = await readScript(control)[role]?.({ ...acts, ...record, control });
  if (answer?.error) throw answer.error;
  return answer?.result ?? { stopReason: cancelled ? "cancelled" : "end_turn" };
}

function open({ mcpServers }) {
  [server] = mcpServers;
  return { sessionId };
}

const client = serveAgent({
  initialize: () => ({
    protocolVersion: 1,
    agentInfo: { name: "vendor", version: "1.2.3" },
    agentCapabilities: { sessionCapabilities: { resume: {} } },
  }),
  "session/new": open,
  "session/resume"(params) {
    resumed = true;
    return open(params);
  },
  "session/prompt": prompt,
  "session/cancel"() {
    cancelled = true;
  },
  "account/rateLimits/read"() {
    if (!process.argv.includes("app-server")) throw refusal({}).error;
    appendFileSync(join(control, "usage-reads"), `${agent}\n`);
    return { rateLimits: JSON.parse(readFileSync(join(control, "usage.json"), "utf8")) };
  },
});
