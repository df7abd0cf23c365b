// An ACP agent for tests of the client. It writes the protocol by hand, so that it can also break it.
//
// $SCRIPT is JSON that says how it starts. The last line of each prompt is a JSON list of steps to take. It adds every
// message that it receives to received.jsonl in its folder.

import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { onLines } from "../support/wire.mjs";

const { hello = {}, state = {}, refuse = {}, ignore = [], crash } = JSON.parse(process.env.SCRIPT);
const sessionId = "session-1";
const awaited = new Map();

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
const update = (update) => send({ method: "session/update", params: { sessionId, update } });
const say = (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } });
const until = (key) => new Promise((resolve) => awaited.set(key, resolve));

const steps = {
  say,
  flood: ({ text, times }) => Array.from({ length: times }, () => say(text)),
  update,
  sleep,
  until,
  exit: (code) => process.exit(code),
  stdout: (text) => process.stdout.write(text),
  stderr: (text) => new Promise((resolve) => process.stderr.write(text, resolve)),
  variable: (name) => say(`${name}=${process.env[name]} `),
  repeat: (noise) => setInterval(() => update(noise), 50),
  // In a session of its own, as the real agents' commands are, and holding our pipes.
  command: (seconds) => spawn("sleep", [seconds], { stdio: "inherit", detached: true }),
  async ask(request) {
    send({ id: "question", ...request });
    const { result, error } = await until("question");
    say(JSON.stringify(result ?? error.code));
  },
};

async function prompt({ prompt: [{ text }] }) {
  for (const step of JSON.parse(text.split("\n").at(-1))) {
    if (step.result || step.error) return step;
    for (const [name, argument] of Object.entries(step)) await steps[name](argument);
  }
  return { result: { stopReason: "end_turn" } };
}

const methods = {
  initialize: () => ({ result: { protocolVersion: 1, ...hello } }),
  "session/new": () => ({ result: { sessionId, ...state } }),
  "session/resume": () => ({ result: state }),
  "session/load"() {
    say("Old history.");
    return { result: state };
  },
  "session/prompt": prompt,
  "_session/steering": () => ({ result: { outcome: "injected" } }),
};

if (crash) {
  await steps.stderr(crash);
  process.exit(7);
}

onLines(process.stdin, async (line) => {
  appendFileSync("received.jsonl", `${line}\n`);
  const message = JSON.parse(line);
  const { id, method, params } = message;
  const error = refuse[method] ?? refuse[params?.modeId];
  if (method && id !== undefined && !ignore.includes(method)) {
    const answer = error ? { error } : (methods[method]?.(params) ?? { result: {} });
    if (answer instanceof Promise) answer.then((late) => send({ id, ...late }));
    else send({ id, ...answer });
  }
  awaited.get(method ?? id)?.(message);
});
