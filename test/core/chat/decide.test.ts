// Which turns a session admits, what may be done to one, and how the API shows them.

import { describe, expect, test } from "vitest";
import { decideSession, endIfHolderGone, type SessionCommand } from "../../../src/core/chat/decide.ts";
import type { Session } from "../../../src/core/chat/state.ts";
import { type TurnOutcome, UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { summarizeSession, titleOf, viewSession } from "../../../src/core/views/chat.ts";
import { newPlan, refusal, stale } from "../plans.ts";

const NOW = 5000;
const AT = "1970-01-01T00:00:05.000Z";
const USAGE = { tokens: 10, cost: 0.5 };
const QUEUED = { kind: "queued", wait: null };
const RUNNING = { kind: "running", permissions: [] };
const FAILED: TurnOutcome = { kind: "failed", reason: "exited", message: "It crashed." };
const WAIT = { kind: "time", until: NOW, text: "Limited." } as const;
const OPTIONS = ["yes", "no"].map((id) => ({ id, name: id, kind: id }));

const given = (session: Session, ...commands: SessionCommand[]): Session =>
  commands.reduce((state, command) => decideSession(state, command, true, NOW), session);
const send = (id: string, more = {}): SessionCommand => ({
  type: "send",
  id,
  key: null,
  text: id,
  images: [],
  ...more,
});
const started = (turn: string): SessionCommand => ({ type: "started", turn, epoch: 1 });
const ended = (turn: string, outcome: TurnOutcome = { kind: "ended" }): SessionCommand => ({
  type: "ended",
  turn,
  outcome,
  usage: USAGE,
  epoch: 1,
});
const adjust = (text = "More."): SessionCommand => ({ type: "adjust", turn: "t1", text });
const arrived = (...adjustments: number[]): SessionCommand => ({ type: "adjusted", turn: "t1", adjustments, epoch: 1 });
const asked = (id: string): SessionCommand => ({
  type: "asked",
  turn: "t1",
  permission: { id, title: "Run it?", options: OPTIONS },
  epoch: 1,
});
const permit = (permission: string, option: string): SessionCommand => ({ type: "permit", permission, option });
const pickUp = (next: string | null): SessionCommand => ({ type: "pickUp", next });
const states = ({ turns }: Session): string[] => turns.map(({ state }) => state.kind);

function empty(mode = "managed"): Session {
  const { repo, author, settings, base } = newPlan();
  const unused = { turns: [], conversation: null, lease: null, epoch: 0 };
  return { id: "chat", repo, author, settings, base, createdAt: 0, mode, agent: "olly", ...unused };
}
const queued = (): Session => given(empty(), send("t1"), { type: "takeLease", holder: "w" });
const running = (): Session => given(queued(), started("t1"));

/** The code, the message and what a program is told. */
function failureOf(session: Session, command: SessionCommand): unknown {
  try {
    return given(session, command);
  } catch (error) {
    return error;
  }
}

describe("a message", () => {
  test("becomes a turn that is queued, runs and ends", () => {
    expect(queued().turns).toEqual([
      { id: "t1", key: null, text: "t1", images: [], createdAt: NOW, state: QUEUED, prompted: false, adjustments: [] },
    ]);
    expect(running().turns).toMatchObject([{ state: RUNNING, prompted: true }]);
    expect(given(running(), ended("t1")).turns[0]?.state).toEqual({ kind: "ended", at: NOW, usage: USAGE });
  });

  test.each(["managed", "unheard of"])("is refused while a session that is %s has a turn", (mode) => {
    expect(failureOf({ ...running(), mode }, send("t2"))).toMatchObject({
      code: "TURN_RUNNING",
      message: "Turn t1 is running. Wait for it, adjust it or interrupt it.",
      details: { activeTurnId: "t1" },
    });
  });

  test("that is sent again under its key is taken once, and the key fits no other", () => {
    const keyed = { key: "k", text: "Hello.", images: ["a"] };
    const session = given(empty(), send("t1", keyed));
    expect(given(session, send("t2", keyed))).toBe(session);
    for (const other of [{ text: "Bye." }, { images: ["b"] }]) {
      expect(refusal(() => given(session, send("t2", { ...keyed, ...other })))).toBe(
        'KEY_REUSED: The key "k" was used for another message, in turn t1. Use a new key.',
      );
    }
    expect(given(empty("attached"), send("t1", { key: "k" }), send("t2", { key: "l" })).turns).toHaveLength(2);
  });

  test("is refused after 1,000 turns", () => {
    const session = given(running(), ended("t1"));
    const taken = (count: number): Session => ({ ...session, turns: Array(count).fill(session.turns[0]) });
    expect(given(taken(999), send("t2")).turns).toHaveLength(1000);
    expect(refusal(() => given(taken(1000), send("t2")))).toBe(
      "QUEUE_FULL: A session takes 1000 turns. Start a new one.",
    );
  });
});

describe("a holder", () => {
  test("is the only one while it lives", () => {
    expect(refusal(() => given(queued(), { type: "takeLease", holder: "v" }))).toBe(
      "LEASE_HELD: Session chat is held by w.",
    );
  });

  test("that died is replaced, its turn has failed, and it can write no more", () => {
    const session = decideSession(running(), { type: "takeLease", holder: "v" }, false, NOW);
    expect(session.lease).toEqual({ holder: "v", epoch: 2 });
    expect(session.turns[0]?.state).toEqual({
      kind: "failed",
      at: NOW,
      usage: UNKNOWN_USAGE,
      error: "steadyhand stopped during this turn. What was said and the files are kept: send a message to go on.",
    });
    for (const state of [session, empty()]) {
      expect(refusal(() => given(state, ended("t1")))).toBe(
        "LEASE_LOST: Session chat is no longer held at epoch 1, so nothing was changed.",
      );
    }
  });

  test("that writes is alive, whatever its heartbeat says", () => {
    expect(states(decideSession(running(), ended("t1"), false, NOW))).toEqual(["ended"]);
  });

  test("that leaves keeps a queued turn for the next", () => {
    const release: SessionCommand = { type: "release", epoch: 1 };
    expect(given(queued(), release)).toMatchObject({ lease: null, turns: [{ state: QUEUED }] });
    expect(given(running(), ended("t1"), release).lease).toBeNull();
  });

  test("keeps the cost so far only if it resumed the conversation", () => {
    const conversation = { id: "c", cwd: "/w" };
    const opened = (resumed: boolean): SessionCommand => ({ type: "opened", conversation, resumed, epoch: 1 });
    const paid = given(queued(), opened(true), started("t1"), ended("t1"));
    expect(given(paid, opened(true)).conversation).toEqual({ ...conversation, cost: 0.5 });
    expect(given(paid, opened(false)).conversation?.cost).toBe(0);
  });

  test("of an interrupted turn adds its cost, and changes no turn", () => {
    const session = given(
      { ...running(), conversation: { id: "c", cwd: "/w", cost: 1 } },
      { type: "interrupt", turn: "t1" },
    );
    const late = given(session, send("t2"), ended("t1"));
    expect([states(late), late.conversation?.cost]).toEqual([["interrupted", "queued"], 1.5]);
    expect(refusal(() => given(session, started("t1")))).toBe(stale("The result for turn t1"));
  });
});

describe("an adjustment", () => {
  test("that has not arrived keeps its turn going", () => {
    const session = given(running(), adjust("A"), adjust("B"), arrived(1), ended("t1"));
    expect(session.turns[0]).toMatchObject({ state: QUEUED, prompted: true });
    expect(session.turns[0]?.adjustments).toEqual([
      { id: 1, text: "A", state: "arrived" },
      { id: 2, text: "B", state: "waiting" },
    ]);
    expect(states(given(session, started("t1"), arrived(2), ended("t1")))).toEqual(["ended"]);
  });

  test("is unread if its turn fails first", () => {
    expect(given(running(), adjust(), adjust(), arrived(1), ended("t1", FAILED)).turns).toMatchObject([
      { state: { kind: "failed", error: "It crashed." }, adjustments: [{ state: "arrived" }, { state: "unread" }] },
    ]);
  });

  test("is one of at most 20 that wait", () => {
    const full = given(running(), adjust(), arrived(1), ...Array(20).fill(adjust()));
    expect(refusal(() => given(full, adjust()))).toBe(
      "QUEUE_FULL: 20 adjustments wait for this turn already, so this one was not stored.",
    );
  });

  test.each([
    [() => given(running(), ended("t1")), null],
    [() => given(running(), ended("t1"), send("t2")), "t2"],
  ])("reaches only the turn that it names: %#", (session, activeTurnId) => {
    const failure = { code: "TURN_NOT_RUNNING", message: "Turn t1 is not running.", details: { activeTurnId } };
    expect(failureOf(session(), adjust())).toMatchObject(failure);
  });
});

describe("a request for permission", () => {
  const late = "TURN_NOT_RUNNING: That request was answered already, or its turn has ended.";

  test("is shown until it is answered, and takes one answer however often that is sent", () => {
    const session = given(running(), asked("p1"), asked("p2"), permit("p1", "yes"));
    expect(summarizeSession(session, 1).permission).toEqual({ id: "p2", title: "Run it?", options: OPTIONS });
    expect(summarizeSession(given(session, permit("p2", "no")), 1).permission).toBeNull();
    expect(given(session, permit("p1", "yes"))).toBe(session);
    expect(refusal(() => given(session, permit("p1", "no")))).toBe(late);
    expect(refusal(() => given(session, permit("p2", "maybe")))).toBe(
      'BAD_USAGE: "maybe" is not on offer. Choose yes or no.',
    );
  });

  test("is open only in a turn that runs", () => {
    for (const session of [given(queued(), asked("p1")), given(running(), asked("p1"), ended("t1"))]) {
      expect(refusal(() => given(session, permit("p1", "yes")))).toBe(late);
    }
  });
});

describe("an attached session", () => {
  const two = (): Session => given(empty("attached"), send("t1"), send("t2"));

  test("picks up its follow-ups in order, each as the one before ends", () => {
    expect(summarizeSession(two(), 1)).toMatchObject({ mode: "attached", activeTurnId: null });
    const first = given(two(), pickUp("t1"));
    expect(first.turns).toMatchObject([{ state: RUNNING, prompted: true }, { state: QUEUED }]);
    expect(endIfHolderGone(first, false, NOW)).toBe(first);
    expect(states(given(first, send("t3"), pickUp("t2")))).toEqual(["ended", "running", "queued"]);
    expect(states(given(first, pickUp(null)))).toEqual(["ended", "queued"]);
  });

  test("is the only kind that picks up, and only what is next", () => {
    for (const session of [queued(), empty("attached"), given(two(), pickUp("t1"))]) {
      expect(refusal(() => given(session, pickUp("t1")))).toBe(stale("The follow-up"));
    }
  });

  test("takes no image, no adjustment and at most 20 follow-ups", () => {
    expect(refusal(() => given(two(), send("t3", { images: ["a"] })))).toBe(
      "BAD_USAGE: A follow-up reaches an attached session as text, so it can have no image.",
    );
    expect(refusal(() => given(two(), pickUp("t1"), adjust()))).toBe(
      "TURN_NOT_RUNNING: This session runs in the user's own harness, and is steered there.",
    );
    const full = given(two(), ...Array.from({ length: 18 }, (_, n) => send(`more ${n}`)));
    expect(refusal(() => given(full, send("last")))).toBe(
      "QUEUE_FULL: 20 follow-ups wait for this session already, so this one was not stored.",
    );
  });
});

test("an adjustment is taken once under its key, and one that arrives as its turn is interrupted has arrived", () => {
  const keyed = { ...adjust(), key: "k" };
  const over = given(running(), keyed, keyed, { type: "interrupt", turn: "t1" }, keyed, arrived(1));
  expect(over.turns[0].adjustments).toEqual([{ id: 1, text: "More.", key: "k", state: "arrived" }]);
  expect(failureOf(over, { ...keyed, text: "Other." })).toMatchObject({ code: "KEY_REUSED" });
});

test("a deleted session has no turns, starts none, and keeps its holder until that has let go", () => {
  const deleted = given(running(), { type: "delete" });
  expect(deleted).toMatchObject({ deleted: "erasing", turns: [], lease: { holder: "w" } });
  const refusals = [send("t2"), started("t1"), { type: "takeLease", holder: "eraser" }];
  expect(refusals.map((command) => failureOf(deleted, command).code)).toEqual([
    "NO_SESSION",
    "STALE_RESULT",
    "LEASE_HELD",
  ]);
  expect(given(deleted, ended("t1")).turns).toEqual([]);
  expect(given(empty("attached"), { type: "delete" }).deleted).toBe("erased");
});

describe("the view", () => {
  const held = (turn: string): SessionCommand => ({ type: "held", turn, wait: WAIT, epoch: 1 });

  test("has each turn with why it failed or waits", () => {
    const session = given(running(), ended("t1", FAILED), send("t2", { key: "k", images: ["a"] }), held("t2"));
    const turn = { key: null, images: [], error: null, waiting: null, adjustments: [], createdAt: AT, endedAt: null };
    expect(viewSession(session, 7)).toEqual({
      plans: [],
      id: "chat",
      mode: "managed",
      activeTurnId: "t2",
      revision: 7,
      title: "t1",
      agent: "olly",
      repo: "/repo",
      createdAt: "1970-01-01T00:00:00.000Z",
      permission: null,
      turns: [
        { ...turn, id: "t1", text: "t1", state: "failed", error: "It crashed.", endedAt: AT },
        {
          ...turn,
          id: "t2",
          key: "k",
          text: "t2",
          images: ["/api/sessions/chat/images/a"],
          state: "queued",
          waiting: { reason: "Limited.", until: AT },
        },
      ],
    });
  });

  test("keeps a turn's wait through its holder's other results", () => {
    expect(given(queued(), held("t1"), arrived()).turns[0]?.state).toEqual({ kind: "queued", wait: WAIT });
  });

  test("shows no wait for a turn that has none, or that runs", () => {
    expect(viewSession(queued(), 1).turns[0]?.waiting).toBeNull();
    expect(given(running(), held("t1")).turns[0]?.state).toEqual(RUNNING);
  });

  test("is titled with up to 80 whole characters of the first line", () => {
    const title = (text: string): string => titleOf(given(empty(), send("t1", { text })));
    expect([titleOf(empty()), title("\n Fix it\nnow"), title("😀".repeat(81))]).toEqual([
      "",
      "Fix it",
      "😀".repeat(80),
    ]);
  });
});
