// The owner, which hands in the same prepared work at each turn, and the reviewer, which approves whatever it can
// without `acceptUnshown`. Each turn appends its role to a file.

import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { openTools, serveAgent } from "../../test/support/wire.mjs";
import { writeFiles } from "./write-files.mjs";

const [folder] = process.argv.slice(2);
const { STEADYHAND_ROLE: role, HOME, PATH } = process.env;

const TURNS = {
  async owner(call) {
    const { files, unshownBecause } = JSON.parse(readFileSync(join(folder, "work.json"), "utf8"));
    writeFiles(process.cwd(), files);
    await call("report", { status: "done", summary: "Fixed, with a test.", unshownBecause });
  },
  async reviewer(call) {
    const approve = (acceptedChanges) => call("review", { verdict: "approve", summary: "Good.", acceptedChanges });
    const { content } = await approve([]);
    const guarded = /not in `acceptedChanges`: (.*?)\. If /.exec(content[0].text)?.[1];
    if (guarded) await approve(guarded.split(", "));
  },
};

let server;
let tools;
const client = serveAgent({
  initialize: () => ({ protocolVersion: 1, agentCapabilities: {} }),
  "session/new"({ mcpServers }) {
    [server] = mcpServers;
    return { sessionId: `session-${process.pid}` };
  },
  async "session/prompt"() {
    appendFileSync(join(folder, "turns"), `${role}\n`);
    tools ??= openTools(server, { HOME, PATH });
    await TURNS[role]((await tools).call);
    return { stopReason: "end_turn" };
  },
});
client.closed.then(async () => (await tools)?.close());
