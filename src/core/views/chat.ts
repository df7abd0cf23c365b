// The session object that the API shows. Its shape is public: fields may be added, never changed or removed.

import { activeTurn, modeOf, type Permission, type Session, type SessionTurn, type TurnState } from "../chat/state.ts";
import { viewWait, type WaitView } from "./status.ts";

export interface TurnView extends Pick<SessionTurn, "id" | "key" | "text" | "adjustments"> {
  /** Paths of this API. */
  images: string[];
  state: TurnState["kind"];
  error: string | null;
  waiting: WaitView | null;
  createdAt: string;
  endedAt: string | null;
}

export interface SessionSummary {
  id: string;
  mode: "managed" | "attached";
  activeTurnId: string | null;
  /** Grows with each change, so that a late reading can be told from a fresh one. */
  revision: number;
  title: string;
  agent: string;
  repo: string;
  createdAt: string;
  permission: Omit<Permission, "chosen"> | null;
}

export interface SessionView extends SessionSummary {
  turns: TurnView[];
  plans: NonNullable<Session["plans"]>;
}

export function titleOf({ turns }: Session): string {
  const [line = ""] = (turns[0]?.text.trim() ?? "").split("\n", 1);
  return [...line].slice(0, 80).join("");
}

export function summarizeSession(session: Session, revision: number): SessionSummary {
  const turn = activeTurn(session);
  const asking =
    turn?.state.kind === "running" ? turn.state.permissions.find(({ chosen }) => chosen === null) : undefined;
  return {
    id: session.id,
    mode: modeOf(session),
    activeTurnId: turn?.id ?? null,
    revision,
    title: titleOf(session),
    agent: session.agent,
    repo: session.repo.path,
    createdAt: new Date(session.createdAt).toISOString(),
    permission: asking ? { id: asking.id, title: asking.title, options: asking.options } : null,
  };
}

export function viewSession(session: Session, revision: number): SessionView {
  const turns = session.turns.map(({ id, key, text, images, state, adjustments, createdAt }) => ({
    id,
    key,
    text,
    images: images.map((image) => `/api/sessions/${session.id}/images/${image}`),
    state: state.kind,
    error: state.kind === "failed" ? state.error : null,
    waiting: state.kind === "queued" ? viewWait(state.wait) : null,
    adjustments,
    createdAt: new Date(createdAt).toISOString(),
    endedAt: "at" in state ? new Date(state.at).toISOString() : null,
  }));
  return { ...summarizeSession(session, revision), turns, plans: session.plans ?? [] };
}
