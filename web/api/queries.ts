// What the pages read, and the commands that they give a plan.

import {
  keepPreviousData,
  type UseInfiniteQueryResult,
  type UseMutationResult,
  type UseQueryResult,
  useInfiniteQuery,
  useMutation,
  useQuery,
} from "@tanstack/react-query";
import type { ItemView } from "../../src/core/views/item.ts";
import { goalPath, planPath, withQuery } from "../paths.ts";
import { cache, refresh } from "./cache.ts";
import { post, read } from "./http.ts";
import type {
  AgentView,
  GoalDetail,
  LedgerItem,
  List,
  MergePreview,
  PlanHere,
  PlanSummary,
  PlanView,
  SessionSummary,
  TipView,
  UndeliveredView,
  Unfinished,
  WorkerView,
} from "./types.ts";

/** For what changes with no event: the user's branches, and the outbox. It is also read when the tab is looked at again. */
const POLLED = { staleTime: 5000, refetchInterval: 10_000 };

type Listing<T> = UseInfiniteQueryResult<T[]>;

export function useRead<T>(
  queryKey: unknown[],
  route: string,
  options?: Partial<typeof POLLED> & { enabled?: boolean; placeholderData?: typeof keepPreviousData },
): UseQueryResult<T> {
  return useQuery({ ...options, queryKey, queryFn: ({ signal }) => read<T>(route, signal) });
}

function useList<T>(queryKey: unknown[], route: string, options?: Partial<typeof POLLED>): Listing<T> {
  return useInfiniteQuery({
    ...options,
    queryKey,
    queryFn: ({ pageParam: cursor, signal }) => read<List<T>>(withQuery(route, { cursor }), signal),
    initialPageParam: null as List<T>["next"],
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
}

export const usePlans = () => useList<PlanSummary>(["plans"], "/plans", POLLED);
export const useUnfinished = () => useRead<Unfinished>(["plans", "unfinished"], "/unfinished");
export const usePlansNamed = (search: string) =>
  useRead<List<PlanSummary>>(["plans", "named", search], withQuery("/plans", { search, limit: 9 }), {
    enabled: search !== "",
    placeholderData: keepPreviousData,
  });
export const useUndelivered = () => useList<UndeliveredView>(["plans", "undelivered"], "/undelivered", POLLED);
export const useSessions = () => useList<SessionSummary>(["sessions"], "/sessions");
/** A limit ends and a window resets with time alone, which no event tells of. */
export const useAgents = () => useList<AgentView>(["agents"], "/agents", { refetchInterval: 60_000 });
export const useWorkers = () => useList<WorkerView>(["workers"], "/workers", { refetchInterval: 5000 });
export const useRefusedItems = () =>
  useList<ItemView>(["plans", "refused"], "/refused-issues", { refetchInterval: 60_000 });
export const useRepos = () => useList<{ id: string; path: string }>(["plans", "repos"], "/repos");
export const useTips = (repo: string) => useList<TipView>(["tips", repo], withQuery("/tips", { repo }));
export const usePlan = (id: string) => useRead<PlanView>(["plan", id], planPath(id), POLLED);
export const usePlanHere = (id: string) => useRead<PlanHere>(["plan", id, "here"], `${planPath(id)}/here`, POLLED);
/** An empty `through` is the whole plan. */
export const useMergePreview = (id: string, through: string) =>
  useRead<MergePreview>(
    ["plan", id, "merge", through],
    withQuery(`${planPath(id)}/merge`, { through: through || null }),
    {
      ...POLLED,
      staleTime: 0,
      placeholderData: keepPreviousData,
    },
  );
export const useGoal = (id: string, goal: string) =>
  useRead<GoalDetail>(["plan", id, "goal", goal], goalPath(id, goal));
export const useLedger = (id: string, goal: string | null) =>
  useList<LedgerItem>(["plan", id, "ledger", goal], withQuery(`${planPath(id)}/ledger`, { goal }));

export function usePlanPart<T>(id: string, part: "report" | "timeline" | "draft"): UseQueryResult<T> {
  return useRead<T>(["plan", id, part], `${planPath(id)}/${part}`);
}

/** Shows a plan as a command left it, unless a newer revision is on show already. */
export function keepPlan(view: PlanView): PlanView {
  cache.setQueryData<PlanView>(["plan", view.id], (old) => {
    if (!old || old.revision > view.revision) return old ?? view;
    // A command's answer lacks these, which would flicker until the plan is read again.
    const moved = old.notices.filter(({ kind }) => kind === "moved");
    return { item: old.item, undelivered: old.undelivered, ...view, notices: [...moved, ...view.notices] };
  });
  refreshPlan(view.id);
  return view;
}

export function refreshPlan(id: string): void {
  refresh(["plan", id]);
  refresh(["plans"]);
}

type Verb =
  "accept" | "resume" | "budget" | "pause" | "cancel" | "answer" | "steer" | "note" | "say" | "replan" | "draft";

export async function command(id: string, verb: Verb, body?: object): Promise<PlanView> {
  return keepPlan(await post<PlanView>(`${planPath(id)}/${verb}`, body, verb === "draft" ? "PUT" : "POST"));
}

/** Something that the user sets off, with whether it is under way and how it failed. */
export function useAction<Input = void, Output = unknown>(
  act: (input: Input) => Promise<Output>,
): UseMutationResult<Output, Error, Input> {
  return useMutation({ mutationFn: act });
}
