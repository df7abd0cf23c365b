// Reads the persona. It is a file and not in the store, so no event tells of a change.

import { useRead } from "../api/queries.ts";
import type { PersonaView, TargetStatus } from "../api/types.ts";

const POLLED = { staleTime: 0, refetchInterval: 10_000 };

export const usePersona = () => useRead<PersonaView>(["persona"], "/persona", POLLED);
export const useTargets = (hash: string) =>
  useRead<{ targets: TargetStatus[] }>(["persona", "targets", hash], "/persona/targets", POLLED);

export function useAssistantName(): string {
  return usePersona().data?.persona?.name ?? "steadyhand";
}
