// The routes that list plans and what waits for the user, and that tell how a plan stands on this machine.

import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import { type PlanSummary, summarizePlan } from "../app/views/details.ts";
import { withItem } from "../app/views/items.ts";
import { warningsOf } from "../app/views/warnings.ts";
import { summarizeSession } from "../core/views/chat.ts";
import { MergeLookup } from "../delivery/merged-into.ts";
import { PAGING, pageOf } from "./paging.ts";
import type { Route } from "./router.ts";
import { list, MERGED_INTO, PLAN_SUMMARY, SESSION_SUMMARY, UNDELIVERED } from "./schemas.ts";
import type { PlanHere, Unfinished } from "./shapes.ts";

export function addPlanLists(route: Route, { store, host }: LongRunning): void {
  const merges = new MergeLookup();

  async function summarize(id: string): Promise<PlanSummary> {
    const reading = await store.plans.read(id);
    return withItem(store, { ...summarizePlan(reading), mergedInto: await merges.branchWithWork(reading.plan) });
  }

  async function idsMatching(search: string): Promise<string[]> {
    const plans = await store.plans.withoutGoals();
    const wanted = search.toLowerCase();
    return plans.filter(({ id, title }) => `${title} ${id}`.toLowerCase().includes(wanted)).map(({ id }) => id);
  }

  route(
    "GET /plans",
    {
      summary: "The plans of all repositories, newest first.",
      query: PAGING.extend({ search: z.string().optional().describe("Only those with this in their title or id.") }),
      answer: list(PLAN_SUMMARY),
    },
    async ({ query }) => pageOf(await (query.search ? idsMatching(query.search) : store.plans.ids()), query, summarize),
  );
  route(
    "GET /unfinished",
    {
      summary: "Every plan that is not over or has a suggestion open, and every chat that asks for permission.",
      answer: z.object({ plans: z.array(PLAN_SUMMARY), chats: z.array(SESSION_SUMMARY) }),
    },
    async (): Promise<Unfinished> => {
      const plans = (await store.plans.withoutGoals()).filter(({ phase, suggestions }) =>
        phase.kind === "done" ? suggestions.some(({ state }) => state === "open") : phase.kind !== "cancelled",
      );
      const busy = await Promise.all((await store.sessions.ids({ busy: true })).map((id) => store.sessions.read(id)));
      const chats = busy.map(({ session, revision }) => summarizeSession(session, revision));
      return {
        plans: await Promise.all(plans.map(({ id }) => summarize(id))),
        chats: chats.filter(({ permission }) => permission),
      };
    },
  );
  route(
    "GET /plans/:id/here",
    {
      summary: "How a plan stands with this machine's repository and agents. No event tells when that changes.",
      answer: z.object({
        mergedInto: MERGED_INTO,
        follows: z.string().nullable().describe("The branch that `sync` would bring in."),
        warnings: z.array(z.string()),
      }),
    },
    async ({ id }): Promise<PlanHere> => {
      const { plan } = await store.plans.read(id);
      return {
        mergedInto: await merges.branchWithWork(plan),
        follows: plan.startBranch ?? null,
        warnings: await warningsOf(store, plan, host().agents),
      };
    },
  );
  route(
    "GET /undelivered",
    { summary: "The notifications that have not arrived, oldest first.", answer: list(UNDELIVERED) },
    async () => ({ items: await store.outbox.undelivered(), next: null }),
  );
}
