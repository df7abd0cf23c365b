// How long after an agent prints a chunk it reaches each of 20 open event streams.
// Usage: node bench/events.mjs

import { get } from "node:http";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { rig } from "./rig.mjs";
import { describeMachine, percentile } from "./timing.mjs";

const STREAMS = 20;
const CHUNKS = 500;
const TARGET_MS = 150;

const agent = fileURLToPath(new URL("../test/support/chat-agent.mjs", import.meta.url));
const { repo, serve } = rig((root) => ({ agents: { clock: { command: process.execPath, args: [agent, root] } } }));
const { url, headers, stop } = await serve();
const post = async (path, body) =>
  (await fetch(`${url}/api${path}`, { method: "POST", headers, body: JSON.stringify(body) })).json();

const delays = [];
async function listen(response) {
  let seen = 0;
  for await (const line of createInterface({ input: response })) {
    // The agent prints the time, every 20 ms.
    for (const [, printedAt] of line.matchAll(/@(\d{13})/g)) {
      delays.push(Date.now() - printedAt);
      seen++;
    }
    if (seen === CHUNKS) return response.destroy();
  }
  throw new Error(`A stream ended after ${seen} chunks.`);
}

const opening = Array.from(
  { length: STREAMS },
  () => new Promise((resolve) => get(`${url}/api/events`, { headers }, resolve)),
);
const listening = (await Promise.all(opening)).map(listen);
const { id } = await post("/sessions", { agent: "clock", repo });
await post(`/sessions/${id}/turns`, { text: `clock:${CHUNKS}` });
await Promise.all(listening).finally(stop);

const [median, high] = [percentile(delays, 0.5), percentile(delays, 0.95)];
console.log(describeMachine());
console.log(
  `${CHUNKS} chunks to ${STREAMS} streams: median ${median} ms, 95th percentile ${high} ms (target: ${TARGET_MS})`,
);
if (high > TARGET_MS) process.exitCode = 1;
