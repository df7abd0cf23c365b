// The routes for a repository's tips.

import * as z from "zod";
import type { LongRunning } from "../app/process/long-running.ts";
import { addTip, listTips, removeTip } from "../app/tips/tips.ts";
import { PAGING, pageOf } from "./paging.ts";
import { REPO, type Route, WORDS } from "./router.ts";
import { list, TIP } from "./schemas.ts";

export function addTips(route: Route, { context, store }: LongRunning): void {
  route(
    "GET /tips",
    {
      summary: "A repository's tips: the user's first, and then the newest.",
      query: PAGING.extend({ repo: REPO }),
      answer: list(TIP),
    },
    async ({ query }) => {
      const tips = new Map((await listTips({ ...context, cwd: query.repo }, store)).map((tip) => [tip.id, tip]));
      return pageOf([...tips.keys()], query, async (id) => tips.get(id));
    },
  );
  route(
    "POST /tips",
    {
      summary: "Adds a tip. The same text twice is one tip.",
      body: z.object({ repo: REPO, text: WORDS }),
      answer: TIP,
      status: 201,
    },
    ({ body }) => addTip({ ...context, cwd: body.repo }, store, body.text),
  );
  route(
    "DELETE /tips/:id",
    { summary: "Removes a tip.", query: z.object({ repo: REPO }), answer: TIP },
    ({ id, query }) => removeTip({ ...context, cwd: query.repo }, store, id),
  );
}
