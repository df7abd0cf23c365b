// Transcripts, a page at a time from either end.

import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import { goalOrPlanning } from "../core/plan/find-goals.ts";
import type { StoredChunk } from "../store/transcripts.ts";
import { iso } from "../system/time-formats.ts";
import type { Route } from "./router.ts";
import { TRANSCRIPT } from "./schemas.ts";
import type { Chunk, TranscriptPage } from "./shapes.ts";

const position = z.coerce.number().int().min(0).optional();
const PAGE = z.object({
  after: position.describe("Read forwards from this position."),
  before: position.describe("Read backwards from this position. With neither, the last page."),
  role: z.string().optional(),
});

export function publicChunk({ goal: _, at, ...chunk }: StoredChunk): Chunk {
  return { ...chunk, at: iso(at) };
}

export function addTranscripts(route: Route, { store }: LongRunning): void {
  const page = async (...args: Parameters<typeof store.transcripts.page>): Promise<TranscriptPage> => {
    const { items, more } = await store.transcripts.page(...args);
    return { items: items.map(publicChunk), more };
  };
  route(
    "GET /plans/:id/goals/:goal/transcript",
    {
      summary: "What a goal's agents were told and said. The planner's is that of the goal PLAN.",
      query: PAGE,
      answer: TRANSCRIPT,
    },
    async ({ id, goal, query }) => {
      const { plan } = await store.plans.read(id);
      return page(plan, { ...query, goal: goalOrPlanning(plan, goal).id });
    },
  );
  route(
    "GET /sessions/:id/transcript",
    {
      summary: "The agent's replies in a session, with adjustments and permissions in their places.",
      query: PAGE,
      answer: TRANSCRIPT,
    },
    async ({ id, query }) => {
      await store.sessions.readUndeleted(id);
      return page({ id, edition: 1 }, { ...query, goal: null });
    },
  );
}
