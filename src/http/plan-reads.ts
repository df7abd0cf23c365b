// The routes that look at plans and change nothing.

import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import type { ArtifactLinks } from "../app/views/artifacts.ts";
import { refusedItems, withItem } from "../app/views/items.ts";
import { writeReport } from "../app/views/report.ts";
import { storedStatus } from "../app/views/stored-status.ts";
import { timelineOf } from "../app/views/timeline.ts";
import { renderBrief } from "../brief/render.ts";
import { detectSetup } from "../config/toolchains.ts";
import { goalOf } from "../core/plan/find-goals.ts";
import { draftIdOf, draftOutline } from "../core/plan/planning.ts";
import type { Plan } from "../core/plan/state.ts";
import { viewPlan } from "../core/views/status.ts";
import { withMovedBranches } from "../delivery/moved-branches.ts";
import { type LedgerEntry, publicEntry } from "../store/ledger.ts";
import type { PlanReading } from "../store/plans.ts";
import type { Store } from "../store/store.ts";
import { PAGING } from "./paging.ts";
import type { Route } from "./router.ts";
import { ITEM, LEDGER_ITEM, list, PLAN, SPAN } from "./schemas.ts";
import type { List } from "./shapes.ts";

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
    return withMovedBranches(await storedStatus(store, reading, { running: false }), reading.plan);
  });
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
