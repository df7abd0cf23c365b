// The routes that make and change plans. Each commits one command, and this process's worker takes what is then owed.

import { existsSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { answerQuestion } from "../app/plans/answer-question.ts";
import { type Brief, preparePlan, replacePlan, storePlan } from "../app/plans/create-plan.ts";
import { driveHere } from "../app/plans/drive-here.ts";
import { reasonFor, withBehaviour } from "../app/plans/prepare-steer.ts";
import { requireRightTreeInChange } from "../app/plans/refuse-full-paths.ts";
import { budgetChanges } from "../app/plans/set-budget.ts";
import { findPlan } from "../app/process/context.ts";
import type { LongRunning } from "../app/process/long-running.ts";
import { decodeBrief } from "../brief/decode.ts";
import { parseBrief } from "../brief/parse.ts";
import { cloneHere } from "../checkouts/local-clone.ts";
import type { UserRequest } from "../core/plan/commands.ts";
import { mergeablePartOf } from "../core/plan/mergeable.ts";
import type { Budget, BudgetRequest } from "../core/plan/settings.ts";
import { DELIVERIES, type Plan, type ProjectSettings } from "../core/plan/state.ts";
import { STEER } from "../core/steering/schema.ts";
import type { PlanView } from "../core/views/status.ts";
import { mergePlan } from "../delivery/merge.ts";
import { syncPlan } from "../delivery/sync.ts";
import { positionOf } from "../delivery/users-checkout.ts";
import { DURATION, TIME_OF_DAY } from "../system/time-formats.ts";
import { requireRepository } from "../worker/relocate.ts";
import type { Recorder } from "./once.ts";
import { REPO, type Route, WORDS } from "./router.ts";
import { PLAN } from "./schemas.ts";
import type { MergePreview } from "./shapes.ts";

const TEXT = z.object({ text: WORDS });
const LIMITS = z.object({
  maxTokens: z.int().positive(),
  maxCost: z.number().positive(),
  maxTime: z.string().regex(DURATION),
  until: z.string().regex(TIME_OF_DAY),
  reserve: z.number().min(0).lt(100),
});
const BUDGET = z.object({
  budget: LIMITS.extend({
    maxTokens: LIMITS.shape.maxTokens.nullable(),
    maxCost: LIMITS.shape.maxCost.nullable(),
    maxTime: LIMITS.shape.maxTime.nullable(),
  })
    .partial()
    .default({})
    .describe("null lifts a limit. One that is left out stays as it is."),
  noBudget: z.boolean().optional().describe("Lifts every limit that `budget` does not set."),
});

const DRAFT_ID = z
  .string()
  .optional()
  .describe("That of the draft which was read. If it has changed: 409 DRAFT_CHANGED.");

function changesOf({ budget, noBudget = false }: z.infer<typeof BUDGET>, configured?: BudgetRequest): Partial<Budget> {
  const { maxTokens, maxCost, maxTime, until } = budget;
  const asked = {
    ...budget,
    maxTokens: maxTokens ?? undefined,
    maxCost: maxCost ?? undefined,
    maxTime: maxTime ?? undefined,
  };
  return {
    ...budgetChanges(asked, noBudget, configured),
    ...(maxTokens === null && { tokens: null }),
    ...(maxCost === null && { cost: null }),
    ...(maxTime === null && !until && { deadline: null }),
  };
}

function outsideBudget({ budget }: z.infer<typeof BUDGET>): Record<string, string> {
  const unset = Object.keys(LIMITS.shape).filter((field) => !(field in budget));
  return Object.fromEntries(unset.map((field) => [field, 'Put it under "budget".']));
}

function otherDeliveries({ delivery }: { delivery: string }): Record<string, string> {
  const others = DELIVERIES.filter((each) => each !== delivery);
  return Object.fromEntries(others.map((each) => [each, `Send "delivery": "${each}".`]));
}

function briefOf(text: string): Brief {
  return { text: decodeBrief(Buffer.from(text), "brief"), source: "brief" };
}

export async function makeDraft(
  runtime: LongRunning,
  repo: string,
  brief: string,
  record: Recorder,
): Promise<PlanView> {
  const context = { ...runtime.context, cwd: repo };
  const plan = await storePlan(
    context,
    runtime.store,
    await preparePlan(context, briefOf(brief)),
    true,
    (sql, _, { id }) => record(sql, id),
  );
  return driveHere(runtime, plan.id);
}

export function addPlanChanges(route: Route, runtime: LongRunning): void {
  const { store } = runtime;
  const again = (id: string): Promise<PlanView> => driveHere(runtime, id);
  const change = <Body extends object>(
    signature: `${"POST" | "PUT"} /plans/:id/${string}`,
    summary: string,
    schema: z.ZodType<Body>,
    command: (body: Body, plan: Plan) => UserRequest,
    misplaced?: (body: Body) => Record<string, string>,
  ): void =>
    route(
      signature as "POST /plans/:id/",
      { summary, body: schema, misplaced, answer: PLAN, again },
      async ({ id, body, key }) => {
        const { plan } = await store.plans.read(id);
        const asked = { ...command(body, plan), by: "user" } as const;
        await requireRightTreeInChange(runtime.context, plan, asked);
        if (["accept", "resume"].includes(asked.type) && !store.shared)
          await requireRepository(runtime.host(), plan, runtime.context.cwd);
        if (asked.type === "answer") await answerQuestion(runtime.host(), id, asked, key);
        else await store.plans.commit(id, asked, key);
        return driveHere(runtime, id);
      },
    );

  route(
    "POST /plans",
    {
      summary: "Makes a draft from a brief. Prose goes to the planner first.",
      body: z.object({ repo: REPO, brief: z.string() }),
      answer: PLAN,
      status: 201,
      again,
    },
    ({ body, record }) => makeDraft(runtime, body.repo, body.brief, record),
  );
  change(
    "POST /plans/:id/accept",
    "Accepts a draft, and drives it.",
    BUDGET.extend({ draftId: DRAFT_ID }),
    (body, { settings }) => ({ type: "accept", budget: changesOf(body, settings.budget), draftId: body.draftId }),
    outsideBudget,
  );
  const withBudget = (type: "resume" | "budget", summary: string): void =>
    change(`POST /plans/:id/${type}`, summary, BUDGET, (body) => ({ type, budget: changesOf(body) }), outsideBudget);
  withBudget("resume", "Drives a paused or stopped plan.");
  withBudget("budget", "Changes the budget of a plan that has started. A paused one stays paused.");
  change(
    "POST /plans/:id/hand-over",
    "Lets workers take a plan that was made in the user's own harness.",
    z.object({}),
    () => ({ type: "handOver" }),
  );
  change("POST /plans/:id/pause", "Stops the agents, and keeps their work.", z.object({}), () => ({ type: "pause" }));
  change("POST /plans/:id/cancel", "Ends a plan for good.", z.object({}), () => ({ type: "cancel" }));
  change("POST /plans/:id/note", "Adds a note to the ledger.", TEXT, ({ text }) => ({ type: "note", text }));
  change("POST /plans/:id/replan", "Asks the planner for changes to a draft.", TEXT, ({ text }) => ({
    type: "replan",
    text,
  }));
  change(
    "PUT /plans/:id/draft",
    "Puts an edited brief in a draft's place.",
    TEXT.extend({ draftId: DRAFT_ID }),
    (body) => {
      const { text, source } = briefOf(body.text);
      return { type: "redraft", text, outline: parseBrief(text, source), draftId: body.draftId };
    },
  );
  change(
    "POST /plans/:id/steer",
    "Changes a plan, running or not.",
    z.object({
      steer: STEER,
      reason: WORDS.optional().describe("Needed, except to take or decline a suggestion."),
    }),
    ({ steer, reason }) => ({
      type: "steer",
      steer: withBehaviour(steer),
      reason: reasonFor(steer, reason, '"reason":'),
    }),
  );
  change(
    "POST /plans/:id/say",
    "Sends a message to a goal.",
    TEXT.extend({ goal: z.string().nullish(), delivery: z.enum(DELIVERIES).default("steer") }),
    ({ goal = null, text, delivery }) => ({ type: "say", goal, text, delivery }),
    otherDeliveries,
  );
  change(
    "POST /plans/:id/answer",
    "Answers an open question.",
    TEXT.extend({
      goal: z.string().nullish(),
      accept: z.boolean().default(false),
      questionId: z
        .string()
        .optional()
        .describe("That of the question which was read. If it is no longer open: 409 NO_QUESTION."),
    }),
    ({ goal = null, text, accept, questionId }) => ({ type: "answer", goal, text, accept, questionId }),
  );
  route(
    "POST /plans/:id/sync",
    {
      summary: "Brings the branch that the plan started from into the plan, and drives it.",
      body: z.object({ from: WORDS.optional().describe("Another branch to bring in, and to follow from now on.") }),
      answer: z.object({ branch: z.string().nullable(), isNew: z.boolean() }),
    },
    async ({ id, body }) => {
      const { plan } = await findPlan(runtime.context, store, id);
      const synced = await syncPlan(runtime.host(), plan, body.from);
      if (synced.isNew && plan.phase.kind === "paused") await store.plans.commit(id, { type: "resume", by: "user" });
      await driveHere(runtime, id);
      return synced;
    },
  );
  route(
    "GET /plans/:id/merge",
    {
      summary: "Which goals a merge would take now, and into which branch.",
      query: z.object({ through: z.string().optional() }),
      answer: z.object({
        into: z.string(),
        through: z.string().nullable(),
        goals: z.array(z.string()),
        outdated: z.array(z.string()).describe("Those of `goals` whose later work would be left out."),
      }),
    },
    async ({ id, query }): Promise<MergePreview> => {
      const { plan } = await store.plans.read(id);
      const { through, goals, outdated } = mergeablePartOf(plan, query.through);
      return { into: (await positionOf(await cloneOf(runtime, plan))).branch, through, goals, outdated };
    },
  );
  route(
    "POST /plans/:id/merge",
    {
      summary: "Merges the plan into the branch that its repository has checked out.",
      body: z.object({
        through: z.string().optional(),
        into: z.string().optional().describe("If another branch is checked out: 409 MERGE_BLOCKED."),
        squash: z.boolean().optional(),
        rebase: z.boolean().optional(),
        message: z.string().optional(),
      }),
      misplaced: () => ({ pr: "Only the command `steadyhand merge --pr` opens a pull request." }),
      answer: z.looseObject({
        outcome: z.string(),
        into: z.string(),
        commit: z.string(),
        checksPassed: z.int(),
        warnings: z.array(z.string()),
        notices: PLAN.shape.notices,
      }),
    },
    async ({ id, body }) => {
      const { plan } = await findPlan(runtime.context, store, id);
      return mergePlan(runtime.host(), plan, { ...body, cwd: await cloneOf(runtime, plan), signal: runtime.stop });
    },
  );
  route(
    "POST /plans/:id/replace",
    {
      summary: "Starts a plan over, as a draft of this brief.",
      body: z.object({ brief: z.string() }),
      answer: PLAN,
      again,
    },
    async ({ id, body, record }) => {
      const { plan } = await store.plans.read(id);
      const context = { ...runtime.context, cwd: await folderOf(runtime, plan) };
      await replacePlan(context, store, plan, await preparePlan(context, briefOf(body.brief)), (sql) =>
        record(sql, id),
      );
      return driveHere(runtime, id);
    },
  );
}

async function cloneOf({ host, context }: LongRunning, project: ProjectSettings): Promise<string> {
  return cloneHere(host().home, await requireRepository(host(), project, context.cwd), host().clones);
}

/** Where on this machine a plan or a chat was started from, so that the same steadyhand.json counts again. */
export async function folderOf(runtime: LongRunning, project: ProjectSettings): Promise<string> {
  const root = await cloneOf(runtime, project);
  return [join(root, project.settings.folder ?? "")].find(existsSync) ?? root;
}
