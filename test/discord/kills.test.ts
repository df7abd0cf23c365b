import { expect, test } from "vitest";
import { serve } from "../support/serve.ts";
import { ONE_GOAL } from "../support/world.ts";
import { BOT, CHANNEL, USER } from "./server.ts";
import { asksFirst, discordWorld, POST, pings, repeats } from "./support.ts";

test("a serve that is killed at each message, before and after Discord takes it by turns, loses and repeats none", async () => {
  const { d, w } = await discordWorld({ owner: asksFirst, roles: { reviewer: null } });
  let api = serve(w);
  await d.sees("Plans");
  async function kill() {
    const dead = (await api).stop("SIGKILL");
    api = dead.then(() => {
      d.forgetNonces();
      return serve(w);
    });
    await dead;
  }
  const tried = new Set();
  const firstTry =
    (turn) =>
    ({ body }) =>
      tried.size % 2 === turn && !tried.has(body.nonce) && tried.add(body.nonce);
  d.trap(POST, { times: Infinity, when: firstTry(0), after: kill });
  d.trap(POST, {
    times: Infinity,
    when: firstTry(1),
    before: () => kill().then(() => Promise.reject(new Error("lost"))),
  });

  d.write(CHANNEL, `<@${BOT}> ${ONE_GOAL}`);
  const { channel_id: thread } = await d.sees("Draft");
  d.write(thread, "yes");
  await d.sees("Question");
  d.write(thread, "Ahoy.");
  await d.sees("steadyhand merge greet");
  await api;

  const told = d.said(thread).map(({ content }) => content.split("\n")[1]);
  expect(told.filter((line) => !line.startsWith("Greet (")).map((line) => line.split(" ", 2).join(" "))).toEqual([
    "The draft",
    "Started: Write",
    "The owner",
    "G1 (Write",
    "You answered:",
    "`test -f",
    "Landed as",
    "Done: 1",
  ]);
  expect([d.threads().length, repeats(d), pings(d)]).toEqual([1, [], [USER]]);
});
