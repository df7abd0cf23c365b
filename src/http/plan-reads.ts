// The routes that look at plans and change nothing.

import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import type { ArtifactLinks } from "../app/views/artifacts.ts";
import { detailGoal, rangeOf } from "../app/views/details.ts";
import { refusedItems, withItem } from "../app/views/items.ts";
import { writeReport } from "../app/views/report.ts";
import { timelineOf } from "../app/views/timeline.ts";
import { renderBrief } from "../brief/render.ts";
import { mirrorWith } from "../checkouts/local-clone.ts";
import { detectSetup } from "../config/toolchains.ts";
import { Failure } from "../core/errors.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import { draftIdOf, draftOutline } from "../core/plan/planning.ts";
import type { Plan } from "../core/plan/state.ts";
import { isPicture } from "../core/proof/artifacts.ts";
import { viewPlan, withUndelivered } from "../core/views/status.ts";
import { withMovedBranches } from "../delivery/moved-branches.ts";
import { typeOf } from "../proof/artifacts/file-type.ts";
import { type LedgerEntry, publicEntry } from "../store/ledger.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { PAGING } from "./paging.ts";
import type { Route } from "./router.ts";
import { DIFF, GOAL, ITEM, LEDGER_ITEM, list, PLAN, SPAN } from "./schemas.ts";
import type { Diff, List } from "./shapes.ts";

const LONGEST_DIFF = 2_000_000;
const OF_GOAL = { goal: z.string().optional().describe("Only this goal's.") };
const NUMBERED = PAGING.extend({
  cursor: z.coerce.number().int().min(0).optional().describe("The `next` of the page before."),
});

export function addPlanReads(route: Route, { store, context }: LongRunning): void {
  const read = (id: string): Promise<PlanReading> => store.plans.read(id);

  route(
    "GET /refused-issues",
    { summary: "Labelled issues of the last week that a queue did not take, newest first.", answer: list(ITEM) },
    async () => ({ items: await refusedItems(store), next: null }),
  );
  route("GET /plans/:id", { summary: "A plan's status.", answer: PLAN }, async ({ id }) => {
    const reading = await read(id);
    const view = withUndelivered(await withItem(store, viewPlan(reading)), await store.outbox.undelivered(id));
    return withMovedBranches(view, reading.plan);
  });
  route(
    "GET /plans/:id/goals/:goal",
    { summary: "A goal with its proof, reviews and rulings.", answer: GOAL },
    async ({ id, goal }) => {
      const reading = await read(id);
      return detailGoal(reading, goalOf(reading.plan, goal));
    },
  );
  route(
    "GET /plans/:id/draft",
    {
      summary: "The plan as a brief to edit, and the setup that will run.",
      answer: z.object({ draftId: z.string(), text: z.string(), setup: z.string() }),
    },
    async ({ id }) => {
      const { plan } = await read(id);
      return {
        draftId: draftIdOf(plan),
        text: renderBrief(draftOutline(plan)),
        setup: plan.settings.setup ?? detectSetup(plan.repo.path, plan.settings.folder) ?? "",
      };
    },
  );
  route(
    "GET /plans/:id/report",
    { summary: "The report, in Markdown.", answer: z.object({ markdown: z.string() }) },
    async ({ id }) => {
      const reading = await read(id);
      const links: ArtifactLinks = (file) => `/api/plans/${encodeURIComponent(id)}/artifacts/${file.id}`;
      const view = await withMovedBranches(await withItem(store, viewPlan(reading)), reading.plan);
      return { markdown: await writeReport({ ...context, store }, reading.plan, view, links) };
    },
  );
  route(
    "GET /plans/:id/timeline",
    {
      summary: "Where time and tokens went, oldest first.",
      query: NUMBERED.extend({ limit: z.coerce.number().int().min(1).max(5000).default(5000) }),
      answer: list(SPAN),
    },
    async ({ id, query: { cursor = 0, limit } }) => {
      const { plan, revision } = await read(id);
      const spans = await timelineOf(store, plan, revision);
      return {
        items: spans.slice(cursor, cursor + limit),
        next: cursor + limit < spans.length ? String(cursor + limit) : null,
      };
    },
  );
  route(
    "GET /plans/:id/ledger",
    {
      summary: "The ledger, newest first. A revision is never split over two pages.",
      query: NUMBERED.extend(OF_GOAL),
      answer: list(LEDGER_ITEM),
    },
    async ({ id, query: { cursor, limit, goal } }) => {
      const { plan, revision } = await read(id);
      return ledgerPage(store, plan, Math.min(cursor ?? revision, revision), limit, goal && goalOf(plan, goal).id);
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

async function ledgerPage(
  { ledger }: Store,
  plan: Plan,
  from: number,
  limit: number,
  goal?: string,
): Promise<List<object>> {
  const first = await ledger.before(plan);
  const found: LedgerEntry[] = [];
  let through = from;
  while (through > first && found.length < limit) {
    const after = Math.max(first, through - (goal ? 10 * limit : limit - found.length));
    const older: LedgerEntry[] = [];
    for await (const entry of ledger.entries(plan.id, after, through))
      if (!goal || entry.goal === goal) older.push(entry);
    found.push(...older.reverse());
    through = after;
  }
  const items = found.filter(({ revision }) => revision >= (found[limit - 1]?.revision ?? 0));
  const rest = items.length < found.length ? (items.at(-1)?.revision ?? 1) - 1 : through;
  return { items: items.map(publicEntry), next: rest > first ? String(rest) : null };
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
