// The least that an owner can be, so that its own start hides none of steadyhand's time. A turn takes a set time and
// writes the time of its start to the goal's file. Given a file's name, it takes one such turn with no protocol, as from
// a shell.

import { writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const [seconds, named] = process.argv.slice(2);

async function turn(file) {
  const startedAt = Date.now();
  await sleep(Number(seconds) * 1000);
  writeFileSync(file, `${startedAt}\n`);
  return { stopReason: "end_turn" };
}

const ANSWERS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": () => ({ sessionId: "only" }),
  "session/prompt": () => turn(process.env.STEADYHAND_GOAL),
};

if (named) await turn(named);
else {
  for await (const line of createInterface({ input: process.stdin })) {
    const { id, method } = JSON.parse(line);
    if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: await ANSWERS[method]() }));
  }
}
