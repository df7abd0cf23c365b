import { expect, test } from "vitest";
import { DISCORD_LOCK } from "../../../src/store/discord-state.ts";
import { imageId } from "../../../src/store/sessions.ts";
import type { Store } from "../../../src/store/store.ts";
import type { Chunk } from "../../../src/store/transcripts.ts";
import { apart, evidenceOf, newPlan } from "../../core/plans.ts";
import { all, create, holder, newSite, note, range, refused, underWay } from "./stores.ts";

const chunk = (text: unknown): Chunk => ({ session: "s", role: "owner", kind: "text", text: String(text) });
const changes = async ({ feed }: Store) => (await feed.after(0))?.map(({ change }) => change);

test("a plan moves under a new name with all that belongs to it, and nothing of another", async () => {
  const [{ store: from }, { store: to, db }] = [await newSite(), await newSite()];
  await create(from, { id: "other" });
  const fence = await underWay(from, { text: "The brief.", goals: apart("One", "Two") });
  const { id: _, ...result } = evidenceOf("one", "commit");
  await from.evidence.add("plan", fence, "tree", result, {
    output: "Output.",
    report: { tests: [], namesAll: true, counts: null },
  });
  await from.transcripts.append("plan", fence, range(1, 450).map(chunk));
  const { plan, revision, entries } = await from.plans.commit("plan", note("Hi."), "k");
  const moved = { plan: { ...plan, id: "moved" }, revision };
  await to.moves.takePlan(from.moves, "plan", moved);

  expect(await to.plans.read("moved")).toEqual({ ...moved, live: [], driven: false });
  expect([await to.plans.ids("repo"), await to.plans.active()]).toEqual([["moved"], ["moved"]]);
  expect(await changes(to)).toEqual([{ type: "plan", id: "moved", revision }]);
  expect(await to.plans.commit("moved", note("Hi."), "k")).toMatchObject({ repeated: true, revision, entries });
  const parts = async (store: Store, id: string) => [
    await all(store.evidence.all(id)),
    await all(store.transcripts.read({ id, edition: 1 }, null)),
  ];
  expect(await parts(to, "moved")).toEqual(await parts(from, "plan"));
  expect(await db.read((sql) => sql.selectFrom("briefs").select("plan_id").execute())).toEqual([{ plan_id: "moved" }]);
});

test("a plan takes its thread and the rooms' records along, and overwrites none", async () => {
  const [{ store: from }, { store: to }] = [await newSite(), await newSite()];
  for (const { holders } of [from, to]) {
    await holders.beat(holder("door"), 30);
    await holders.tryLock(DISCORD_LOCK, "door");
  }
  const names = ["thread plan", "progress plan", "starter plan 12", "progress other", "room one", "room two"];
  for (const name of names) await from.rooms.keep("door", name, name);
  await from.rooms.mark("door", "plan", { thread: "t1" });
  await to.rooms.keep("door", "room two", "here");
  for (const [id, as] of [
    ["plan", "moved"],
    ["quiet", "quiet"],
  ]) {
    const { plan, revision } = await create(from, { id });
    await to.moves.takePlan(from.moves, id, { plan: { ...plan, id: as }, revision });
  }

  const expected = {
    "thread moved": "thread plan",
    "progress moved": "progress plan",
    "starter moved 12": "starter plan 12",
    "progress other": null,
    "room one": "room one",
    "room two": "here",
    "thread quiet": { revision: 1 },
  };
  for (const [name, record] of Object.entries(expected)) expect(await to.rooms.record(name), name).toEqual(record);
  expect(await to.rooms.threads()).toEqual(new Map([["t1", "moved"]]));
});

test("a plan does not take the place of one with its name", async () => {
  const [{ store: from }, { store: to }] = [await newSite(), await newSite()];
  const here = await create(to, { text: "Here." });
  const taking = to.moves.takePlan(from.moves, "plan", await create(from));
  expect(await refused(taking)).toBe('PLAN_EXISTS: There is a plan named "plan" already.');
  expect(await to.plans.read("plan")).toMatchObject(here);
});

test("a chat moves once, with its place, words and images", async () => {
  const [{ store: from }, { store: to }] = [await newSite(), await newSite()];
  const { repo, author, settings, base } = newPlan();
  const picture = { mimeType: "image/png", data: "AAAA" };
  await from.sessions.create({ id: "chat", repo, author, settings, base, mode: "managed", agent: "olly" });
  await from.holders.beat(holder("w1"), 30);
  await from.sessions.commit("chat", { type: "send", id: "t1", key: null, text: "Hi.", images: [] }, [picture]);
  await from.sessions.commit("chat", { type: "takeLease", holder: "w1" });
  await from.sessions.append("chat", 1, "t1", [chunk("Hello.")]);
  const { session, revision } = await from.sessions.read("chat");
  const take = () => to.moves.takeChat(from.moves, { ...session, place: "there" });
  expect([await take(), await take()]).toEqual([true, false]);

  await to.holders.beat(holder("w1"), 30);
  expect(await to.sessions.read("chat")).toEqual({ session: { ...session, place: "there" }, revision });
  expect(await to.sessions.image("chat", imageId(picture))).toEqual(picture);
  expect(await to.transcripts.between("chat", 0, 9)).toMatchObject([{ text: "Hello.", turn: "t1" }]);
  expect(await changes(to)).toEqual([{ type: "session", id: "chat", revision }]);
});
