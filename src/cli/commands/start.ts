// The commands that make a plan or set it going: run, plan, accept and resume.

import { createReadStream } from "node:fs";
import { type Context, currentContext, findPlan } from "../../app/context.ts";
import { hostFor } from "../../app/host.ts";
import { type Brief, type Prepared, preparePlan, storePlan } from "../../app/new-plan.ts";
import { decodeBrief, MAX_BRIEF_BYTES } from "../../brief/decode.ts";
import { Failure, messageOf } from "../../core/errors.ts";
import { type PlanView, viewPlan } from "../../core/status.ts";
import type { Store } from "../../store/store.ts";
import { announce } from "../announce.ts";
import { describeOutcome, describePlan } from "../describe.ts";
import { Foreground, type ForegroundOptions } from "../foreground.ts";
import { print } from "../output.ts";
import { withStore } from "../with-store.ts";

interface BriefOptions extends ForegroundOptions {
  message?: string;
}

export async function run(file: string | undefined, options: BriefOptions): Promise<void> {
  const context = currentContext();
  printOutcome(
    options,
    await runPrepared(context, await preparePlan(context, await readBrief(file, options)), options),
  );
}

export function runPrepared(context: Context, prepared: Prepared, options: ForegroundOptions): Promise<PlanView> {
  const foreground = new Foreground(options);
  return withStore(context, { create: true, keepWaiting: foreground.keepWaiting }, async (store) => {
    const plan = await storePlan(context, store, prepared, false);
    announce(options, plan, prepared.dirty);
    return foreground.carry(context, store, plan.id, 1);
  });
}

export async function plan(file: string | undefined, options: BriefOptions): Promise<void> {
  const context = currentContext();
  const prepared = await preparePlan(context, await readBrief(file, options));
  const draft = await withStore(context, { create: true }, (store) => storePlan(context, store, prepared, true));
  announce(options, draft, prepared.dirty);
  print(options, viewPlan(draft, 1, false), describePlan);
}

export function accept(id: string | undefined, options: ForegroundOptions): Promise<void> {
  return carryOn(id, options, "accept");
}

export function resume(id: string | undefined, options: ForegroundOptions): Promise<void> {
  return carryOn(id, options, "resume");
}

/** The background worker. It leaves a paused plan paused. */
export function drive(id: string): Promise<void> {
  return carryOn(id, {}, null);
}

async function carryOn(
  id: string | undefined,
  options: ForegroundOptions,
  first: "accept" | "resume" | null,
): Promise<void> {
  const context = currentContext();
  const foreground = new Foreground(options);
  const work = async (store: Store): Promise<PlanView> => {
    const { plan, revision } = await findPlan(context, store, id);
    hostFor(context, store, () => {}); // a bad config is refused while the plan is still as it was
    if (first) await store.plans.commit(plan.id, { type: first });
    if (first === "accept") announce(options, plan, false);
    return foreground.carry(context, store, plan.id, revision);
  };
  printOutcome(options, await withStore(context, { create: false, keepWaiting: foreground.keepWaiting }, work));
}

function printOutcome(options: ForegroundOptions, view: PlanView): void {
  print(options, view, (_, colors) => `\n${describeOutcome(view, colors) || `Plan ${view.id} is ${view.status}.`}`);
}

async function readBrief(file: string | undefined, { message }: BriefOptions): Promise<Brief> {
  if (message !== undefined && file === undefined)
    return { text: decodeBrief(Buffer.from(message), "-m"), source: "-m" };
  if (message !== undefined || file === undefined) {
    throw new Failure("BAD_USAGE", 'Give one brief: a file, - for stdin, or -m "what you want".');
  }
  const source = file === "-" ? "stdin" : file;
  const chunks: Buffer[] = [];
  try {
    let size = 0;
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      chunks.push(chunk);
      size += chunk.length;
      if (size > MAX_BRIEF_BYTES) break;
    }
  } catch (error) {
    throw new Failure(
      "BAD_BRIEF",
      `${file}: cannot be read (${messageOf(error)}). Name a Markdown file, or use -m "what you want".`,
    );
  }
  return { text: decodeBrief(Buffer.concat(chunks), source), source };
}
