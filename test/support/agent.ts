// The agent that most tests drive. It runs the script that the test wrote, and records each turn.
// It starts from a snapshot of V8's heap (see global-setup.ts), so nothing at the top level may read its surroundings.

import { execSync } from "node:child_process";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startupSnapshot } from "node:v8";
import "@modelcontextprotocol/sdk/client/index.js";
import "@modelcontextprotocol/sdk/client/stdio.js";
import { serveScript } from "../../src/demo/scripted.ts";
import { readScript } from "./read-script.mjs";

async function perform(turn) {
  const [control, agent] = process.argv.slice(-2);
  const { STEADYHAND_ROLE: role, STEADYHAND_GOAL: goal } = process.env;
  const log = join(control, "turns.jsonl");
  const earlier = existsSync(log)
    ? readFileSync(log, "utf8")
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
    : [];
  const n = earlier.filter((one) => one.role === role && one.goal === goal).length + 1;
  const { prompt, resumed } = turn;
  const record = { agent, role, goal, n, prompt, resumed, cwd: process.cwd(), pid: process.pid, env: process.env };
  appendFileSync(log, `${JSON.stringify(record)}\n`);

  const call = async (name, args) => {
    const { isError, content } = await (await turn.tools()).callTool({ name, arguments: args });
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

startupSnapshot.setDeserializeMainFunction(() => serveScript(perform, { steerable: process.env.STEERABLE === "1" }));
