// Takes one piece of work through the built `steadyhand run`, and says how it ended.

import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { CLI } from "../rig.mjs";
import { CHECK_SECONDS } from "./workspace.mjs";

const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const AGENT = here("agent.mjs");
const AGENT_CODE = [here("."), here("../../test/support")];
/** Where an owner would be sent back, the user is asked at once: it would only hand in the same work again. */
const LIMITS = { failedChecks: 1, failures: 1, checkSeconds: CHECK_SECONDS };

/** Throws if the run ends in any other way than done, or with a question about the goal's proof. */
export async function replay(fix, work, workspace, { probes }) {
  const folder = mkdtempSync(join(workspace.root, "run-"));
  const [repo, home, control] = ["repo", "home", "control"].map((name) => join(folder, name));
  const agent = { command: process.execPath, args: [AGENT, control], writable: [control] };
  const config = {
    agents: { owner: agent, reviewer: agent },
    roles: { planner: "owner", owner: "owner", reviewer: "reviewer", arbiter: null },
    confine: { writable: workspace.caches, visible: AGENT_CODE },
    limits: { ...LIMITS, ...(!probes && { probes: 0 }) },
  };
  for (const made of [home, control]) mkdirSync(made);
  workspace.git(folder, "clone", "-q", workspace.base, repo);
  writeFileSync(join(home, "config.json"), JSON.stringify(config));
  writeFileSync(join(repo, "steadyhand.json"), JSON.stringify({ setup: "" }));
  writeFileSync(join(control, "work.json"), JSON.stringify(work));
  writeFileSync(join(control, "turns"), "");

  const { stdout, stderr, exitCode, durationMs } = await execa(process.execPath, [CLI, "run", "-", "--json"], {
    cwd: repo,
    env: { ...workspace.env, STEADYHAND_HOME: home },
    extendEnv: false,
    input: `# Fix\n\n## Goal: Fix the reported fault\n\n- A regression test passes. Check: \`${fix.check}\`\n`,
    reject: false,
  });
  const plan = stdout.startsWith("{") ? JSON.parse(stdout) : {};
  const goal = plan.goals?.[0];
  const evidence = goal?.criteria[0].evidence;
  if (!evidence || !["done", "needs_you"].includes(plan.status)) {
    throw new Error(`steadyhand ended with ${exitCode}, and no result of the check:\n${stdout}\n${stderr}`);
  }
  const turns = readFileSync(join(control, "turns"), "utf8").split("\n");
  rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  return {
    status: plan.status,
    confinement: plan.confinement,
    strength: goal.strength,
    weakly: goal.shown?.weakly ?? false,
    shownBy: goal.shown?.count ?? 0,
    ownerTurns: turns.filter((role) => role === "owner").length,
    reviewerTurns: turns.filter((role) => role === "reviewer").length,
    before: evidence.before,
    tests: evidence.tests,
    question: plan.questions?.[0]?.text ?? null,
    probing: goal.probing,
    seconds: Math.round(durationMs / 100) / 10,
  };
}
