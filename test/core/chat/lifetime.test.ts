// What a session needs of a worker until it is erased, and what it keeps from turn to turn.

import { expect, test } from "vitest";
import { decideSession } from "../../../src/core/chat/decide.ts";
import { isUnderWay, needsWorker } from "../../../src/core/chat/state.ts";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { refusal } from "../plans.ts";

const IDLE = { id: "chat", mode: "managed", repo: { path: "/old" }, turns: [], lease: { holder: "w", epoch: 1 } };
const given = (session, ...commands) => commands.reduce((state, one) => decideSession(state, one, true, 0), session);
const send = (id) => ({ type: "send", id, key: null, text: id, images: [] });
const run = (turn) => [send(turn), { type: "started", turn, epoch: 1 }];
const end = (turn, outcome = { kind: "ended" }) => ({ type: "ended", turn, outcome, usage: UNKNOWN_USAGE, epoch: 1 });
const adjust = (turn, key, text = "More.") => ({ type: "adjust", turn, key, text });
const [DELETE, ERASED] = [{ type: "delete" }, { type: "erased" }];

test("it needs a worker for a turn of its own and to be erased, and is erased only once it was deleted", () => {
  const attached = { ...given(IDLE, send("t1")), mode: "attached" };
  const sessions = [IDLE, given(IDLE, send("t1")), attached, given(IDLE, DELETE), given(IDLE, DELETE, ERASED)];
  expect(sessions.map(needsWorker)).toEqual([false, true, false, true, false]);
  expect([given(IDLE, ERASED).deleted, sessions.at(-1).deleted]).toEqual([undefined, "erased"]);
});

test.each(["send", "interrupt", "adjust", "permit", "delete"])("once it is deleted, %s finds no session", (type) => {
  expect(refusal(() => given(IDLE, DELETE, { type }))).toBe('NO_SESSION: There is no session named "chat".');
});

test("it keeps its last ten plans, and follows its repository", () => {
  const ids = [..."abcdefghijk"];
  const session = given(IDLE, ...ids.map((plan) => ({ type: "planned", plan, key: null })), {
    type: "moved",
    path: "/new",
  });
  expect([session.plans.map(({ id }) => id), session.repo.path]).toEqual([ids.slice(1), "/new"]);
});

test.each([
  [{ reason: "error" }, false],
  [{ reason: "limited" }, true],
  [{ reason: "signed_out" }, true],
  [{ reason: "overloaded" }, true],
  [{ reason: "overloaded", isGuess: true }, false],
])("after a turn that failed with %j, its conversation is used again: %s", (failure, isKept) => {
  const session = given(
    { ...IDLE, conversation: { cost: 0 } },
    ...run("t1"),
    end("t1", { kind: "failed", ...failure }),
  );
  expect(session.conversation !== null).toBe(isKept);
});

test("an adjustment's key counts within its turn, and its arrival marks that turn alone", () => {
  const first = [...run("t1"), adjust("t1", "k"), end("t1", { kind: "failed", reason: "error" })];
  const session = given(IDLE, ...first, ...run("t2"), adjust("t2", "k"), adjust("t2", "k"), adjust("t2", "other"));
  const { adjustments } = session.turns[1];
  expect(adjustments).toHaveLength(2);
  expect(refusal(() => given(session, adjust("t2", "k", "Less.")))).toMatch(/^KEY_REUSED: The key "k"/);
  const arrived = given(session, { type: "adjusted", turn: "t2", adjustments: [adjustments[0].id], epoch: 1 });
  expect(arrived.turns.map(isUnderWay)).toEqual([false, true]);
});
