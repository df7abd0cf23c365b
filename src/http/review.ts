// The routes that a person reviews work by: a goal's proof and rounds, diffs, outputs and pictures. They change nothing.

import type { Context as HttpContext } from "hono";
import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import { readChanges, readDiff, readPicture } from "../app/views/changes.ts";
import { type CommitRange, detailGoal, rangeOf } from "../app/views/details.ts";
import { viewRounds } from "../app/views/rounds.ts";
import { Failure } from "../core/errors.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import type { Plan } from "../core/plan/state.ts";
import { isPicture } from "../core/proof/artifacts.ts";
import { MOST_TESTS_NAMED, testsWith } from "../core/proof/test-results.ts";
import { FULL_ID } from "../git/git.ts";
import { typeOf } from "../proof/artifacts/file-type.ts";
import { CHANGES, DIFF, OUTPUT, ROUND } from "./review-schemas.ts";
import type { Route } from "./router.ts";
import { GOAL, list } from "./schemas.ts";
import type { CheckOutput } from "./shapes.ts";

const COMMIT = z.string().regex(FULL_ID, "Must be a commit's whole id").optional();
const PATH = z
  .string()
  .refine((path) => !/^$|^\/|\0|(^|\/)\.\.(\/|$)/.test(path), "Must be a path from the repository's root")
  .optional();
const RANGE = z.object({
  goal: z.string().optional().describe("Only this goal's."),
  from: COMMIT.describe("Another commit to start from, such as a round's."),
  to: COMMIT.describe("Another commit to end at."),
});

function rangeAsked(plan: Plan, { goal, from, to }: z.infer<typeof RANGE>): CommitRange {
  const range = rangeOf(plan, goal || undefined);
  return { ...range, from: from ?? range.from, to: to ?? range.to };
}

export function addReview(route: Route, { store, context: { home } }: LongRunning): void {
  const planOf = async (id: string): Promise<Plan> => (await store.plans.read(id)).plan;

  route(
    "GET /plans/:id/goals/:goal",
    { summary: "A goal with its proof, reviews and rulings.", answer: GOAL },
    async ({ id, goal }) => {
      const reading = await store.plans.read(id);
      return detailGoal(reading, goalOf(reading.plan, goal));
    },
  );
  route(
    "GET /plans/:id/goals/:goal/rounds",
    {
      summary: "Each piece of work that was handed in for a goal and what came of it, oldest first.",
      answer: list(ROUND),
    },
    async ({ id, goal }) => {
      const plan = await planOf(id);
      return { items: await viewRounds(home, store, plan, goalOf(plan, goal)), next: null };
    },
  );
  route(
    "GET /plans/:id/diff",
    {
      summary: "What the plan, or one goal, has changed.",
      query: RANGE.extend({
        path: PATH.describe("Only this file, which may then be longer."),
        oldPath: PATH.describe("With `path`, for a file that was renamed."),
      }),
      answer: DIFF,
    },
    async ({ id, query }) => {
      const plan = await planOf(id);
      const paths = [query.path ?? [], query.oldPath ?? []].flat();
      return readDiff(home, plan, rangeAsked(plan, query), paths);
    },
  );
  route(
    "GET /plans/:id/changes",
    {
      summary: "The diff by file, with guarded changes, and findings and hints at their lines.",
      query: RANGE,
      answer: CHANGES,
    },
    async ({ id, query }) => {
      const plan = await planOf(id);
      return readChanges(home, store, plan, rangeAsked(plan, query));
    },
  );
  route(
    "GET /plans/:id/pictures/:content",
    { summary: "A picture in a diff, by a file's `oldId` or `newId`.", answer: "image/*" },
    async ({ id, content, http }) => sendFile(http, await readPicture(home, await planOf(id), content)),
  );
  route(
    "GET /plans/:id/evidence/:evidence",
    { summary: "A check's output, and the tests that failed in it.", answer: OUTPUT },
    async ({ id, evidence }): Promise<CheckOutput> => {
      const plan = await planOf(id);
      const report = await store.evidence.report(plan.id, evidence);
      const failed = testsWith("failed", report).slice(0, MOST_TESTS_NAMED);
      return { output: await store.evidence.output(plan.id, evidence), tests: report?.counts ?? null, failed };
    },
  );
  route(
    "GET /plans/:id/artifacts/:artifact",
    { summary: "A file that a check wrote or an owner attached. Any but a picture is a download.", answer: "*/*" },
    async ({ id, artifact, http }) => {
      const content = /^[0-9a-f]{64}$/.test(artifact) && (await store.artifacts.read((await planOf(id)).id, artifact));
      if (content) return sendFile(http, content);
      throw new Failure("NOT_FOUND", `Plan ${id} has no such artifact. \`clean\` removes those of earlier runs.`);
    },
  );
}

/** The type comes from the bytes alone, so that nothing is ever shown as a page of this origin. */
function sendFile(http: HttpContext, content: Buffer): Response {
  const type = typeOf(content);
  return http.body(new Uint8Array(content), 200, {
    "content-type": type === "text/plain" ? `${type}; charset=utf-8` : type,
    "content-disposition": isPicture({ type }) ? "inline" : "attachment",
    "cache-control": "private, max-age=31536000, immutable",
  });
}
