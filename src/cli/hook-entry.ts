// A hook runs on every tool call of the user's harness, so with no claim it loads nothing, and it never stands in the way.

import { appendFileSync, mkdirSync, readFileSync, statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { markedPlans } from "../attached/markers.ts";
import { homeFolder } from "../system/home.ts";

const STORE_PATIENCE_MS = 2000;
const LONGEST_LOG = 1 << 20;

export async function enterHook(
  harness: string,
  withClaim: () => Promise<typeof import("./hook-with-claim.ts")>,
): Promise<void> {
  const home = homeFolder();
  const giveUp = (problem: unknown): never => {
    record(home, harness, problem instanceof Error ? problem.message : String(problem));
    process.exit(0);
  };
  try {
    // Read even if it is not needed: a harness may take a closed pipe for a hook that failed.
    const input = readFileSync(0, "utf8");
    const probe = process.env.STEADYHAND_HOOK_PROBE;
    if (probe) return void process.stdout.write((await withClaim()).answerProbe(probe));
    if (process.env.STEADYHAND_SESSION || markedPlans(home).length === 0) return;
    const { runHook } = await withClaim();
    const limit = setTimeout(giveUp, STORE_PATIENCE_MS, "The store did not answer in 2 s.");
    await runHook(harness, input, () => clearTimeout(limit));
  } catch (error) {
    giveUp(error);
  }
}

/** For `doctor`. */
function record(home: string, harness: string, problem: string): void {
  try {
    const path = join(home, "logs", "hooks.jsonl");
    mkdirSync(join(home, "logs"), { recursive: true, mode: 0o700 });
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LONGEST_LOG) truncateSync(path);
    appendFileSync(path, `${JSON.stringify({ at: new Date().toISOString(), harness, problem })}\n`, { mode: 0o600 });
  } catch {} // with nowhere to write, the user's work still goes first
}
