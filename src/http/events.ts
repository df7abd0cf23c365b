// The event stream. Each client reads the store's feed at its own pace, so a slow one holds no more than one event.

import { streamSSE } from "hono/streaming";
import * as z from "zod";
import { isSessionId } from "../app/chats/open-chat.ts";
import type { LongRunning } from "../app/process/long-running.ts";
import type { FeedChange } from "../store/database.ts";
import type { Store } from "../store/store.ts";
import { Wakeup } from "../store/watch.ts";
import type { Route } from "./router.ts";
import type { ApiEvent } from "./shapes.ts";
import { publicChunk } from "./transcripts.ts";

/** Keeps a tunnel from closing a quiet stream. */
const PING_MS = 15_000;

export function addEvents(route: Route, { store, changes, stop }: LongRunning): void {
  const spec = {
    summary: "Server-sent events for every change, in commit order. Resumes after Last-Event-ID with no gap or repeat.",
    query: z.object({
      after: z.string().optional().describe("An event's id, for a client that cannot set the header."),
    }),
    answer: "text/event-stream",
  };
  route("GET /events", spec, async ({ http, query }) =>
    streamSSE(http, async (stream) => {
      const wakeup = new Wakeup();
      const unlisten = changes.listen(wakeup.wake);
      stream.onAbort(wakeup.wake);
      const send = (id: number, event: ApiEvent): Promise<void> =>
        stream.writeSSE({ id: String(id), data: JSON.stringify(event) });
      const last = http.req.header("last-event-id") ?? query.after ?? "";
      let position = /^\d{1,15}$/.test(last) ? Number(last) : null;
      try {
        await stream.write("retry: 1000\n\n");
        for (let saidAt = performance.now(); !stream.aborted && !stop.aborted; ) {
          const entries = position === null ? null : await store.feed.after(position);
          if (!entries) {
            position = await store.feed.head();
            await send(position, { type: "hello" });
          }
          for (const entry of entries ?? []) {
            if (stream.aborted) return;
            position = entry.position;
            await send(position, await eventFor(store, entry.change));
          }
          if (entries?.length === 0) await wakeup.wait(PING_MS);
          if (performance.now() - saidAt < PING_MS) continue;
          await stream.write(":\n\n");
          saidAt = performance.now();
        }
      } finally {
        unlisten();
      }
    }),
  );
}

async function eventFor({ transcripts }: Store, change: FeedChange): Promise<ApiEvent> {
  if (change.type !== "chunks") return change;
  const { id, goal, after, through } = change;
  const items = (await transcripts.between(id, after, through)).map(publicChunk);
  return { type: "chunks", plan: isSessionId(id) ? null : id, goal, session: items[0]?.session ?? id, items };
}
