// Stands in for the socket of Hermes's gateway, at the path that is its argument.

import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { behave, read } from "./shared.mjs";

const IDLE = { active_work: [], active_agents: 0 };
const ANSWERS = {
  work: { result: { ...IDLE, active_work: [{ kind: "cron" }] } },
  agents: { result: { ...IDLE, active_agents: 1 } },
  "unknown verb": { ok: false, result: undefined, error: "unknown verb" },
  "other id": { id: "another" },
};

createServer((socket) => {
  socket.on("error", () => {});
  createInterface({ input: socket }).on("line", async (line) => {
    const { protocol, verb, id } = JSON.parse(line);
    if (protocol !== 1 || verb !== "active-work" || read("gateway.mode") === "close") return socket.end();
    const mode = await behave("gateway");
    socket.end(`${JSON.stringify({ ok: true, id, result: IDLE, ...ANSWERS[mode] })}\n`);
  });
}).listen(process.argv[2]);
