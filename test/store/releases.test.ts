// What users stored with a release must open, whole, in every later one. For each release, releases/ has a store that
// it made and what its API answered about that store, less what depends on the day. Neither file is ever changed.
// A store to be kept here must have no lease held, since only the machine that made it can tell that the holder is dead.

import { copyFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openStore, type Store } from "../../src/store/store.ts";
import { dump } from "../faults/support.ts";
import { serve } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { scratchFolder } from "../system/support.ts";

const RELEASES = join(import.meta.dirname, "releases");
const versions = readdirSync(RELEASES).flatMap((name) => /^(.+)\.db$/.exec(name)?.[1] ?? []);

function homeWith(version: string): string {
  const home = scratchFolder();
  copyFileSync(join(RELEASES, `${version}.db`), join(home, "store.db"));
  return home;
}

async function open(home: string): Promise<Store> {
  const store = await openStore(home, { create: false, url: null });
  onTestFinished(() => store.close());
  return store;
}

test.each(versions)("a store made by %s opens whole, and takes new commits", async (version) => {
  const w = world();
  copyFileSync(join(RELEASES, `${version}.db`), join(w.home, "store.db"));
  const answers = JSON.parse(readFileSync(join(RELEASES, `${version}.json`), "utf8"));
  const api = await serve(w);

  for (const [path, answer] of Object.entries(answers)) expect(await api.get(path), path).toMatchObject(answer);
  const { revision } = answers["/plans/greet"];
  const note = async (...args) => (await w.cli("steer", "note", ...args, "--plan", "greet", "--json")).json.revision;
  expect([await note("Kept.", "--key", "first"), await note("New.")]).toEqual([revision, revision + 1]);
  expect((await w.cli("report", "greet")).stdout).toContain("`test -f hello.txt` passed");
  expect((await w.cli("steer", "drop", "G3", "--plan", "asking", "--reason", "Not needed")).code).toBe(0);
});

test.each(versions)("a store made by %s keeps every row of every table when it is opened", async (version) => {
  const home = homeWith(version);
  const { migrations, ...before } = await dump(home);
  await open(home);
  const after = await dump(home);
  expect(after).toMatchObject(before);
  expect(after.migrations.slice(0, migrations.length)).toEqual(migrations);
});

test("a store of schema 5 still tells of its notifications, its Discord threads and its workers", async () => {
  // A minute after it was made, since a notification is kept for two weeks.
  vi.setSystemTime("2026-12-25T20:51:24Z");
  onTestFinished(() => void vi.useRealTimers());
  const { outbox, rooms, workers } = await open(homeWith("0.1.0-schema-5"));

  expect((await outbox.targetsOf("")).sort()).toEqual(["dead", "live"]);
  const failing = { target: "dead", state: "failing", error: "it answered 429 Too Many Requests" };
  expect(await outbox.undelivered()).toMatchObject([
    { ...failing, kind: "done", tries: 4, nextTry: "2026-12-25T21:00:25.055Z" },
    { ...failing, kind: "question", tries: 0 },
  ]);
  expect(Object.fromEntries(await rooms.threads())).toEqual({
    "1586123917238468608": "greet",
    "1586123949408780288": "asking",
  });
  expect(await rooms.unsettled()).toEqual(["asking"]);
  expect(await rooms.record("progress greet")).toMatchObject({ id: "1586123917888585728" });
  expect(await workers.list()).toMatchObject([{ id: "e519722f", version: "0.1.0", parallel: 2, draining: false }]);
});

test("a store made by 0.2.0 still has its tips and its artifacts", async () => {
  const { tips, artifacts } = await open(homeWith("0.2.0"));

  const kept = await tips.list("repo-7419399078");
  expect(kept.map(({ text }) => text).sort()).toEqual([
    "Keep each greeting on one line.",
    "The tests need no install.",
  ]);
  const files = await Promise.all([...(await artifacts.sizes("sums")).keys()].map((id) => artifacts.read("sums", id)));
  expect(files.map(String).sort()).toEqual(["All add up.\n", "Tried 5 and -7.\n"]);
});
