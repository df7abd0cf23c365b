// An owner that changes one word in every line of every file under src/.

import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";

function turn() {
  for (const name of readdirSync("src"))
    writeFileSync(`src/${name}`, readFileSync(`src/${name}`, "utf8").replaceAll("before", "after"));
  return { stopReason: "end_turn" };
}

const ANSWERS = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new": () => ({ sessionId: "only" }),
  "session/prompt": turn,
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method } = JSON.parse(line);
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result: ANSWERS[method]() }));
}
