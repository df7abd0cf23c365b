// The commands that set a plan going: run, accept, resume and sync.

import { type PreparedPlan, preparePlan, storePlan } from "../../app/plans/create-plan.ts";
import { goesStraightToWorkers, isUnderWay, runInBackground } from "../../app/plans/run-plan.ts";
import { budgetChanges } from "../../app/plans/set-budget.ts";
import { askedBy, type Context, currentContext, findPlan } from "../../app/process/context.ts";
import { hostFor } from "../../app/process/host.ts";
import { withItem } from "../../app/views/items.ts";
import { isFinished } from "../../core/plan/find-goals.ts";
import type { BudgetRequest } from "../../core/plan/settings.ts";
import type { Plan } from "../../core/plan/state.ts";
import { type PlanView, viewPlan } from "../../core/views/status.ts";
import { count } from "../../core/words.ts";
import type { IssuePlan } from "../../delivery/items/run-issue.ts";
import { commitsAhead } from "../../delivery/remote.ts";
import { syncFinishedPlan, syncPlan } from "../../delivery/sync.ts";
import { requireFolder } from "../../git/repository/locations.ts";
import type { AlongsideNewPlan } from "../../store/plans.ts";
import type { Store } from "../../store/store.ts";
import { stripControl } from "../../system/text.ts";
import { systemInForce } from "../../worker/confinement.ts";
import { announce } from "../announce.ts";
import { readBrief } from "../brief-input.ts";
import { describeOutcome } from "../describe.ts";
import { askAboutDraft, describeDraft } from "../draft.ts";
import { Foreground, type ForegroundOptions } from "../foreground.ts";
import { EXIT_INTERRUPTED, EXIT_STOPPED_SHORT } from "../interruptible.ts";
import { offerChecks } from "../offer-checks.ts";
import { print, progressStream, writeWrapped } from "../output.ts";
import { progressPrinter } from "../progress.ts";
import { withStore } from "../with-store.ts";

interface StartOptions extends ForegroundOptions, BudgetRequest {
  message?: string;
  addChecks?: boolean;
  /** False lifts every limit that the other flags do not set. */
  budget?: boolean;
  alongside?: AlongsideNewPlan;
}

const NAMES_ISSUE = /^(#\d+$|https?:\/\/)/;

/** What one of these commands works with. */
interface Start {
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
  const ofIssue =
    options.message === undefined && file !== undefined && NAMES_ISSUE.test(file)
      ? await readIssue(context, file, options)
      : null;
  if (ofIssue && "plan" in ofIssue) return resume(ofIssue.plan, options);
  const brief = ofIssue?.brief ?? (await readBrief(file, options.message));
  options.alongside = ofIssue?.alongside;
  const prepared = await preparePlan(context, brief, askedBudget(options), options.budget === false);
  const { interactive } = new Foreground(options);
  const offered = await offerChecks(prepared, progressStream(options), { ...options, interactive });
  if (offered) printOutcome(options, await runPrepared(context, offered.prepared, options, offered.told));
  else process.exitCode = EXIT_INTERRUPTED;
}

async function readIssue(context: Context, given: string, options: StartOptions): Promise<IssuePlan> {
  const { planOfIssue } = await import("../../delivery/items/run-issue.ts");
  const say = progressPrinter(options);
  const read = await withStore(context, { create: false }, (store) =>
    planOfIssue(context, hostFor(context, store, say), given),
  );
  for (const text of "plan" in read ? [`That issue has the plan ${read.plan} already, which goes on.`] : read.notices)
    say(text);
  return read;
}

/** `told`: the user has seen which goals have no check, and how the brief was read. */
export function runPrepared(
  context: Context,
  prepared: PreparedPlan,
  options: StartOptions,
  told = false,
): Promise<PlanView> {
  return starting(context, options, true, async (start) => {
    const draft = (prepared.outline.goals.length === 0 || prepared.addChecks === true) && !options.yes;
    const host = hostFor(context, start.store);
    // Where it is required and does not work, no plan is made. Workers on other machines have their own.
    if (!(options.detach && start.store.shared)) systemInForce(host);
    const plan = await storePlan(context, start.store, prepared, draft, options.alongside);
    announce(options, plan, host, { dirty: prepared.dirty, proof: !told });
    if (plan.repo.origin) writeWrapped(progressStream(options), `${await describeSharing(plan)}\n`);
    return seeThrough(start, plan.id, 1);
  });
}

export function accept(id: string | undefined, options: StartOptions): Promise<void> {
  return carryOn(id, options, acceptDraft);
}

export function resume(id: string | undefined, options: StartOptions): Promise<void> {
  return carryOn(id, options, async (start, plan) => {
    await resumePlan(start, plan);
    if (plan.phase.kind === "done") await syncFinishedPlan(hostFor(start.context, start.store), plan);
  });
}

async function resumePlan({ context, store, options }: Start, plan: Plan): Promise<void> {
  const budget = budgetChanges(askedBudget(options), options.budget === false);
  const changed = Object.keys(budget).length > 0;
  const resumed = await store.plans.commit(plan.id, { type: "resume", budget, by: askedBy(context, plan.id) });
  if (changed) announce(options, resumed.plan, hostFor(context, store));
}

export function sync(id: string | undefined, options: StartOptions & { from?: string }): Promise<void> {
  return carryOn(id, options, async (start, plan) => {
    const { branch, isNew } = await syncPlan(hostFor(start.context, start.store), plan, options.from);
    if (!isNew) progressStream(options).write(`${stripControl(`Nothing is new on ${branch}.`)}\n`);
    // To resume a plan that the user attends would hand all of its goals to workers.
    if (!plan.attended || plan.phase.kind === "paused") await resumePlan(start, plan);
  });
}

/** The background worker. It leaves a paused plan paused. */
export function drive(id: string): Promise<void> {
  return carryOn(id, {}, async () => {});
}

/** `draftId` is that of the draft which is on the screen, with its notices. */
async function acceptDraft({ context, store, options }: Start, plan: Plan, draftId?: string): Promise<void> {
  const budget = budgetChanges(askedBudget(options), options.budget === false, plan.settings.budget);
  const accepted = await store.plans.commit(plan.id, {
    type: "accept",
    budget,
    draftId,
    by: askedBy(context, plan.id),
  });
  announce(options, accepted.plan, hostFor(context, store), { proof: draftId === undefined });
}

async function carryOn(
  id: string | undefined,
  options: StartOptions,
  first: (start: Start, plan: Plan) => Promise<void>,
): Promise<void> {
  const context = currentContext();
  const view = await starting(context, options, false, async (start) => {
    const { plan, revision } = await findPlan(context, start.store, id);
    hostFor(context, start.store); // a bad config is refused while the plan is still as it was
    // On a shared store, another machine may have the folder.
    if (!isFinished(plan) && !start.store.shared) requireFolder(context.home, plan.repo);
    await first(start, plan);
    return seeThrough(start, plan.id, revision);
  });
  printOutcome(options, view);
}

function starting<T>(
  context: Context,
  options: StartOptions,
  create: boolean,
  work: (start: Start) => Promise<T>,
): Promise<T> {
  const foreground = new Foreground(options);
  return withStore(context, { create, keepWaiting: foreground.keepWaiting }, (store) =>
    work({ context, store, foreground, options }),
  );
}

/** Drives the plan as far as it goes, asks about each draft where there is someone to ask, and sets the exit code. */
async function seeThrough(start: Start, id: string, from: number): Promise<PlanView> {
  const { context, store, foreground, options } = start;
  let reading = await store.plans.read(id);
  const queued = options.detach && goesStraightToWorkers(store, reading.plan);
  if (!queued) reading = await foreground.drive(context, store, id, from);
  while (reading.plan.phase.kind === "draft" && foreground.interactive && !foreground.interrupted) {
    const choice = await askAboutDraft(context, store, id, progressStream(options));
    reading = await store.plans.read(id);
    if (!choice) break;
    await (choice.type === "accept"
      ? acceptDraft(start, reading.plan, choice.draftId)
      : store.plans.commit(id, { ...choice, by: askedBy(context, id) }));
    if (choice.type === "accept" && choice.detach) options.detach = true; // from here on, as with the flag
    reading = await foreground.drive(context, store, id, reading.revision);
  }
  if (options.detach && !foreground.interrupted) reading = await runInBackground(context, store, id);
  const view = await withItem(store, viewPlan(reading));
  const underWay = options.detach && isUnderWay(store, view.status);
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
