// Tells a command that fails on the base because it is confined from one that fails anyway.

import { type Denial, describeDenial } from "../../confine/denials.ts";
import { Failure } from "../../core/errors.ts";
import type { Plan } from "../../core/plan/state.ts";
import { passed } from "../../core/proof/evidence.ts";
import type { CheckRun, Evidence } from "../../core/proof/state.ts";
import { isTimeout } from "../../core/proof/timeouts.ts";
import { clip, code } from "../../core/words.ts";
import { existingPart } from "../../system/real-path.ts";
import { inCheckout, prepareCheckout, runInCheckout } from "../checkouts.ts";
import { confinementFor, confinementOf } from "../confinement.ts";
import type { Host } from "../host.ts";
import type { CheckContext } from "./check-tools.ts";

const OUTPUT_SHOWN = 2000;
const NO_PATH_NAMED =
  'Its output names no path. Add what it writes to "confine.writable" in steadyhand\'s config.json, or what it reads to "confine.visible".';

/** Throws CONFINED. Otherwise the agents would be set to work on a failure that no change of theirs can mend. */
export async function refuseIfOnlyConfined(context: CheckContext, plan: Plan, run: CheckRun): Promise<void> {
  if (confinementOf(context).name === "none") return;
  // A check that the planner wrote is an agent's command, and is never given more than an agent has.
  const usersChecks = plan.planning?.usersChecks ?? plan.settings.checks;
  const failed = run.failedSetup
    ? [run.failedSetup]
    : run.evidence.filter(({ command }) => usersChecks.includes(command));
  for (const evidence of failed.filter((one) => !passed(one) && !isTimeout(one) && one.exitCode !== 0)) {
    const output = await context.store.evidence.output(plan.id, evidence.id);
    const denial = denialIn(context, output, evidence === run.failedSetup);
    for (const confine of looserSettings(context.confine, denial)) {
      if (confine.mode === "off")
        context.progress(
          `${code(evidence.command)} fails on the base. It is run once unconfined, to see if that is why.`,
        );
      if (!(await passesOnBase({ ...context, confine }, plan, evidence === run.failedSetup ? null : evidence)))
        continue;
      throw new Failure(
        "CONFINED",
        `${code(evidence.command)} fails on the base only when it is confined, so no agent was started.\n` +
          `${clip(output.replace(/\n\[steadyhand: Confinement .*\n/g, ""), OUTPUT_SHOWN).trimEnd()}\n` +
          `${denial ? describeDenial(denial) : NO_PATH_NAMED} Then run \`steadyhand resume ${plan.id}\`.`,
      );
    }
  }
}

function denialIn(context: CheckContext, output: string, ofSetup: boolean): Denial | null {
  const checkouts = { path: `${context.home}/checkouts`, privateFolder: "", env: context.env };
  return confinementFor(context, checkouts, ofSetup ? "setup" : "check")?.denialIn(output) ?? null;
}

/** First what allows the one thing and still changes nothing of the user's. Then, unless it is required, none at all. */
function looserSettings(confine: Host["confine"], denial: Denial | null): Host["confine"][] {
  const looser: Host["confine"][] = [];
  if (denial?.toAdd && denial.setting === "visible")
    looser.push({ ...confine, visible: [...confine.visible, denial.toAdd] });
  if (denial?.toAdd && denial.setting === "writable")
    looser.push({ ...confine, replaced: [existingPart(denial.toAdd)] });
  return confine.mode === "required" ? looser : [...looser, { ...confine, mode: "off" }];
}

/** With no check, whether setup passes. */
function passesOnBase(context: CheckContext, plan: Plan, check: Evidence | null): Promise<boolean> {
  return inCheckout(context, plan, { purpose: "check", fresh: true }, async (checkout) => {
    if (await prepareCheckout(context, plan, checkout, { head: plan.base })) return false;
    return !check || passed(await runInCheckout(context, plan, checkout, check.command));
  });
}
