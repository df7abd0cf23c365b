// The one way a session changes: which turns it admits, and what may be done to a turn.
// biome-ignore-all lint/correctness/noVoidTypeReturn: each case hands over to its rule and ends the dispatch

import { produce } from "immer";
import { Failure } from "../errors.ts";
import { staleResult } from "../plan/change.ts";
import { MOST_WAITING } from "../steering/messages.ts";
import { spoilsSession, type TurnOutcome, UNKNOWN_USAGE, type Usage } from "../turn-outcome.ts";
import {
  activeTurn,
  isOpen,
  modeOf,
  noSession,
  type Permission,
  type Session,
  type SessionTurn,
  type TurnState,
} from "./state.ts";

export type SessionCommand =
  | ({ type: "send" } & Pick<SessionTurn, "id" | "key" | "text" | "images">)
  | { type: "interrupt"; turn: string }
  | { type: "adjust"; turn: string; text: string; key?: string }
  | { type: "permit"; permission: string; option: string }
  | { type: "planned"; plan: string; key: string | null }
  /** Ends its turn, and forgets all that was said. */
  | { type: "delete" }
  /** An attached session has come to the end of a turn, and takes its next follow-up if `next` names it. */
  | { type: "pickUp"; next: string | null }
  /** The repository's work tree is at `path` now. */
  | { type: "moved"; path: string }
  | { type: "takeLease"; holder: string }
  | (HolderResult & { epoch: number });

export type HolderResult =
  | { type: "release" }
  /** The checkout of a deleted session is gone. */
  | { type: "erased" }
  | { type: "opened"; conversation: { id: string; cwd: string }; resumed: boolean }
  | { type: "held"; turn: string; wait: Extract<TurnState, { kind: "queued" }>["wait"] }
  | { type: "started"; turn: string }
  | { type: "asked"; turn: string; permission: Omit<Permission, "chosen"> }
  | { type: "adjusted"; turn: string; adjustments: number[] }
  | { type: "ended"; turn: string; outcome: TurnOutcome; usage: Usage };

const MOST_TURNS = 1000;
const PLANS_KEPT = 10;
const USERS_COMMANDS: SessionCommand["type"][] = ["send", "interrupt", "adjust", "permit", "delete"];

/** Pure. `held` says that the holder of the session's lease is alive. A refusal is a thrown `Failure`. */
export function decideSession(state: Session, command: SessionCommand, held: boolean, now: number): Session {
  if ("epoch" in command) checkEpoch(state, command.epoch);
  // A holder that writes is alive, whatever its heartbeat says.
  return produce("epoch" in command ? state : endIfHolderGone(state, held, now), (session) =>
    apply(session, command, now),
  );
}

export function checkEpoch({ id, lease }: Session, epoch: number): void {
  if (lease?.epoch === epoch) return;
  throw new Failure("LEASE_LOST", `Session ${id} is no longer held at epoch ${epoch}, so nothing was changed.`);
}

/** A turn whose holder is gone is over, whether or not anyone has written that down yet. */
export function endIfHolderGone(state: Session, held: boolean, now: number): Session {
  if (held || !state.lease) return state;
  return produce(state, (session) => letGo(session, now));
}

function letGo(session: Session, now: number): void {
  session.lease = null;
  const turn = activeTurn(session);
  const message = "steadyhand stopped during this turn. What was said and the files are kept: send a message to go on.";
  if (turn?.state.kind === "running") end(turn, { kind: "failed", reason: "exited", message }, UNKNOWN_USAGE, now);
}

function apply(session: Session, command: SessionCommand, now: number): void {
  if (session.deleted && USERS_COMMANDS.includes(command.type)) throw noSession(session.id);
  switch (command.type) {
    case "send":
      return admit(session, command, now);
    case "interrupt":
      return end(controllable(session, command.turn), { kind: "interrupted" }, UNKNOWN_USAGE, now);
    case "adjust":
      return adjust(session, command);
    case "permit":
      return permit(session, command.permission, command.option);
    case "planned":
      session.plans = [...(session.plans ?? []), { id: command.plan, key: command.key }].slice(-PLANS_KEPT);
      return;
    case "delete":
      session.turns = [];
      session.conversation = null;
      session.deleted = modeOf(session) === "managed" ? "erasing" : "erased";
      return;
    case "erased":
      if (session.deleted) session.deleted = "erased";
      return;
    case "adjusted":
      return markArrived(session, command);
    case "pickUp":
      return pickUp(session, command.next, now);
    case "moved":
      session.repo.path = command.path;
      return;
    case "takeLease":
      if (session.lease) throw new Failure("LEASE_HELD", `Session ${session.id} is held by ${session.lease.holder}.`);
      session.lease = { holder: command.holder, epoch: ++session.epoch };
      return;
    case "release":
      return letGo(session, now);
    case "opened":
      session.conversation = { ...command.conversation, cost: (command.resumed && session.conversation?.cost) || 0 };
      return;
  }
  if (command.type === "ended" && session.conversation) session.conversation.cost += command.usage.cost ?? 0;
  if (command.type === "ended" && spoilsSession(command.outcome)) session.conversation = null;
  const turn = activeTurn(session);
  if (turn?.id === command.turn) applyToTurn(turn, command, now);
  else if (command.type !== "ended") throw staleResult(`The result for turn ${command.turn}`);
}

function applyToTurn(turn: SessionTurn, result: HolderResult, now: number): void {
  const { state } = turn;
  if (result.type === "held" && state.kind === "queued") state.wait = result.wait;
  if (result.type === "started") begin(turn);
  if (result.type === "asked" && state.kind === "running") {
    state.permissions.push({ ...result.permission, chosen: null });
  }
  if (result.type !== "ended") return;
  // An adjustment that came too late for the agent, or that it could not take, goes on in the same turn.
  const goesOn = result.outcome.kind !== "failed" && turn.adjustments.some((one) => one.state === "waiting");
  if (goesOn) turn.state = { kind: "queued", wait: null };
  else end(turn, result.outcome, result.usage, now);
}

function admit(
  session: Session,
  { id, key, text, images }: Extract<SessionCommand, { type: "send" }>,
  now: number,
): void {
  const first = session.turns.find((turn) => key !== null && turn.key === key);
  if (first && (first.text !== text || first.images.join() !== images.join())) {
    throw new Failure(
      "KEY_REUSED",
      `The key "${key}" was used for another message, in turn ${first.id}. Use a new key.`,
    );
  }
  if (first) return;
  const active = activeTurn(session);
  if (active && modeOf(session) === "managed") {
    throw new Failure("TURN_RUNNING", `Turn ${active.id} is running. Wait for it, adjust it or interrupt it.`, {
      details: { activeTurnId: active.id },
    });
  }
  if (images.length > 0 && modeOf(session) === "attached") {
    throw new Failure("BAD_USAGE", "A follow-up reaches an attached session as text, so it can have no image.");
  }
  if (session.turns.filter(isOpen).length >= MOST_WAITING) {
    throw new Failure(
      "QUEUE_FULL",
      `${MOST_WAITING} follow-ups wait for this session already, so this one was not stored.`,
    );
  }
  if (session.turns.length >= MOST_TURNS) {
    throw new Failure("QUEUE_FULL", `A session takes ${MOST_TURNS} turns. Start a new one.`);
  }
  session.turns.push({
    id,
    key,
    text,
    images,
    createdAt: now,
    state: { kind: "queued", wait: null },
    prompted: false,
    adjustments: [],
  });
}

function pickUp(session: Session, next: string | null, now: number): void {
  const turn = nextFollowUp(session);
  if (modeOf(session) !== "attached" || (next !== null && turn?.id !== next)) throw staleResult("The follow-up");
  const last = activeTurn(session);
  if (last) end(last, { kind: "ended" }, UNKNOWN_USAGE, now);
  if (turn && next !== null) begin(turn);
}

export function nextFollowUp({ turns }: Session): SessionTurn | undefined {
  return turns.find(({ state }) => state.kind === "queued");
}

/** Exactly the named turn, and only while it is the managed session's active one. */
function controllable(session: Session, id: string): SessionTurn {
  const turn = activeTurn(session);
  const attached = modeOf(session) === "attached";
  if (turn?.id === id && !attached) return turn;
  const why = attached
    ? "This session runs in the user's own harness, and is steered there."
    : `Turn ${id} is not running.`;
  throw new Failure("TURN_NOT_RUNNING", why, { details: { activeTurnId: turn?.id ?? null } });
}

/** Also in a turn that has ended: the user can interrupt it just as the agent takes one. */
function markArrived({ turns }: Session, { turn, adjustments }: Extract<HolderResult, { type: "adjusted" }>): void {
  for (const one of turns.find(({ id }) => id === turn)?.adjustments ?? []) {
    if (adjustments.includes(one.id)) one.state = "arrived";
  }
}

function adjust(session: Session, { turn: id, text, key }: Extract<SessionCommand, { type: "adjust" }>): void {
  const earlier = session.turns.find((turn) => turn.id === id)?.adjustments;
  const first = earlier?.find((one) => key !== undefined && one.key === key);
  if (first?.text === text) return;
  if (first) throw new Failure("KEY_REUSED", `The key "${key}" was used for another adjustment. Use a new key.`);
  const turn = controllable(session, id);
  if (turn.adjustments.filter(({ state }) => state === "waiting").length >= MOST_WAITING) {
    throw new Failure(
      "QUEUE_FULL",
      `${MOST_WAITING} adjustments wait for this turn already, so this one was not stored.`,
    );
  }
  turn.adjustments.push({ id: turn.adjustments.length + 1, text, state: "waiting", ...(key && { key }) });
}

function permit(session: Session, id: string, option: string): void {
  const state = activeTurn(session)?.state;
  const permission = state?.kind === "running" ? state.permissions.find((each) => each.id === id) : undefined;
  if (!permission || (permission.chosen ?? option) !== option) {
    throw new Failure("TURN_NOT_RUNNING", "That request was answered already, or its turn has ended.");
  }
  if (!permission.options.some((each) => each.id === option)) {
    throw new Failure(
      "BAD_USAGE",
      `"${option}" is not on offer. Choose ${permission.options.map((each) => each.id).join(" or ")}.`,
    );
  }
  permission.chosen = option;
}

function begin(turn: SessionTurn): void {
  turn.state = { kind: "running", permissions: [] };
  turn.prompted = true;
}

function end(turn: SessionTurn, outcome: TurnOutcome, usage: Usage, at: number): void {
  turn.state =
    outcome.kind === "failed"
      ? { kind: "failed", at, usage, error: outcome.message }
      : { kind: outcome.kind, at, usage };
  for (const one of turn.adjustments) if (one.state === "waiting") one.state = "unread";
}
