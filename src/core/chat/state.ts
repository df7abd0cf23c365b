// A session that the user talks to, and its turns. It is stored as JSON, so these shapes may only gain optional members.

import type { Lease, Message, OwnerSession, Plan, ProjectSettings, Wait } from "../plan/state.ts";
import type { Usage } from "../turn-outcome.ts";

export interface Session extends ProjectSettings, Pick<Plan, "base" | "createdAt"> {
  /** Read it with `modeOf`. */
  mode: string;
  agent: string;
  /** Where several machines share the store, the one that has its checkout. No other takes its turns. */
  place?: string;
  turns: SessionTurn[];
  /** The agent's side of it, once there is one. */
  conversation: Omit<OwnerSession, "agent"> | null;
  lease: Lease | null;
  epoch: number;
}

export interface SessionTurn {
  id: string;
  key: string | null;
  text: string;
  /** The ids of stored images. */
  images: string[];
  createdAt: number;
  state: TurnState;
  /** The agent has been given its text. A turn that goes on with an adjustment does not give it again. */
  prompted: boolean;
  adjustments: Pick<Message, "id" | "text" | "state">[];
}

export type TurnState =
  | { kind: "queued"; wait: Extract<Wait, { kind: "time" }> | null }
  /** The first of `permissions` is the one to answer. */
  | { kind: "running"; permissions: Permission[] }
  | { kind: "ended" | "interrupted"; at: number; usage: Usage }
  | { kind: "failed"; at: number; usage: Usage; error: string };

export interface Permission {
  id: string;
  title: string;
  options: { id: string; name: string; kind: string }[];
  chosen: string | null;
}

/** "managed": steadyhand runs the agent. "attached": the user does. A mode that this version does not know is managed. */
export function modeOf({ mode }: Session): "managed" | "attached" {
  return mode === "attached" ? "attached" : "managed";
}

export function isOpen({ state }: SessionTurn): boolean {
  return state.kind === "queued" || state.kind === "running";
}

/** The one turn that a managed session has taken on and not finished. An attached one's follow-ups are not its own yet. */
export function activeTurn(session: Session): SessionTurn | undefined {
  const managed = modeOf(session) === "managed";
  return session.turns.findLast((turn) => (managed ? isOpen(turn) : turn.state.kind === "running"));
}
