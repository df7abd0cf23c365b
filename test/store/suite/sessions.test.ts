import { describe, expect, test } from "vitest";
import { UNKNOWN_USAGE } from "../../../src/core/turn-outcome.ts";
import { imageId } from "../../../src/store/sessions.ts";
import type { Store } from "../../../src/store/store.ts";
import { newPlan } from "../../core/plans.ts";
import { all, holder, newSite, refused, START } from "./stores.ts";

const { repo, author, settings, base } = newPlan();
const GIVEN = { id: "chat", repo, author, settings, base, mode: "managed", agent: "olly" };
const PICTURE = { mimeType: "image/png", data: "AAAA" };
const send = (id: string, key: string | null = null) => ({ type: "send", id, key, text: "Hi.", images: [] }) as const;
const END = { type: "ended", turn: "t1", outcome: { kind: "ended" }, usage: UNKNOWN_USAGE, epoch: 1 } as const;
const stateOf = async ({ sessions }: Store) => (await sessions.read("chat")).session.turns[0].state.kind;

/** A session whose first turn runs on w1, at revision 4. */
async function running() {
  const site = await newSite();
  const { sessions, holders } = site.store;
  await sessions.create(GIVEN);
  await holders.beat(holder("w1"), 30);
  await sessions.commit("chat", send("t1"));
  await sessions.commit("chat", { type: "takeLease", holder: "w1" });
  await sessions.commit("chat", { type: "started", turn: "t1", epoch: 1 });
  return { ...site, sessions };
}

test("a new session has no turn and no holder, and another process reads it whole", async () => {
  const { store, another } = await newSite();
  const session = { ...GIVEN, createdAt: START, turns: [], conversation: null, lease: null, epoch: 0 };
  expect(await store.sessions.create(GIVEN)).toEqual({ session, revision: 1 });
  expect(await (await another()).sessions.read("chat")).toEqual({ session, revision: 1 });
  expect(await refused(store.sessions.read("gone"))).toBe('NO_SESSION: There is no session named "gone".');
});

test("a session that is deleted is none to the user, and can still be read by a worker", async () => {
  const { sessions } = (await newSite()).store;
  const made = await sessions.create(GIVEN);
  expect(await sessions.readUndeleted("chat")).toEqual(made);
  await sessions.commit("chat", { type: "delete" });
  expect(await refused(sessions.readUndeleted("chat"))).toMatch(/^NO_SESSION/);
  expect((await sessions.read("chat")).revision).toBe(2);
});

test("each change is a revision of that session alone, and a repeat or a refusal is none", async () => {
  const { sessions } = (await newSite()).store;
  await sessions.create(GIVEN);
  const other = await sessions.create({ ...GIVEN, id: "other" });
  const sent = await sessions.commit("chat", send("t1", "k"));
  expect(sent).toMatchObject({ revision: 2, session: { turns: [{ id: "t1", createdAt: START }] } });
  expect(await sessions.commit("chat", send("t2", "k"))).toEqual(sent);
  expect(await refused(sessions.commit("chat", send("t3")))).toMatch(/^TURN_RUNNING/);
  expect([await sessions.read("chat"), await sessions.read("other")]).toEqual([sent, other]);
});

test("sessions are listed newest first, and are busy only with a turn for a worker", async () => {
  const { store, sessions, clock } = await running();
  clock.now++;
  await sessions.create({ ...GIVEN, id: "a" });
  await sessions.create({ ...GIVEN, id: "b", mode: "attached" });
  await sessions.commit("b", send("t1"));
  await sessions.commit("b", { type: "pickUp", next: "t1" });
  expect(await sessions.ids({ busy: false })).toEqual(["b", "a", "chat"]);
  expect(await sessions.ids({ busy: true })).toEqual(["chat"]);
  await sessions.commit("chat", END);
  expect([await sessions.ids({ busy: true }), await stateOf(store)]).toEqual([[], "ended"]);
});

describe("a session's holder", () => {
  test("keeps it from others while it is alive", async () => {
    const { sessions } = await running();
    expect(await refused(sessions.commit("chat", { type: "takeLease", holder: "w2" }))).toMatch(/^LEASE_HELD/);
  });

  test("that is dead has ended its turn, which counts as a revision before anyone writes it", async () => {
    const { store, sessions, dead } = await running();
    expect(await sessions.read("chat")).toMatchObject({ revision: 4 });
    dead.add("w1");
    expect([(await sessions.read("chat")).revision, await stateOf(store)]).toEqual([5, "failed"]);
    expect(await sessions.commit("chat", send("t2"))).toMatchObject({ revision: 6 });
  });

  test("that is only late still runs its turn, and may end it", async () => {
    const { store, sessions, clock } = await running();
    clock.now += 60_000;
    expect(await stateOf(store)).toBe("running");
    await sessions.commit("chat", END);
    expect(await stateOf(store)).toBe("ended");
  });

  test("that is late can be replaced, and then writes nothing", async () => {
    const { store, sessions, clock } = await running();
    clock.now += 30_000;
    await store.holders.beat(holder("w2"), 30);
    await sessions.commit("chat", { type: "takeLease", holder: "w2" });
    expect(await refused(sessions.commit("chat", END))).toMatch(/^LEASE_LOST/);
    expect(await refused(sessions.append("chat", 1, "t1", []))).toMatch(/^LEASE_LOST/);
    expect(await stateOf(store)).toBe("failed");
  });
});

test("what is said is kept under the session and its turn", async () => {
  const { store, sessions } = await running();
  const chunk = { session: "chat", role: "owner", kind: "text", text: "Hello." } as const;
  await sessions.append("chat", 1, "t1", [chunk]);
  expect(await all(store.transcripts.read({ id: "chat", edition: 1 }, null))).toEqual([
    { ...chunk, position: 1, goal: null, turn: "t1", at: START },
  ]);
});

test("a deleted session keeps no word or image, takes no late one, and is owed a worker until it is erased", async () => {
  const { store, sessions } = await running();
  const chunk = { session: "chat", role: "chat", kind: "output", text: "Hello.", ref: "call" } as const;
  const said = () => all(store.transcripts.read({ id: "chat", edition: 1 }, null));
  await sessions.commit("chat", END);
  await sessions.commit("chat", send("t2"), [PICTURE]);
  await sessions.append("chat", 1, "t2", [chunk]);
  expect(await said()).toMatchObject([chunk]);

  await sessions.commit("chat", { type: "delete" });
  await sessions.append("chat", 1, "t2", [chunk]);
  expect([await said(), await sessions.ids({ busy: false }), await sessions.ids({ busy: true })]).toEqual([
    [],
    [],
    ["chat"],
  ]);
  await expect(sessions.image("chat", imageId(PICTURE))).rejects.toMatchObject({ code: "NOT_FOUND" });
  const { revision } = await sessions.commit("chat", { type: "erased", epoch: 1 });
  expect(await sessions.ids({ busy: true })).toEqual([]);
  expect((await sessions.create(GIVEN)).revision).toBe(revision + 1);
  expect(await sessions.ids({ busy: false })).toEqual(["chat"]);
});

describe("an image", () => {
  test("is named by its type and content", () => {
    const ids = [PICTURE, { ...PICTURE }, { ...PICTURE, data: "BBBB" }, { ...PICTURE, mimeType: "image/gif" }];
    expect(new Set(ids.map(imageId)).size).toBe(3);
    expect(imageId(PICTURE)).toMatch(/^[0-9a-f]{32}$/);
  });

  test("is stored once, with the turn that has it, for that session alone", async () => {
    const { sessions } = (await newSite()).store;
    const id = imageId(PICTURE);
    await sessions.create(GIVEN);
    await sessions.commit("chat", send("t1"), [PICTURE, PICTURE]);
    expect(await sessions.image("chat", id)).toEqual(PICTURE);
    expect(await refused(sessions.image("other", id))).toBe(`NOT_FOUND: Session other has no image ${id}.`);
    expect(await refused(sessions.image("chat", "other"))).toMatch(/^NOT_FOUND/);
  });

  test("is not stored if its turn is refused", async () => {
    const { sessions } = await running();
    await refused(sessions.commit("chat", send("t2"), [PICTURE]));
    expect(await refused(sessions.image("chat", imageId(PICTURE)))).toMatch(/^NOT_FOUND/);
  });
});
