// What the door reads later than it happened must still be taken as it was then.

import { expect, test } from "vitest";
import { until } from "../support/world.ts";
import { CHANNEL } from "./server.ts";
import { asksFirst, discordWorld, POST, repeats, saying } from "./support.ts";

test("each turn of one session is told with its own last words, and a silent turn with none", async () => {
  const { d, w, start } = await discordWorld({
    roles: { reviewer: null },
    owner: async (t) => {
      t.write(t.n < 3 ? `try-${t.n}` : "hello.txt");
      if (t.n !== 2) await t.say(`Words of turn ${t.n}.`);
    },
  });
  expect((await w.run()).code).toBe(0);
  await start();
  await d.sees("steadyhand merge greet");
  expect(d.matching("Owner · G1").map(({ content }) => content.split("\n")[1])).toEqual([
    "Words of turn 1.",
    "Words of turn 3.",
  ]);
});

test("a yes that was written while the question was on its way does not accept its work, and one below it does", async () => {
  const { d, w, start } = await discordWorld({ roles: { reviewer: null } });
  d.trap(POST, { ...saying("Do you accept the work?"), before: () => d.write(d.threads()[0].id, "yes") });
  await start();
  await w.run("# Judge\n\n## Goal: Greet\n\n- It is polite.\n");
  const { channel_id: thread } = await until(
    () => d.matching("Message 1 is stored")[0] ?? d.matching("You answered")[0],
  );
  expect(await w.kinds()).not.toContain("question.answered");
  d.write(thread, "yes");
  await d.sees("steadyhand merge judge");
});

test("a gateway that asks for a reconnect, and then refuses an identify, loses no reply", async () => {
  const { d, w, start } = await discordWorld({ owner: asksFirst });
  await Promise.all([start(), w.run()]);
  const { channel_id: thread } = await d.sees("Question");
  d.line.askToReconnect();
  d.write(thread, "G9: Hello?");
  await d.sees("G9", thread);
  await until(() => d.line.connected() === 1);
  expect(d.line.identified()).toBe(1);

  d.line.refuseIdentify();
  d.line.drop({ forget: true });
  d.write(thread, "Ahoy.");
  await d.sees("steadyhand merge greet");
  expect(repeats(d)).toEqual([]);
});

test("a channel that was cleared in one go gets its pinned message back", async () => {
  const { d, start } = await discordWorld();
  await start();
  const pinned = () => d.said(CHANNEL).find((each) => each.pinned && !each.deleted);
  const { content } = await until(pinned);
  d.purge(CHANNEL);
  expect((await until(pinned)).content).toBe(content);
});
