// Runs every check. One that throws is a finding like any other, and the rest still run.

import { existsSync } from "node:fs";
import type { Context } from "../../app/process/context.ts";
import { loadHomeConfig } from "../../config/load.ts";
import type { HomeConfig } from "../../config/schema.ts";
import { asFailure } from "../../core/errors.ts";
import { launchAgentFile } from "../../system/launchd.ts";
import { checkAgents } from "./agents.ts";
import { checkConfinement } from "./confinement.ts";
import { checkDiscord } from "./discord.ts";
import { type Finding, failure } from "./finding.ts";
import { checkHooks } from "./hooks.ts";
import { checkInstalls } from "./installs.ts";
import { checkConfig, checkDisk, checkGit, checkNode, checkStore, checkStrays } from "./machine.ts";
import { checkNotify } from "./notify.ts";
import { checkService } from "./service.ts";

export interface Result {
  check: string;
  status: Finding["status"] | "fixed";
  message: string;
  fix: string | null;
}

interface Check {
  run(context: Context): Promise<Finding[]>;
  /** The checks whose failure it would only repeat. */
  needs?: string[];
  /** For what is optional: a user who has not set it up hears nothing of it. */
  isSetUp?(config: HomeConfig, context: Context): boolean;
}

const CHECKS: Record<string, Check> = {
  node: { run: checkNode },
  git: { run: checkGit },
  store: { run: checkStore },
  config: { run: checkConfig },
  confinement: { run: checkConfinement, needs: ["config"] },
  agents: { run: checkAgents, needs: ["store", "config", "confinement"] },
  installs: { run: checkInstalls },
  hooks: { run: checkHooks },
  notify: {
    run: checkNotify,
    needs: ["store"],
    isSetUp: ({ notify }) => Object.keys(notify?.targets ?? {}).length > 0,
  },
  discord: { run: checkDiscord, needs: ["store"], isSetUp: ({ discord }) => discord !== undefined },
  service: { run: checkService, needs: ["store"], isSetUp: (_, { env }) => existsSync(launchAgentFile(env)) },
  strays: { run: checkStrays, needs: ["store"] },
  disk: { run: checkDisk },
};

export async function runDoctorChecks(context: Context, fix: boolean): Promise<Result[]> {
  const results: Result[] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    if (!applies(context, check)) continue;
    const broken = results.find((result) => result.status === "failure" && check.needs?.includes(result.check));
    if (broken)
      results.push({ check: name, status: "warning", message: "Not checked.", fix: `Mend the ${broken.check} first.` });
    else results.push(...(await runCheck(context, check, fix)).map((result) => ({ check: name, ...result })));
  }
  return results;
}

function applies(context: Context, { isSetUp }: Check): boolean {
  try {
    return !isSetUp || isSetUp(loadHomeConfig(context.home), context);
  } catch {
    return false; // the config's own check says why it cannot be read
  }
}

async function runCheck(context: Context, { run }: Check, fix: boolean): Promise<Omit<Result, "check">[]> {
  const first = await run(context).catch(asFindings);
  const mendable = fix ? first.filter(({ mend }) => mend) : [];
  const troubles: Finding[] = [];
  for (const { mend } of mendable) {
    try {
      await mend?.();
    } catch (error) {
      troubles.push(...asFindings(error));
    }
  }
  // Something is fixed only if a second look no longer finds it.
  const last = mendable.length > 0 ? await run(context).catch(asFindings) : first;
  const fixed = mendable.filter(
    ({ message }) => troubles.length === 0 && !last.some((finding) => finding.message === message),
  );
  return [
    ...fixed.map(({ message }) => ({ status: "fixed" as const, message, fix: null })),
    ...[...troubles, ...last].map(({ status, message, fix = null }) => ({ status, message, fix })),
  ];
}

/** A failure's message ends with its fix. */
function asFindings(error: unknown): Finding[] {
  const { message } = asFailure(error);
  const [, what, fix] = /^(.+?[.)])\s+([A-Z`].+)$/s.exec(message) ?? [];
  return [failure(what ?? message, fix ?? "Mend that, and run doctor again.")];
}
