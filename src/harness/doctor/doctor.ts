// Runs every check. One that throws is a finding like any other, and the rest still run.

import type { Context } from "../../app/context.ts";
import { asFailure } from "../../core/errors.ts";
import { checkAgents } from "./agents.ts";
import { checkDiscord, discordIn } from "./discord.ts";
import { type Finding, failure } from "./finding.ts";
import { checkHooks, checkInstalls } from "./installs.ts";
import { checkConfig, checkDisk, checkGit, checkNode, checkStore, checkStrays } from "./machine.ts";
import { checkNotify, hasTargets } from "./notify.ts";

export interface Result {
  check: string;
  status: Finding["status"] | "fixed";
  message: string;
  fix: string | null;
}

const CHECKS: Record<string, (context: Context) => Promise<Finding[]>> = {
  node: checkNode,
  git: checkGit,
  store: checkStore,
  config: checkConfig,
  agents: checkAgents,
  installs: checkInstalls,
  hooks: checkHooks,
  notify: checkNotify,
  discord: checkDiscord,
  strays: checkStrays,
  disk: checkDisk,
};

/** Checks that would only repeat another's failure. */
const NEEDS: Record<string, string[]> = {
  agents: ["store", "config"],
  notify: ["store"],
  discord: ["store"],
  strays: ["store"],
};

export async function examine(context: Context, fix: boolean): Promise<Result[]> {
  const results: Result[] = [];
  for (const [check, run] of Object.entries(CHECKS)) {
    if ((check === "notify" && !hasTargets(context)) || (check === "discord" && !discordIn(context))) continue;
    const broken = results.find((result) => result.status === "failure" && NEEDS[check]?.includes(result.check));
    if (broken) {
      results.push({ check, status: "warning", message: "Not checked.", fix: `Mend the ${broken.check} first.` });
      continue;
    }
    const first = await run(context).catch(asFindings);
    const mendable = fix ? first.filter((finding) => finding.status !== "ok" && finding.mend) : [];
    const troubles: Finding[] = [];
    for (const finding of mendable) {
      if (finding.status !== "ok")
        await Promise.resolve()
          .then(finding.mend)
          .catch((error: unknown) => troubles.push(...asFindings(error)));
    }
    // Something is fixed only if a second look no longer finds it.
    const last = mendable.length > 0 ? await run(context).catch(asFindings) : first;
    const fixed = mendable.filter(
      ({ message }) => troubles.length === 0 && !last.some((finding) => finding.message === message),
    );
    results.push(
      ...fixed.map(({ message }) => ({ check, status: "fixed" as const, message, fix: null })),
      ...[...troubles, ...last].map((finding) => ({
        check,
        status: finding.status,
        message: finding.message,
        fix: "fix" in finding ? finding.fix : null,
      })),
    );
  }
  return results;
}

/** A failure's message ends with its fix. */
function asFindings(error: unknown): Finding[] {
  const { message } = asFailure(error);
  const [, what, fix] = /^(.+?[.)])\s+([A-Z`].+)$/s.exec(message) ?? [];
  return [failure(what ?? message, fix ?? "Mend that, and run doctor again.")];
}
