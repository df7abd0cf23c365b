// Reads the persona. It is a file and not in the store, so no event tells of a change.

import { useQuery } from "@tanstack/react-query";
import type { PersonaView, TargetStanding } from "../../src/core/persona-apply.ts";
import { read } from "../api/http.ts";

const AGAIN_MS = 10_000;

function useFollowed<T>(queryKey: unknown[], route: string) {
  return useQuery({
    queryKey,
    queryFn: ({ signal }) => read<T>(route, signal),
    staleTime: 0,
    refetchInterval: AGAIN_MS,
  });
}

export const usePersona = () => useFollowed<PersonaView>(["persona"], "/persona");
export const useTargets = (hash: string) =>
  useFollowed<{ targets: TargetStanding[] }>(["persona", "targets", hash], "/persona/targets");

export function useAssistantName(): string {
  return usePersona().data?.persona?.name ?? "steadyhand";
}
