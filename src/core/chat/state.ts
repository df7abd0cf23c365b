// A session that the user talks to, and its turns. It is stored as JSON, so these shapes may only gain optional members.

import { Failure } from "../errors.ts";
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
  /** The last few plans that were made of it, each with the key of its request. */
  plans?: { id: string; key: string | null }[];
  /** Nothing that was said is left. While it is "erasing", a worker has yet to remove its checkout. */
  deleted?: "erasing" | "erased";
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
  adjustments: Adjustment[];
}

export interface Adjustment extends Pick<Message, "id" | "text" | "state"> {
  key?: string;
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

export function noSession(id: string): Failure {
  return new Failure("NO_SESSION", `There is no session named "${id}".`);
}

export function needsWorker(session: Session): boolean {
  return session.deleted === "erasing" || (modeOf(session) === "managed" && activeTurn(session) !== undefined);
}

export function isOpen({ state }: SessionTurn): boolean {
  return state.kind === "queued" || state.kind === "running";
}

/** The agent has taken an adjustment of it, so its own words are behind in the conversation. */
export function isUnderWay({ adjustments }: SessionTurn): boolean {
  return adjustments.some(({ state }) => state === "arrived");
}

/** The one turn that a managed session has taken on and not finished. An attached one's follow-ups are not its own yet. */
export function activeTurn(session: Session): SessionTurn | undefined {
  const managed = modeOf(session) === "managed";
  return session.turns.findLast((turn) => (managed ? isOpen(turn) : turn.state.kind === "running"));
}
