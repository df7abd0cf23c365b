import { describe, expect, test } from "vitest";
import type { Notification, OpenTopic } from "../../../src/notify/rules/notifications.ts";
import { KEPT_MS } from "../../../src/notify/rules/retries.ts";
import { firstFor, OWN_HOME, postNews } from "../../../src/store/outbox.ts";
import { newSite, START } from "./stores.ts";

const iso = (at: number): string => new Date(at).toISOString();

function matter(topic: string, more: Partial<Notification> = {}): OpenTopic {
  const said = { title: topic, text: "", command: null };
  return { topic, notification: { kind: "question", plan: "plan", goal: null, ...said, ...more } };
}

async function subscribed(...targets: string[]) {
  const { store, db, clock } = await newSite();
  const { outbox } = store;
  await outbox.subscribe("home", targets);
  let revision = 0;
  const rows = async () => (await outbox.unsent()).rows;
  return {
    db,
    outbox,
    clock,
    rows,
    owed: async () => (await rows()).map(({ source, topic, target }) => `${source} ${topic} ${target}`),
    post(raised: OpenTopic[], settled: string[] = [], source = "plan") {
      revision++;
      return db.write((sql, now) => postNews(sql, source, revision, { raised, settled }, now));
    },
  };
}

describe("news", () => {
  test("is owed to each target, at once", async () => {
    const { outbox, post } = await subscribed("a", "b");
    await post([matter("one")]);
    const untried = { state: "owed", at: START, due_at: START, tries: 0, held_until: null, error: null };
    const row = { ...matter("one"), ...untried, source: "plan", revision: 1, position: 0 };
    expect(await outbox.unsent()).toEqual({ now: START, rows: ["a", "b"].map((target) => ({ ...row, target })) });
  });

  test("is owed oldest first, and once for each source", async () => {
    const { post, owed, clock } = await subscribed("a");
    await post([matter("two"), matter("one")]);
    clock.now++;
    await post([matter("one")], [], "other");
    await post([matter("one"), matter("three")]);
    expect(await owed()).toEqual(["plan two a", "plan one a", "other one a", "plan three a"]);
  });

  test("that is no longer true is taken back", async () => {
    const { post, owed } = await subscribed("a");
    await post([matter("one"), matter("two")]);
    await post([matter("one")], [], "other");
    await post([], ["one"]);
    expect(await owed()).toEqual(["other one a", "plan two a"]);
  });

  test("that has arrived may come up again, but not a wait, even if it was over in between", async () => {
    const { outbox, post, owed, rows } = await subscribed("a", "b");
    const both = [matter("question"), matter("wait", { kind: "wait" })];
    await post(both);
    for (const row of await rows()) if (row.target === "a") await outbox.settle(row);
    expect(await owed()).toEqual(["plan question b", "plan wait b"]);
    await post([], ["wait"]);
    await post(both);
    await outbox.revive("a");
    expect(await owed()).toEqual(["plan question b", "plan question a", "plan wait b"]);
  });

  test("is forgotten after two weeks", async () => {
    const { db, outbox, post, owed, rows, clock } = await subscribed("a");
    await post([matter("old")]);
    clock.now++;
    await post([matter("kept"), matter("sent")]);
    clock.now = START + KEPT_MS;
    expect(await owed()).toEqual(["plan kept a", "plan sent a"]);
    await outbox.settle((await rows())[1]);
    expect(await db.read((sql) => sql.selectFrom("outbox").select("topic").execute())).toEqual([{ topic: "kept" }]);
  });
});

describe("a target", () => {
  test("is owed nothing from before it was there", async () => {
    const { outbox, post, owed } = await subscribed();
    await post([matter("before")]);
    await outbox.subscribe("home", ["a"]);
    await post([matter("after")]);
    expect(await owed()).toEqual(["plan after a"]);
  });

  test("is owed once while any home has it, and nothing when none has", async () => {
    const { outbox, post, owed } = await subscribed("a", "b");
    await outbox.subscribe("far", ["b"]);
    await post([matter("one")]);
    await outbox.subscribe("home", []);
    expect(await owed()).toEqual(["plan one b"]);
    await outbox.subscribe("far", ["c"]);
    expect(await owed()).toEqual([]);
  });

  test("that came along from a file is replaced by those of the first home that speaks", async () => {
    const { outbox, post, owed } = await subscribed();
    await outbox.subscribe(OWN_HOME, ["old"]);
    await outbox.subscribe("home", ["new"]);
    await post([matter("one")]);
    expect(await owed()).toEqual(["plan one new"]);
  });
});

describe("what has not arrived", () => {
  const waiting = { target: "a", kind: "question", at: iso(START), state: "waiting", tries: 0, error: null };

  test("is shown for a plan with what concerns no plan", async () => {
    const { outbox, post } = await subscribed("a");
    await post([matter("one"), matter("two", { kind: "done", plan: "other" })]);
    await post([matter("three", { kind: "login", plan: null })]);
    const kinds = async (plan?: string) => (await outbox.undelivered(plan)).map(({ kind }) => kind);
    expect(await kinds("plan")).toEqual(["question", "login"]);
    expect(await kinds()).toEqual(["question", "done", "login"]);
  });

  test("waits behind the first for its target, and shows why that fails", async () => {
    const { outbox, post, rows } = await subscribed("a", "b");
    await post([matter("one"), matter("two")]);
    expect(await outbox.fail((await rows())[0], { error: "Down." })).toBe(true);
    const failing = { ...waiting, state: "failing", error: "Down.", nextTry: iso(START + 1000) };
    const other = { ...waiting, target: "b", nextTry: iso(START) };
    expect(await outbox.undelivered()).toEqual([{ ...failing, tries: 1 }, other, failing, other]);
  });

  test("is held until a time, or until it is tried", async () => {
    const { outbox, post, rows, clock } = await subscribed("a");
    await post([matter("one")]);
    await outbox.note((await rows())[0], { held_until: START + 5 });
    expect(await outbox.undelivered()).toEqual([{ ...waiting, state: "held", nextTry: iso(START + 5) }]);
    clock.now += 5;
    expect(await outbox.undelivered()).toEqual([{ ...waiting, nextTry: iso(START) }]);
    await outbox.fail((await rows())[0], { error: "Down." });
    expect(await rows()).toMatchObject([{ held_until: null }]);
  });

  test("is given up at last, which lets the next go, until its target is revived", async () => {
    const { outbox, post, rows, clock } = await subscribed("a", "b");
    await post([matter("one"), matter("two")]);
    const goesOn = [];
    for (let n = 0; n < 4; n++) goesOn.push(await outbox.fail((await rows())[0], { error: "No.", refused: true }));
    expect(goesOn).toEqual([true, true, true, false]);
    const [first] = await outbox.undelivered();
    expect(first).toEqual({ ...waiting, state: "given_up", tries: 4, error: "No.", nextTry: null });
    await outbox.revive("b");
    expect(firstFor(await rows(), "a")).toMatchObject({ topic: "two" });
    clock.now++;
    await outbox.revive("a");
    expect((await outbox.undelivered())[0]).toEqual({ ...waiting, nextTry: iso(START + 1) });
  });
});
