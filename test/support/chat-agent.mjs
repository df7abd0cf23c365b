// An agent for chats, told what to do by words in its prompt. Arguments: the control folder, and then "steers" if it
// takes messages mid-turn and resumes a session, or "resumes". It records each prompt in prompts.jsonl.
//
//   gate:NAME  waits at that gate   ask  requests a permission   write:FILE   flood:MB   fail   clock:N
//   ask:long   ask:NAME  a request with that title   crash

import { appendFileSync, existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { serveAgent } from "./wire.mjs";

const [control, steers] = process.argv.slice(2);
const say = (text) =>
  client.notify("session/update", {
    sessionId: "s",
    update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } },
  });
let cancelled = false;
let resumed = false;

async function turn({ prompt }) {
  cancelled = false;
  const whole = prompt[0].text;
  const text = whole.split("\n\n").at(-1);
  const images = prompt.slice(1).map(({ mimeType }) => mimeType);
  const record = { text: whole, images, resumed, cwd: process.cwd(), pid: process.pid, env: process.env };
  appendFileSync(join(control, "prompts.jsonl"), `${JSON.stringify(record)}\n`);
  await say(`Heard: ${text}`);
  for (const [, verb, argument] of text.matchAll(/\b(gate|ask|write|flood|fail|clock|crash)\b:?(\S*)/g)) {
    if (verb === "fail") throw new Error("As asked.");
    if (verb === "crash") process.exit(7);
    if (verb === "write") writeFileSync(argument, "x");
    for (let n = 0; verb === "flood" && n < argument * 16; n++) await say(`${"x".repeat(63)}\n`.repeat(1024));
    for (let n = 0; verb === "clock" && n < argument; n++) await sleep(20).then(() => say(` @${Date.now()} `));
    if (verb === "gate") writeFileSync(join(control, `${argument}.reached`), "");
    while (verb === "gate" && !existsSync(join(control, `${argument}.open`)) && !cancelled) await sleep(20);
    if (verb !== "ask") continue;
    const options = [
      { optionId: "yes", name: "Allow", kind: "allow_once" },
      { optionId: "no", name: "Reject", kind: "reject_once" },
    ];
    const long = "make --with-a-long-option ".repeat(200);
    if (argument === "long") options.unshift({ optionId: "all", name: `Always allow ${long}`, kind: "allow_always" });
    const title = argument === "long" ? long : `Run ${argument || "make"}`;
    const params = { sessionId: "s", toolCall: { toolCallId: "t", title }, options };
    const { outcome } = await client.request("session/request_permission", params);
    await say(` Permission: ${outcome.optionId ?? outcome.outcome}.`);
  }
  if (!cancelled) await say(" The end.");
  return { stopReason: cancelled ? "cancelled" : "end_turn" };
}

const client = serveAgent({
  initialize: () => ({
    protocolVersion: 1,
    agentCapabilities: { promptCapabilities: { image: true }, sessionCapabilities: steers ? { resume: {} } : {} },
    _meta: { steering: { supported: steers === "steers" } },
  }),
  "session/new": () => ({ sessionId: "s" }),
  "session/resume"() {
    resumed = true;
  },
  "session/prompt": turn,
  "session/cancel"() {
    cancelled = true;
  },
  "_session/steering": ({ prompt }) => say(` Steered: ${prompt[0].text}`).then(() => ({ outcome: "injected" })),
});
client.closed.then(() => process.exit());
