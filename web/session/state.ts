// What the page knows of one session, and the one value that says which of its turns is running. Pure.

import type { SessionView, TurnView } from "../api/types.ts";

interface Outgoing {
  key: string;
  text: string;
  images: string[];
}

interface SessionState {
  /** The newest that the server has shown. */
  view: SessionView | null;
  /** Posted, and not yet taken or refused. */
  sending: Outgoing | null;
  /** Turns that the server named in its answer to a send, and that no read has shown yet. */
  named: TurnView[];
  /** Reads that failed in a row. */
  failures: number;
  /** The server has no such session. */
  gone: boolean;
}

export type SessionEvent =
  | { type: "read"; view: SessionView }
  | { type: "readFailed" }
  | { type: "gone" }
  | { type: "sent"; message: Outgoing }
  | { type: "taken"; turn: string; message: Outgoing }
  | { type: "refused"; message: Outgoing; running: string | null };

export type Activity =
  | { kind: "unknown" | "gone" | "idle" | "sending" }
  /** An attached session takes follow-ups whatever it is doing, and cannot be stopped from here. */
  | { kind: "attached"; turn: string | null }
  | { kind: "running"; turn: string };

export const UNREAD: SessionState = { view: null, sending: null, named: [], failures: 0, gone: false };

export function reduce(state: SessionState, event: SessionEvent): SessionState {
  switch (event.type) {
    case "read": {
      const { view } = event;
      if (state.view && view.revision < state.view.revision) return { ...state, failures: 0 };
      // A read that does not list a named turn is older than that turn, and says nothing of it.
      const named = state.named.filter(({ id }) => !lists(view, id));
      const sending = view.turns.some(({ key }) => key === state.sending?.key) ? null : state.sending;
      return { view, named, sending, failures: 0, gone: false };
    }
    case "readFailed":
      return { ...state, failures: state.failures + 1 };
    case "gone":
      return { ...UNREAD, view: state.view, gone: true };
    case "sent":
      return { ...state, sending: event.message };
    case "taken":
      return withNamed(answered(state, event.message), event.turn, event.message);
    case "refused":
      return withNamed(answered(state, event.message), event.running, null);
  }
}

function lists(view: SessionView | null, turn: string): boolean {
  return view?.turns.some(({ id }) => id === turn) ?? false;
}

function answered(state: SessionState, { key }: Outgoing): SessionState {
  return state.sending?.key === key ? { ...state, sending: null } : state;
}

function withNamed(state: SessionState, id: string | null, message: Outgoing | null): SessionState {
  if (id === null || lists(state.view, id) || state.named.some((turn) => turn.id === id)) return state;
  const turn = sketch(id, message, state.view?.mode === "attached" ? "queued" : "running");
  return { ...state, named: [...state.named, turn] };
}

/** Stands in for a turn until a read shows it. */
function sketch(id: string, message: Outgoing | null, state: TurnView["state"]): TurnView {
  const said = message ?? { key: null, text: "", images: [] };
  return { id, ...said, state, error: null, waiting: null, adjustments: [], createdAt: "", endedAt: null };
}

export function activityOf({ view, sending, named, gone }: SessionState): Activity {
  if (gone) return { kind: "gone" };
  if (!view) return { kind: "unknown" };
  if (view.mode === "attached") return { kind: "attached", turn: view.activeTurnId };
  const turn = named.at(-1)?.id ?? view.activeTurnId;
  if (turn !== null) return { kind: "running", turn };
  return { kind: sending ? "sending" : "idle" };
}

export function canSend({ kind }: Activity): boolean {
  return kind === "idle" || kind === "attached";
}

/** Every turn to show, each once, with the message that is on its way last. */
export function turnsOf({ view, named, sending }: SessionState): TurnView[] {
  return [...(view?.turns ?? []), ...named, ...(sending ? [sketch(sending.key, sending, "running")] : [])];
}
