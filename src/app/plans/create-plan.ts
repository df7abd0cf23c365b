// Turns a brief into a stored plan. All bad input is refused here, before anything is written or any agent starts.

import { join } from "node:path";
import { chooseRoles, listAgents } from "../../agents/catalog.ts";
import { parseBrief } from "../../brief/parse.ts";
import { withNeeds } from "../../checkouts/local-clone.ts";
import { configFolder } from "../../config/folders.ts";
import { loadHomeConfig, loadRepoConfig } from "../../config/load.ts";
import type { HomeConfig, RepoConfig } from "../../config/schema.ts";
import { Failure, hasCode } from "../../core/errors.ts";
import { createPlan, type NewPlan, slugOf } from "../../core/plan/create.ts";
import type { Outline } from "../../core/plan/outline.ts";
import { type BudgetRequest, DEFAULT_BUDGET, DEFAULT_LIMITS, type Settings } from "../../core/plan/settings.ts";
import type { Plan, Repository } from "../../core/plan/state.ts";
import { requireUser } from "../../core/plan/user-only.ts";
import { checksOfGoals } from "../../core/proof/full-paths.ts";
import { openMirror } from "../../git/open-mirror.ts";
import { currentBranch, findRepository, inspectRepository, nameBeside } from "../../git/repository/read.ts";
import type { Sql } from "../../store/database.ts";
import type { AlongsideNewPlan, Receipt } from "../../store/plans.ts";
import { requireUnconfined, type Store } from "../../store/store.ts";
import { databaseUrl } from "../../system/shared-store.ts";
import { rememberRepository } from "../../worker/relocate.ts";
import { askedBy, type Context } from "../process/context.ts";
import { requireRightTree, requireRightTreeInConfig } from "./refuse-full-paths.ts";
import { budgetAtStart, budgetFrom } from "./set-budget.ts";

export interface Brief {
  text: string;
  /** What error messages call it. */
  source: string;
  /** Given for a text that is not to be read as a brief, or only in part. */
  outline?: Outline;
  /** Given where the plan starts from another commit than the user's HEAD. Their repository has it. */
  start?: { commit: string; branch: string };
  fromIssue?: Settings["fromIssue"];
}

export interface PreparedPlan extends Omit<NewPlan, "id" | "branch" | "draft" | "budget"> {
  /** The user's checkout has changes that the plan will not see. */
  dirty: boolean;
}

export async function preparePlan(
  context: Context,
  { text, source, outline: given, start, fromIssue }: Brief,
  asked: BudgetRequest = {},
  lift: boolean = false,
): Promise<PreparedPlan> {
  requireUnconfined(context.home);
  const read = given ?? parseBrief(text, source);
  const repo = await findRepository(context.cwd, context.home);
  const { head, dirty, author } = await inspectRepository(repo.path, configFolder(repo.path, context.cwd));
  const startBranch = start?.branch ?? (await currentBranch(repo.path));
  const settings = settingsFor(context, repo.path);
  const outline =
    !given && text.includes(repo.path) ? parseBrief(text, source, join(repo.path, settings.folder ?? "")) : read;
  await requireRightTreeInConfig(context, { repo, settings });
  const checks = [...outline.checks, ...checksOfGoals(outline.goals)];
  await requireRightTree(context, { repo, settings }, checks, "BAD_BRIEF", source);
  return {
    text,
    outline,
    repo: await withNeeds(requireOrigin(repo), settings),
    base: start?.commit ?? head,
    ...(startBranch && { startBranch }),
    dirty,
    author,
    settings: { ...settings, ...(fromIssue && { fromIssue }), budget: budgetAtStart(asked, lift, settings.budget) },
  };
}

function requireOrigin(repo: Repository): Repository {
  if (repo.origin || !databaseUrl()) return repo;
  throw new Failure(
    "NO_ORIGIN",
    `${repo.path} has no remote named origin, through which commits travel between workers. Add one with ` +
      "`git remote add origin <url>`, or unset STEADYHAND_DATABASE_URL to work on this machine alone.",
  );
}

/** Of the repository's config files the nearest to `cwd` counts, and it wins over the user's. */
export function settingsFor(
  { home, env, cwd }: Context,
  root: string,
  choose: typeof chooseRoles = chooseRoles,
): Settings {
  const mine = loadHomeConfig(home);
  const agents = listAgents(mine.agents, home, env);
  const names = agents.map(({ name }) => name);
  const folder = configFolder(root, cwd);
  const theirs = loadRepoConfig(root, names, folder);
  return { ...combine(mine, theirs, folder), roles: choose(agents, { ...mine.roles, ...theirs.roles }) };
}

/** For where no agent works, so that the repository's config may name agents which this machine lacks. */
export function settingsWithoutRoles({ home, cwd }: Context, root: string): Omit<Settings, "roles"> {
  const folder = configFolder(root, cwd);
  return combine(loadHomeConfig(home), loadRepoConfig(root, undefined, folder), folder);
}

function combine(mine: HomeConfig, theirs: RepoConfig, folder: string): Omit<Settings, "roles"> {
  const { setup = null, copy, checks, guard, results, signOff, parallelChecks } = theirs;
  return {
    ...(folder && { folder }),
    setup,
    copy,
    checks,
    guard,
    ...(results && { results }),
    ...(signOff && { signOff }),
    parallelChecks,
    limits: { ...DEFAULT_LIMITS, ...mine.limits, ...theirs.limits },
    budget: { ...mine.budget, ...theirs.budget },
  };
}

export async function storePlan(
  context: Context,
  store: Store,
  prepared: PreparedPlan,
  draft: boolean,
  alongside?: AlongsideNewPlan,
): Promise<Plan> {
  const repo = await rememberRepository({ ...context, store }, prepared.repo);
  const made = await adopt(context, { ...prepared, repo }, draft);
  for (;;) {
    const id = await store.plans.freeId(slugOf(made.outline.title));
    const branch = await shareAndName(context, made, id, []);
    try {
      return (await store.plans.create((now) => createPlan({ ...made, id, branch }, now), alongside)).plan;
    } catch (error) {
      if (!hasCode(error, "PLAN_EXISTS")) throw error; // another process took that id a moment ago
    }
  }
}

/** A draft in the old plan's place. It gets a new branch, since the old one's is never moved backwards. */
export async function replacePlan(
  context: Context,
  store: Store,
  old: Plan,
  prepared: PreparedPlan,
  alongside?: (sql: Sql) => Promise<void>,
): Promise<Receipt> {
  const command = { type: "replace", by: askedBy(context, old.id) } as const;
  requireUser(command);
  const repo = await rememberRepository({ ...context, store }, prepared.repo);
  if (old.repo.id !== repo.id) {
    throw new Failure("BAD_USAGE", `Plan ${old.id} belongs to ${old.repo.path}. Replace it from there.`);
  }
  const made = await adopt(context, { ...prepared, repo }, true);
  // The old plan's worker may be creating its branch at this moment.
  const taken = old.red === null ? [] : [old.branch.name];
  const branch = await shareAndName(context, made, old.id, taken);
  return store.plans.commit(old.id, { ...command, plan: { ...made, id: old.id, branch } }, undefined, alongside);
}

/** Lets other machines have the base, and gives a name for the branch. */
async function shareAndName(
  { home }: Context,
  { repo, base }: Pick<NewPlan, "repo" | "base">,
  id: string,
  taken: string[],
): Promise<string> {
  const mirror = openMirror(home, repo, "none");
  await mirror.share(base, `${id}/base/${base}`);
  return nameBeside([...(await mirror.branches()).keys(), ...taken], `steadyhand/${id}`);
}

/** Brings the base into our copy of the repository. A draft's time starts when it is accepted. */
async function adopt(
  { home }: Context,
  { dirty, ...prepared }: PreparedPlan,
  draft: boolean,
): Promise<Omit<NewPlan, "id" | "branch">> {
  await openMirror(home, prepared.repo, "none").adopt(prepared.base, `bases/${prepared.base}`);
  const budget = {
    ...DEFAULT_BUDGET,
    ...budgetFrom(prepared.settings.budget, Date.now()),
    ...(draft && { deadline: null }),
  };
  return { ...prepared, ...(dirty && { startedDirty: true }), draft, budget };
}
