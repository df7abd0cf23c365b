// The commands that set a plan going: run, accept and resume.

import { budgetChanges } from "../../app/budget.ts";
import { carryInBackground } from "../../app/carry.ts";
import { type Context, currentContext, findPlan, requireUser } from "../../app/context.ts";
import { hostFor } from "../../app/host.ts";
import { type Prepared, preparePlan, storePlan } from "../../app/new-plan.ts";
import { isPlanning } from "../../core/goals.ts";
import type { Plan } from "../../core/plan.ts";
import type { BudgetRequest } from "../../core/settings.ts";
import { type PlanView, viewPlan } from "../../core/status.ts";
import { count } from "../../core/words.ts";
import { commitsAhead } from "../../git/remote.ts";
import type { Store } from "../../store/store.ts";
import { stripControl } from "../../system/text.ts";
import { announce } from "../announce.ts";
import { readBrief } from "../brief-input.ts";
import { describeOutcome } from "../describe.ts";
import { askAboutDraft, describeDraft } from "../draft.ts";
import { Foreground, type ForegroundOptions } from "../foreground.ts";
import { EXIT_INTERRUPTED, EXIT_STOPPED_SHORT } from "../interruptible.ts";
import { print, progressStream } from "../output.ts";
import { withStore } from "../with-store.ts";

interface StartOptions extends ForegroundOptions, BudgetRequest {
  message?: string;
  /** False lifts every limit that the other flags do not set. */
  budget?: boolean;
}

interface Session {
  context: Context;
  store: Store;
  foreground: Foreground;
  options: StartOptions;
}

function askedBudget({ maxTokens, maxCost, maxTime, until, reserve }: StartOptions): BudgetRequest {
  const asked = Object.entries({ maxTokens, maxCost, maxTime, until, reserve });
  return Object.fromEntries(asked.filter(([, value]) => value !== undefined));
}

export async function run(file: string | undefined, options: StartOptions): Promise<void> {
  const context = currentContext();
  const prepared = await preparePlan(context, await readBrief(file, options.message), askedBudget(options));
  if (options.budget === false)
    prepared.settings.budget = { reserve: prepared.settings.budget.reserve, ...askedBudget(options) };
  printOutcome(options, await runPrepared(context, prepared, options));
}

export function runPrepared(context: Context, prepared: Prepared, options: StartOptions): Promise<PlanView> {
  return inSession(context, options, true, async (session) => {
    const draft = prepared.outline.goals.length === 0 && !options.yes;
    const plan = await storePlan(context, session.store, prepared, draft);
    announce(options, plan, hostFor(context, session.store).agents, prepared.dirty);
    if (plan.repo.origin) progressStream(options).write(`${await describeSharing(plan)}\n`);
    return seeThrough(session, plan.id, 1);
  });
}

export function accept(id: string | undefined, options: StartOptions): Promise<void> {
  return carryOn(id, options, acceptDraft);
}

export function resume(id: string | undefined, options: StartOptions): Promise<void> {
  return carryOn(id, options, async ({ context, store }, plan) => {
    const budget = budgetChanges(askedBudget(options), options.budget === false);
    const changed = Object.keys(budget).length > 0;
    requireUser(context, plan.id, changed ? "change a budget" : "resume a plan");
    const resumed = await store.plans.commit(plan.id, { type: "resume", budget });
    if (changed) announce(options, resumed.plan, hostFor(context, store).agents, false);
  });
}

/** The background worker. It leaves a paused plan paused. */
export function drive(id: string): Promise<void> {
  return carryOn(id, {}, async () => {});
}

async function acceptDraft({ context, store, options }: Session, plan: Plan): Promise<void> {
  requireUser(context, plan.id, "accept a draft");
  const budget = budgetChanges(askedBudget(options), options.budget === false, plan.settings.budget);
  const accepted = await store.plans.commit(plan.id, { type: "accept", budget });
  announce(options, accepted.plan, hostFor(context, store).agents, false);
}

async function carryOn(
  id: string | undefined,
  options: StartOptions,
  first: (session: Session, plan: Plan) => Promise<void>,
): Promise<void> {
  const context = currentContext();
  const view = await inSession(context, options, false, async (session) => {
    const { plan, revision } = await findPlan(context, session.store, id);
    hostFor(context, session.store); // a bad config is refused while the plan is still as it was
    await first(session, plan);
    return seeThrough(session, plan.id, revision);
  });
  printOutcome(options, view);
}

function inSession<T>(
  context: Context,
  options: StartOptions,
  create: boolean,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  const foreground = new Foreground(options);
  return withStore(context, { create, keepWaiting: foreground.keepWaiting }, (store) =>
    work({ context, store, foreground, options }),
  );
}

/** Carries the plan as far as it goes, asks about each draft where there is someone to ask, and sets the exit code. */
async function seeThrough(session: Session, id: string, from: number): Promise<PlanView> {
  const { context, store, foreground, options } = session;
  let reading = await store.plans.read(id);
  // This machine's logins and setup say nothing of the workers'. Only a draft that the user must see is made here.
  const queued = options.detach && store.shared !== null && (!isPlanning(reading.plan) || reading.plan.acceptProposal);
  if (!queued) reading = await foreground.carry(context, store, id, from);
  while (reading.plan.phase.kind === "draft" && foreground.interactive && !foreground.interrupted) {
    const choice = await askAboutDraft(context, store, id, progressStream(options));
    reading = await store.plans.read(id);
    if (!choice) break;
    await (choice.type === "accept" ? acceptDraft(session, reading.plan) : store.plans.commit(id, choice));
    reading = await foreground.carry(context, store, id, reading.revision);
  }
  if (options.detach && !foreground.interrupted) reading = await carryInBackground(context, store, id);
  const view = viewPlan(reading.plan, reading.revision, reading.driven);
  const underWay = options.detach && ["running", "waiting", ...(store.shared ? ["stopped"] : [])].includes(view.status);
  if (view.status !== "done" && !underWay)
    process.exitCode = foreground.interrupted ? EXIT_INTERRUPTED : EXIT_STOPPED_SHORT;
  return view;
}

function printOutcome(options: StartOptions, view: PlanView): void {
  print(options, view, (_, colors) => {
    if (view.status === "draft") return `\n${describeDraft(view, colors)}`;
    const left = options.detach && view.status !== "done" && process.exitCode === undefined;
    if (left && view.status === "stopped") return `\n${describeQueued(view)}`;
    const away = left ? `It goes on in the background. \`steadyhand status ${view.id} --watch\` looks in.\n` : "";
    return `\n${away}${describeOutcome(view, colors) || `Plan ${view.id} is ${view.status}.`}`;
  });
}

function describeQueued({ id, planning, goals }: PlanView): string {
  const why = [planning, ...goals].find((goal) => goal?.waiting)?.waiting?.reason ?? "No worker has taken it yet.";
  return `Plan ${id} is queued. ${stripControl(why)}\n\`steadyhand status ${id} --watch\` looks in.`;
}

async function describeSharing({ repo, base }: Plan): Promise<string> {
  const unpushed = await commitsAhead(repo.path, base, "--remotes=origin");
  const extra =
    unpushed > 0 ? ` ${count(unpushed, "commit")} that you had not pushed went there, for the plan to stand on.` : "";
  return `Its commits and its branch are kept at ${repo.origin}.${extra}`;
}
