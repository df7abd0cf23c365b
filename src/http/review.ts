// The routes that a person reviews work by: a goal's proof and rounds, diffs, outputs and pictures. They change nothing.

import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import { detailGoal, rangeOf } from "../app/views/details.ts";
import { mirrorWith } from "../checkouts/local-clone.ts";
import { Failure } from "../core/errors.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import type { Plan } from "../core/plan/state.ts";
import { isPicture } from "../core/proof/artifacts.ts";
import { typeOf } from "../proof/artifacts/file-type.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Route } from "./router.ts";
import { DIFF, GOAL } from "./schemas.ts";
import type { Diff } from "./shapes.ts";

const LONGEST_DIFF = 2_000_000;
const OF_GOAL = { goal: z.string().optional().describe("Only this goal's.") };

export function addReview(route: Route, { store, context }: LongRunning): void {
  const read = (id: string): Promise<PlanReading> => store.plans.read(id);

  route(
    "GET /plans/:id/goals/:goal",
    { summary: "A goal with its proof, reviews and rulings.", answer: GOAL },
    async ({ id, goal }) => {
      const reading = await read(id);
      return detailGoal(reading, goalOf(reading.plan, goal));
    },
  );
  route(
    "GET /plans/:id/diff",
    { summary: "What the plan, or one goal, has changed.", query: z.object(OF_GOAL), answer: DIFF },
    async ({ id, query }) => {
      const { plan } = await read(id);
      return diffOf(context.home, plan, query.goal || undefined);
    },
  );
  route(
    "GET /plans/:id/evidence/:evidence",
    { summary: "A check's output.", answer: z.object({ output: z.string() }) },
    async ({ id, evidence }) => ({
      output: await store.evidence.output((await read(id)).plan.id, evidence),
    }),
  );
  route(
    "GET /plans/:id/artifacts/:artifact",
    { summary: "A file that a check wrote or an owner attached. Any but a picture is a download.", answer: "*/*" },
    async ({ id, artifact, http }) => {
      const content =
        /^[0-9a-f]{64}$/.test(artifact) && (await store.artifacts.read((await read(id)).plan.id, artifact));
      if (!content)
        throw new Failure("NOT_FOUND", `Plan ${id} has no such artifact. \`clean\` removes those of earlier runs.`);
      // The type comes from the bytes alone, so that nothing is ever shown as a page of this origin.
      const type = typeOf(content);
      return http.body(new Uint8Array(content), 200, {
        "content-type": type === "text/plain" ? `${type}; charset=utf-8` : type,
        "content-disposition": isPicture({ type }) ? "inline" : "attachment",
        "cache-control": "private, max-age=31536000, immutable",
      });
    },
  );
}

async function diffOf(home: string, plan: Plan, goal: string | undefined): Promise<Diff> {
  const range = rangeOf(plan, goal);
  const { from, to } = range;
  const text =
    from === to
      ? ""
      : await (await mirrorWith(home, plan.repo, [from, to])).diff(from, to, { maxBytes: LONGEST_DIFF + 1000 });
  const cut = Buffer.byteLength(text) > LONGEST_DIFF;
  return { ...range, cut, diff: cut ? text.slice(0, text.lastIndexOf("\ndiff --git ") + 1) : text };
}
