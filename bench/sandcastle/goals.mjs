// Does a plan's work with sandcastle: on a branch of its own, each goal gets a turn of the agent, its check and a commit.
// One sandbox serves all goals, which is the quickest way that leaves the user's checkout alone.
// Usage: node goals.mjs <branch> <JSON list of { id, agent, check }>, where `agent` and `check` are shell commands.

import { createSandbox } from "@ai-hero/sandcastle";
import { noSandbox } from "@ai-hero/sandcastle/sandboxes/no-sandbox";

const [branch, goals] = process.argv.slice(2);

const providerOf = (command) => ({
  name: "bench",
  env: {},
  captureSessions: false,
  buildPrintCommand: () => ({ command }),
  parseStreamLine: () => [],
});

const sandbox = await createSandbox({ branch, sandbox: noSandbox() });
for (const { id, agent, check } of JSON.parse(goals)) {
  await sandbox.run({ agent: providerOf(agent), prompt: `Write ${id}.` });
  const { exitCode, stderr } = await sandbox.exec(`${check} && git add -A && git commit -qm ${id}`);
  if (exitCode !== 0) throw new Error(`${id} failed its check or its commit. ${stderr}`);
}
await sandbox.close();
