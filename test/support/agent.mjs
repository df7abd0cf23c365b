// The agent that most tests drive. It runs the script that the test wrote, and records each turn.

import { execSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { readScript } from "./read-script.mjs";
import { openTools, serveAgent } from "./wire.mjs";

const [control, agent] = process.argv.slice(2);
const { STEADYHAND_ROLE: role, STEADYHAND_GOAL: goal, HOME, PATH } = process.env;
const log = join(control, "turns.jsonl");

async function perform(turn) {
  const earlier = existsSync(log)
    ? readFileSync(log, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : [];
  const n = earlier.filter((one) => one.role === role && one.goal === goal).length + 1;
  const { prompt, images, resumed } = turn;
  const record = {
    agent,
    role,
    goal,
    n,
    prompt,
    images,
    resumed,
    cwd: process.cwd(),
    pid: process.pid,
    env: process.env,
  };
  appendFileSync(log, `${JSON.stringify(record)}\n`);

  const call = async (name, args) => {
    const { isError, content } = await (await turn.tools()).call(name, args);
    appendFileSync(
      join(control, "calls.jsonl"),
      `${JSON.stringify({ role, name, ok: !isError, text: content[0].text })}\n`,
    );
    return { ok: !isError, text: content[0].text };
  };
  await readScript(control)[role]({
    ...turn,
    ...record,
    control,
    call,
    report: (status, summary = "Finished.") => call("report", { status, summary }),
    approve: (acceptedChanges) => call("review", { verdict: "approve", summary: "Good.", acceptedChanges }),
    revise: (text) => call("review", { verdict: "revise", summary: "Not yet.", findings: [{ text }] }),
    propose: (goals, more) => call("propose", { title: "Proposed", goals, ...more }),
    rule: (ruling, reason = "So ruled.") => call("rule", { ruling, reason }),
    write(path, text = "x\n") {
      mkdirSync(dirname(path), { recursive: true });
      writeFileSync(path, text);
    },
    read: (path) => readFileSync(path, "utf8"),
    has: (path) => existsSync(path),
    remove: (path) => rmSync(path, { recursive: true }),
    sh: (command) => execSync(command, { encoding: "utf8", stdio: ["ignore", "pipe", "pipe"] }),
    /** Tells the test that it is here, and waits until the test opens the gate or the turn is cancelled. */
    async gate(name) {
      writeFileSync(join(control, `${name}.reached`), "");
      while (!existsSync(join(control, `${name}.open`)) && !turn.signal.aborted) await sleep(20);
    },
    hang: () => new Promise(() => setInterval(() => {}, 1000)),
  });
}

const textOf = (prompt) => prompt.map(({ text = "" }) => text).join("\n");
let session;
let tools;
let cancel = new AbortController();
/** What was steered into the turn, and null between turns. */
let steers = null;

const client = serveAgent({
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: {
      sessionCapabilities: { resume: {} },
      promptCapabilities: { image: process.env.TAKES_IMAGES === "1" },
    },
    _meta: { steering: { supported: process.env.STEERABLE === "1" } },
  }),
  "session/new"({ mcpServers: [server] }) {
    session = { server, resumed: false };
    return { sessionId: `session-${randomUUID()}` };
  },
  "session/resume"({ mcpServers: [server] }) {
    session = { server, resumed: true };
  },
  "session/cancel": () => cancel.abort(),
  "_session/steering"({ prompt }) {
    steers?.push(textOf(prompt));
    return { outcome: steers ? "injected" : "promptRequired" };
  },
  async "session/prompt"({ sessionId, prompt }) {
    cancel = new AbortController();
    steers = [];
    const update = (update) => client.notify("session/update", { sessionId, update });
    await perform({
      prompt: textOf(prompt),
      images: prompt.filter(({ type }) => type === "image"),
      resumed: session.resumed,
      steers,
      signal: cancel.signal,
      update,
      say: (text) => update({ sessionUpdate: "agent_message_chunk", content: { type: "text", text } }),
      // Like Codex, it passes little of its own environment on.
      tools: (env) => (tools ??= openTools(session.server, { HOME, PATH, ...env })),
    }).finally(() => {
      steers = null;
    });
    return { stopReason: cancel.signal.aborted ? "cancelled" : "end_turn" };
  },
});
client.closed.then(async () => (await tools)?.close());
