// What the pages read, and the commands that they give a plan.

import {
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
  PlanSummary,
  PlanView,
  SessionSummary,
  TipView,
  WorkerView,
} from "./types.ts";

type Listing<T> = UseInfiniteQueryResult<T[]>;

export function useRead<T>(
  queryKey: unknown[],
  route: string,
  options?: { staleTime: number; refetchInterval: number },
): UseQueryResult<T> {
  return useQuery({ ...options, queryKey, queryFn: ({ signal }) => read<T>(route, signal) });
}

function useList<T>(queryKey: unknown[], route: string, refetchInterval?: number): Listing<T> {
  return useInfiniteQuery({
    queryKey,
    refetchInterval,
    queryFn: ({ pageParam: cursor, signal }) => read<List<T>>(withQuery(route, { cursor }), signal),
    initialPageParam: null as List<T>["next"],
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
  });
}

export const usePlans = () => useList<PlanSummary>(["plans"], "/plans");
export const useSessions = () => useList<SessionSummary>(["sessions"], "/sessions");
/** A limit ends and a window resets with time alone, which no event tells of. */
export const useAgents = () => useList<AgentView>(["agents"], "/agents", 60_000);
export const useWorkers = () => useList<WorkerView>(["workers"], "/workers", 5000);
export const useRefusedItems = () => useList<ItemView>(["plans", "refused"], "/refused-issues", 60_000);
export const useRepos = () => useList<{ id: string; path: string }>(["plans", "repos"], "/repos");
export const useTips = (repo: string) => useList<TipView>(["tips", repo], withQuery("/tips", { repo }));
export const usePlan = (id: string) => useRead<PlanView>(["plan", id], planPath(id));
export const useGoal = (id: string, goal: string) =>
  useRead<GoalDetail>(["plan", id, "goal", goal], goalPath(id, goal));
export const useLedger = (id: string, goal: string | null) =>
  useList<LedgerItem>(["plan", id, "ledger", goal], withQuery(`${planPath(id)}/ledger`, { goal }));

export function usePlanPart<T>(id: string, part: "report" | "timeline" | "draft"): UseQueryResult<T> {
  return useRead<T>(["plan", id, part], `${planPath(id)}/${part}`);
}

/** Shows a plan as a command left it, unless a newer revision is on show already. */
export function keepPlan(view: PlanView): PlanView {
  cache.setQueryData<PlanView>(["plan", view.id], (old) => (old && old.revision > view.revision ? old : view));
  refresh(["plan", view.id]);
  refresh(["plans"]);
  return view;
}

type Verb = "accept" | "resume" | "pause" | "cancel" | "answer" | "steer" | "note" | "say" | "replan" | "draft";

export async function command(id: string, verb: Verb, body?: object): Promise<PlanView> {
  return keepPlan(await post<PlanView>(`${planPath(id)}/${verb}`, body, verb === "draft" ? "PUT" : "POST"));
}

/** Something that the user sets off, with whether it is under way and how it failed. */
export function useAction<Input = void, Output = unknown>(
  act: (input: Input) => Promise<Output>,
): UseMutationResult<Output, Error, Input> {
  return useMutation({ mutationFn: act });
}
