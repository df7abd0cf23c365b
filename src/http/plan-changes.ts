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
import { DELIVERIES, type Plan, type ProjectSettings } from "../core/plan/state.ts";
import { STEER } from "../core/steering/schema.ts";
import type { PlanView } from "../core/views/status.ts";
import { mergePlan } from "../delivery/merge.ts";
import { DURATION, TIME_OF_DAY } from "../system/time-formats.ts";
import { requireRepository } from "../worker/relocate.ts";
import type { Recorder } from "./once.ts";
import { REPO, type Route, WORDS } from "./router.ts";
import { PLAN } from "./schemas.ts";

const TEXT = z.object({ text: WORDS });
const LIMITS = z.object({
  maxTokens: z.int().positive(),
  maxCost: z.number().positive(),
  maxTime: z.string().regex(DURATION),
  until: z.string().regex(TIME_OF_DAY),
  reserve: z.number().min(0).lt(100),
});
const BUDGET = z.object({
  budget: LIMITS.partial().default({}),
  noBudget: z.boolean().optional().describe("Lifts every limit that `budget` does not set."),
});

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
  const start = (type: "accept" | "resume", summary: string): void => {
    const command = ({ budget, noBudget = false }: z.infer<typeof BUDGET>, { settings }: Plan): UserRequest => ({
      type,
      budget: budgetChanges(budget, noBudget, type === "accept" ? settings.budget : {}),
    });
    change(`POST /plans/:id/${type}`, summary, BUDGET, command, outsideBudget);
  };
  start("accept", "Accepts a draft, and drives it.");
  start("resume", "Drives a paused or stopped plan.");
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
  change("PUT /plans/:id/draft", "Puts an edited brief in a draft's place.", TEXT, (body) => {
    const { text, source } = briefOf(body.text);
    return { type: "redraft", text, outline: parseBrief(text, source) };
  });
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
    TEXT.extend({ goal: z.string().nullish(), accept: z.boolean().default(false) }),
    ({ goal = null, text, accept }) => ({ type: "answer", goal, text, accept }),
  );
  route(
    "POST /plans/:id/merge",
    {
      summary: "Merges the plan into the branch that its repository has checked out.",
      body: z.object({
        through: z.string().optional(),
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
