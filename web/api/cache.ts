// Keeps what was read. Nothing in it goes stale with time: the server's events say what to read again.

import { type Query, QueryClient, type QueryKey } from "@tanstack/react-query";
import { asApiError, retryDelay } from "./http.ts";

/** The pause between two reads of something that keeps changing. */
const CALM_MS = 100;

export const cache = new QueryClient({
  defaultOptions: {
    // The server is usually on this machine, so the browser's idea of being offline says nothing.
    queries: {
      networkMode: "always",
      staleTime: Number.POSITIVE_INFINITY,
      retry: (_, error) => asApiError(error).transient,
      retryDelay: (earlier) => retryDelay(earlier + 1),
    },
    mutations: { networkMode: "always" },
  },
});

/** Changed while they were being read, so the answer on its way may be too old. */
const overtaken = new WeakSet<Query>();

function readAgain(query: Query): void {
  if (query.state.fetchStatus === "fetching") overtaken.add(query);
  else void cache.invalidateQueries({ queryKey: query.queryKey, exact: true });
}

cache.getQueryCache().subscribe(({ query }) => {
  if (query.state.fetchStatus === "idle" && overtaken.delete(query)) setTimeout(() => readAgain(query), CALM_MS);
});

/** A burst of changes costs each query one more read, and never starves it by cancelling the one under way. */
export function refresh(queryKey: QueryKey): void {
  for (const query of cache.getQueryCache().findAll({ queryKey })) readAgain(query);
}

/** Also cuts short the waits of reads that failed. */
export async function refreshAll(): Promise<void> {
  await cache.cancelQueries({ predicate: ({ state }) => state.fetchFailureCount > 0 });
  refresh([]);
}
