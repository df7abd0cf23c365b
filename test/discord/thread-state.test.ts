// A thread goes on from what an earlier version stored about it.

import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { digest } from "../../src/discord/context.ts";
import { asksOf } from "../../src/discord/rules/replies.ts";
import { readThreadState } from "../../src/discord/thread-state.ts";
import { openStore } from "../../src/store/store.ts";
import { until } from "../support/world.ts";
import { scratchFolder } from "../system/support.ts";
import { USER } from "./server.ts";
import { asksFirst, discordWorld, pings } from "./support.ts";

async function storeIn(home: string) {
  const store = await openStore(home, { create: false, url: null });
  onTestFinished(() => store.close());
  return store;
}

test("the question that a released store has open gets today's id, and all else stays", async () => {
  const home = scratchFolder();
  copyFileSync(join(import.meta.dirname, "../store/releases/0.1.0-schema-5.db"), join(home, "store.db"));
  const store = await storeIn(home);
  const old = await store.rooms.record("thread asking");
  const keep = async () => {
    const kept = { value: old, set: async (change) => void Object.assign(kept, { value: change }) };
    return kept;
  };
  const asked = asksOf((await store.plans.read("asking")).plan).map(({ identity }) => digest(identity));
  expect(asked).toHaveLength(1);
  expect(old.asked).not.toEqual(asked);

  const { value } = await readThreadState({ store, keep }, "asking");
  const marks = old.marks.map((mark) => (mark.ask === old.asked[0] ? { ...mark, ask: asked[0] } : mark));
  expect(value).toEqual({ ...old, asked, marks });
});

test("a question that was stored by its words is not posted again, and a reply answers it", async () => {
  const { d, w, start } = await discordWorld({ owner: asksFirst });
  const [api] = await Promise.all([start(), w.run()]);
  const question = await d.sees("Question");
  const store = await storeIn(w.home);
  const state = await until(async () => {
    const stored = await store.rooms.record("thread greet");
    return stored.marks.some(({ id }) => id === question.id) && JSON.stringify(stored);
  });
  const { plan } = await store.plans.read("greet");
  const [{ step, attempt }] = plan.goals;
  const byWords = digest(JSON.stringify([1, "question", "G1", step.question.text, attempt]));
  const old = state.replaceAll(digest(asksOf(plan)[0].identity), byWords);
  expect(JSON.parse(old).asked).toEqual([byWords]);
  await api.stop("SIGKILL");
  await store.rooms.keep(await store.rooms.speaker(), "thread greet", JSON.parse(old));

  await start();
  await w.cli("steer", "note", "Back again.");
  await d.sees("Back again.");
  d.write(question.channel_id, "Ahoy.", { replyTo: question });
  await d.sees("steadyhand merge greet");
  expect(d.matching("Question")).toHaveLength(1);
  expect(pings(d)).toEqual([USER]);
});

test("a reply to a settled question does not answer a later one about the same thing", async () => {
  const { d, w, start } = await discordWorld({ owner: asksFirst });
  await w.start(["plan", "-"], { input: "# Judge\n\n## Goal: Greet\n\n- It is polite.\n" }).result;
  await start();
  const first = await d.sees("Draft");
  await w.cli("steer", "reword", "G1", "Wave", "--reason", "So.");
  await d.sees("**G1 Wave**");
  await w.cli("steer", "reword", "G1", "Greet", "--reason", "So.");
  await until(() => d.matching("**G1 Greet**").length === 2);
  d.write(first.channel_id, "yes", { replyTo: first });
  await d.sees("What you replied to is settled");
  expect((await w.status()).status).toBe("draft");
});
