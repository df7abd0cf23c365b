// pause, cancel, answer and revise: each commits one command, and the plan's worker reacts.

import { answerQuestion } from "../../app/plans/answer-question.ts";
import { runInBackground } from "../../app/plans/run-plan.ts";
import { describeUnsubmitted } from "../../app/plans/submit-changes.ts";
import { hostFor } from "../../app/process/host.ts";
import { Failure } from "../../core/errors.ts";
import { viewPlan } from "../../core/views/status.ts";
import type { PlanReading } from "../../store/plans.ts";
import { watchPlan } from "../../store/watch.ts";
import { stripControl } from "../../system/text.ts";
import { endStraysOfTheDead } from "../../worker/holder.ts";
import { reclaimCheckouts } from "../../worker/scheduling/reclaim.ts";
import { describeOutcome } from "../describe.ts";
import { type Printing, print } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { type ChangeOptions, withPlan } from "../with-store.ts";

const WIND_DOWN_MS = 15_000;

export function pause(id: string | undefined, options: Printing): Promise<void> {
  return stopWork(id, options, "pause");
}

export function cancel(id: string | undefined, options: Printing): Promise<void> {
  return stopWork(id, options, "cancel");
}

function stopWork(id: string | undefined, options: Printing, type: "pause" | "cancel"): Promise<void> {
  return withPlan(id, async ({ context, store, plan, by }) => {
    await store.plans.commit(plan.id, { type, by });
    await endStraysOfTheDead(store);
    const patience = AbortSignal.timeout(WIND_DOWN_MS);
    for await (const reading of watchPlan(store.plans, plan.id)) {
      if (reading.driven && reading.plan.phase.kind !== "active" && !patience.aborted) continue;
      if (type === "cancel") await reclaimCheckouts({ store, home: context.home, progress: progressPrinter(options) });
      const said = type === "pause" ? "Paused" : "Cancelled";
      return printOutcome(
        options,
        reading,
        `${said} ${plan.id}.${reading.driven ? " Its worker is still stopping." : ""}`,
      );
    }
  });
}

interface AnswerOptions extends ChangeOptions {
  goal?: string;
  accept?: boolean;
}

export function answer(text: string, options: AnswerOptions): Promise<void> {
  if (text.trim() === "") throw new Failure("BAD_USAGE", "The answer is empty. Say what the agents should do.");
  return withPlan(options.plan, async ({ context, store, plan, by }) => {
    const [goal, accept] = [options.goal ?? null, options.accept === true];
    const command = { type: "answer", goal, text, accept, by } as const;
    const host = hostFor(context, store);
    await answerQuestion(host, plan.id, command, options.key);
    const reading = await runInBackground(context, store, plan.id);
    for (const text of await describeUnsubmitted(host, plan)) process.stderr.write(`${stripControl(text)}\n`);
    printOutcome(options, reading, "Answered.");
  });
}

export function revise(goal: string, text: string, options: ChangeOptions): Promise<void> {
  if (text.trim() === "") throw new Failure("BAD_USAGE", "The text is empty. Say what should change.");
  return withPlan(options.plan, async ({ context, store, plan, by }) => {
    await store.plans.commit(
      plan.id,
      { type: "steer", steer: { kind: "revise", goal }, reason: text, by },
      options.key,
    );
    printOutcome(
      options,
      await runInBackground(context, store, plan.id),
      `${goal.toUpperCase()} goes back to its owner.`,
    );
  });
}

function printOutcome(options: Printing, reading: PlanReading, headline: string): void {
  print(options, viewPlan(reading), (view, colors) => `${headline}\n${describeOutcome(view, colors)}`);
}
