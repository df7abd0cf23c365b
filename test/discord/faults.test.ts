import { expect, test } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { freeze } from "../faults/support.ts";
import { serve } from "../support/serve.ts";
import { ONE_GOAL, until } from "../support/world.ts";
import { BOT, CHANNEL, STRANGER, USER } from "./server.ts";
import { asksFirst, discordWorld, logs, POST, pings, repeats, saying } from "./support.ts";

/** A plan that has asked its question in its thread. */
async function asking(options, prepare = () => {}) {
  const made = await discordWorld({ owner: asksFirst, ...options });
  prepare(made.d);
  const [api] = await Promise.all([made.start(), made.w.run()]);
  const note = (text) => api.post("/plans/greet/note", { text });
  return { ...made, api, note, thread: (await made.d.sees("Question")).channel_id };
}

test("replies are read once across a gateway that is resumed, and one whose session is lost", async () => {
  const { d, w, thread } = await asking({
    owner: (t) => (t.n === 1 ? t.report("blocked", "Which?") : t.gate("working")),
  });
  d.line.drop();
  d.write(thread, "First.");
  await w.reached("working");
  expect(d.line.identified()).toBe(1);

  d.line.drop({ forget: true });
  d.write(thread, "Second.");
  for (let n = 0; n < 120; n++) d.write(thread, `Chatter ${n}`, { user: STRANGER });
  d.write(thread, "Third.");
  await until(() => d.line.identified() === 2);
  d.write(thread, "Fourth.");
  await d.sees("Message 3 is stored");
  const heard = (await w.log()).flatMap(({ data }) => data.answer ?? data.text ?? []);
  expect(heard).toEqual(["First.", "Second.", "Third.", "Fourth."]);
  expect(repeats(d)).toEqual([]);
});

test("a lost answer, server errors and a burst lose no message, repeat none and keep their order", async () => {
  const { d, note, thread } = await asking({}, (d) => {
    d.trap("POST /channels/:/messages/:/threads", { after: (response) => response.destroy() });
    d.trap(POST, { ...saying("Question"), after: (response) => response.destroy() });
  });
  d.trap(POST, { ...saying("Note 2."), refuse: [502, 0, "Bad Gateway"], times: 5 });
  d.trap(POST, {
    ...saying("Note 4."),
    refuse: [400, 200000, "Message was blocked by automatic moderation"],
    times: 99,
  });
  for (let n = 0; n < 12; n++) await note(`Note ${n}.`);
  await d.sees("Note 11.");
  const notes = d
    .said(thread)
    .flatMap(({ content }) => /Note (\d+)/.exec(content)?.[1] ?? /refused/.exec(content) ?? []);
  expect(notes.join(" ")).toBe("0 1 2 3 refused 5 6 7 8 9 10 11");
  expect(d.threads()).toHaveLength(1);
  expect(pings(d)).toEqual([USER]);
  expect(d.requests.filter(({ status }) => status === 429)).toEqual([]);
});

test("a deleted message is posted again, an archived thread is woken, and a deleted one is replaced", async () => {
  const { d, api, thread } = await asking();
  const [progress, board] = [await d.sees("(`greet`)"), await until(() => d.said().find(({ pinned }) => pinned))];
  d.remove(progress);
  d.remove(board);
  const again = await d.sees("(`greet`)", thread);
  await until(() => d.said().find(({ pinned, deleted }) => pinned && !deleted));

  await api.post("/plans/greet/pause", {});
  await d.sees("Paused.");
  d.archive(thread);
  await until(() => again.content.includes("**paused**"));
  expect(d.requests.filter(({ route }) => route === "PATCH /channels/:")).toMatchObject([{ status: 200 }]);

  d.removeThread(thread);
  const [, question] = await until(() => d.matching("Question").length === 2 && d.matching("Question"));
  expect(d.threads()).toMatchObject([{ id: question.channel_id }]);
  await api.post("/plans/greet/resume", {});
  d.write(question.channel_id, "Ahoy.");
  await d.sees("steadyhand merge greet", question.channel_id);
  expect(pings(d)).toEqual([USER]);
});

test("a thread that a moderator locked is replaced, with the message that it refused", async () => {
  const { d, note, thread } = await asking();
  d.archive(thread, true);
  await note("Still here.");
  expect((await d.sees("Still here.")).channel_id).not.toBe(thread);
  expect(d.matching("Still here.")).toHaveLength(1);
});

test("slash commands, pins, edits, files and history that are refused hold up no question and no answer", async () => {
  const { d, api, note, thread } = await asking({}, (d) => {
    d.denied = new Set(["pin", "attach"]);
    const never = { refuse: [404, 0, "404: Not Found"], times: Infinity };
    for (const route of ["PUT /applications/:/commands", "PATCH /channels/:/messages/:", "GET /channels/:/messages"])
      d.trap(route, never);
  });
  d.write(thread, "Ahoy.");
  await d.sees("steadyhand merge greet");
  await note(`${"Long. ".repeat(2800)}The end.`);
  await d.sees("The end.");
  await logs(api, `the bot lacks "Attach Files", "Pin Messages" in channel ${CHANNEL} ("discord.channel")`);
  await logs(api, '"applications.commands"');
});

test("only one serve speaks, another takes over from a frozen one, and that one says nothing more when it wakes", async () => {
  const { d, w, api, thread } = await asking({ limits: { leaseSeconds: 2 } });
  const second = await serve(w);
  await logs(second, "another `serve` speaks to it");
  expect(d.line.identified()).toBe(1);

  await d.sees("needs you", CHANNEL);
  await d.sees("**needs you**", thread);
  await freeze(w, api);
  await logs(second, "connected as steady");
  d.write(thread, "Ahoy.");
  await d.sees("You answered: Ahoy.");
  api.child.kill("SIGCONT");
  await logs(api, "Another `serve` speaks to Discord now");
  await d.sees("steadyhand merge greet");
  await until(() => d.line.connected() === 1);
  expect(repeats(d)).toEqual([]);
  expect((await w.kinds()).filter((kind) => /^(question|message)/.test(kind))).toEqual([
    "question.asked",
    "question.answered",
  ]);
});

test("a mention or a reply that was acted on just before a crash is not acted on again", async () => {
  const { d, w, start } = await discordWorld({
    owner: (t) => (t.n === 1 ? t.report("blocked", "Which?") : t.gate("working")),
  });
  const first = await start();
  await d.sees("Plans");
  d.write(CHANNEL, `<@${BOT}> ${ONE_GOAL}`);
  await d.press(await d.sees("Draft"), "Accept");
  const { channel_id: thread } = await d.sees("Question");
  d.write(thread, "Ahoy.");
  await d.sees("You answered");
  await first.stop("SIGKILL");

  // As if the crash had come between each commit and the cursor's move.
  const store = await openStore(w.home, { create: false });
  const holder = await store.rooms.speaker();
  for (const name of [`room ${CHANNEL}`, "thread greet"]) {
    await store.rooms.keep(holder, name, { ...(await store.rooms.record(name)), read: "0", handled: [] });
  }
  await store.close();
  const second = await start();
  d.write(thread, "Last.");
  d.write(CHANNEL, `<@${BOT}>`);
  await Promise.all([d.sees("Message 1 is stored"), d.sees("Mention me with what")]);
  expect((await second.get("/plans")).items).toHaveLength(1);
  expect((await w.log()).flatMap(({ data }) => data.answer ?? data.text ?? [])).toEqual(["Ahoy.", "Last."]);
});

test("an event that makes discord.js throw, and a long rate limit, stop neither serve nor its exit", async () => {
  const { d, api, note } = await asking();
  d.line.sendRaw("MESSAGE_CREATE", null);
  await note("After the fault.");
  await d.sees("After the fault.");
  await until(() => d.line.identified() === 2 && d.line.connected() === 1);
  const limit = d.trap(POST, { ...saying("Held"), rateLimit: 3600 });
  await note("Held.");
  await until(() => limit.left === 0);
  expect((await api.stop()).code).toBe(0);
  expect(repeats(d)).toEqual([]);
});
