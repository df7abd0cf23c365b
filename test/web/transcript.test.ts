// What a transcript says happened is what happened: to tools, messages, permissions and turns, in goals and chats.

import { expect, inject, test } from "vitest";
import { until } from "../support/world.ts";
import { button, field, PNG, sees } from "./browser.ts";
import { adjust, rows, sharedWorkspace } from "./chats.ts";

const shared = sharedWorkspace({
  roles: { planner: "c" },
  // The reviewer can be steered, and the owner cannot.
  agents: (w) => ({
    b: { command: process.execPath, args: [inject("fixtures").agent, w.control, "b"], env: { STEERABLE: "1" } },
  }),
  planner: (t) => t.propose([{ title: "From the chat", objective: "Do it.", criteria: [{ text: "Done." }] }]),
  owner: async (t) => {
    const plan = t.env.STEADYHAND_PLAN;
    const call = (toolCallId, title) =>
      t.update({ sessionUpdate: "tool_call", toolCallId, title, status: "in_progress" });
    const show = (toolCallId, status, text) =>
      t.update({
        sessionUpdate: "tool_call_update",
        toolCallId,
        status,
        content: [{ type: "content", content: { type: "text", text } }],
      });
    t.write("hello.txt");
    if (plan === "tools" && !t.has("tried")) {
      t.write("tried");
      await call("1", "npm test");
      await call("2", "npm run lint");
      await show("1", "in_progress", "Testing.");
      await show("2", "completed", "No lint.");
      // More than a page comes between the first call and the end of its output.
      for (let n = 0; n < 15; n++) await t.say(`Part ${n}.${" ".repeat(16_000)}\n\n`);
      await show("1", "failed", "Testing. 2 failed.");
      await t.gate("crash");
      process.exit(7);
    }
    if (plan === "tools") return t.say("Again.").then(() => t.gate("never"));
    if (t.prompt.includes("Queued words")) return t.say("On the queued one.").then(() => t.report("done"));
    if (t.prompt.includes("Second steer")) return t.say("On the second.");
    await t.say(t.prompt.includes("First steer") ? "On the first." : "Working.");
    await t.gate("never");
  },
  reviewer: async (t) => {
    await t.say("Reading.");
    await t.gate("review");
    await t.say("Read.");
    await t.approve();
  },
});

const shows = (page, expected) => expect.poll(() => rows(page), { timeout: 60_000 }).toEqual(expected);

test("a steer comes first and once, a queued message gets its own turn, and each says which role got it", async () => {
  const { w, server } = shared;
  const id = await shared.plan("Messages");
  const page = await shared.tab(`/plans/${id}/goals/G1/transcript`, { viewport: { width: 1280, height: 1400 } });
  const say = async (delivery, text) => {
    await page.getByRole("radio", { name: delivery }).check();
    await field(page, "Say something to this goal").fill(text);
    await button(page, "Send").click();
    await until(async () => (await field(page, "Say something to this goal").inputValue()) === "");
  };
  await sees(page, "Working.");
  await say("Queue", "Queued words");
  await say("Steer", "First steer");
  await sees(page, "On the first.");
  await say("Steer", "Second steer");
  await sees(page, "Reading.");
  await say("Steer", "Mind the spelling");
  await sees(page.getByRole("list", { name: "Your messages" }), "To the reviewer");
  w.open("review");
  await sees(page, /^Read\.$/);

  expect((await rows(page)).filter((row) => !row.endsWith("Prompt"))).toEqual([
    "Working.",
    "To the owner First steer",
    "On the first.",
    "To the owner Second steer",
    "On the second.",
    "To the owner Queued words",
    "On the queued one.",
    "Reading.",
    "To the reviewer Mind the spelling",
    "Read.",
  ]);
  const { messages } = await server.get(`/plans/${id}/goals/G1`);
  expect(messages.map(({ readBy }) => readBy)).toEqual(["owner", "owner", "owner", "reviewer"]);
});

test.each(["chat", "resumes", "plain"])(
  "adjustments that %s answers in text arrive once, and show in order",
  async (agent) => {
    const chat = await shared.chat(agent);
    await chat.send("gate:never Start.");
    const page = await chat.open();
    await sees(page, "Heard: gate:never Start.");
    const verb = agent === "chat" ? "Steered" : "Heard";
    for (const text of ["gate:never One.", "gate:never Two."]) {
      await adjust(page, text);
      await sees(page, `${verb}: ${text}`);
    }
    await button(page, "Interrupt").click();

    await shows(page, [
      "gate:never Start.",
      "Heard: gate:never Start.",
      "gate:never One. Arrived",
      `${verb}: gate:never One.`,
      "gate:never Two. Arrived",
      `${verb}: gate:never Two.`,
      "Interrupted",
    ]);
    const prompts = chat.prompts().map(({ text }) => text);
    if (agent === "chat") expect(prompts).toHaveLength(1);
    if (agent === "resumes")
      expect(prompts.map((text) => text.match(/Start|One|Two/g))).toEqual([["Start"], ["One"], ["Two"]]);
    // This one has lost the conversation, so it is told what was said, and is asked only the new thing.
    if (agent === "plain")
      expect(prompts[2]).toMatch(/The user: gate:never One.\n\nThe agent: .*One.\n\nThe user now says:\n\n.*Two.$/);
  },
);

test("an answer counts only for the request that was seen, and each request shows with its answer", async () => {
  const { server } = shared;
  const chat = await shared.chat();
  await chat.send("ask:ls ask:reset ask:push crash .");
  const page = await chat.open();
  const request = page.getByRole("region", { name: "Permission request" });
  await sees(request, "Run ls");

  // The page hears of nothing while the first request is answered elsewhere, and the second is made.
  const held = [];
  await page.route(`**/api${chat.path}`, (route) => void held.push(route));
  const { permission } = await server.get(chat.path);
  await server.post(`${chat.path}/permissions/${permission.id}`, { option: "no" });
  await server.when(chat.path, (now) => now.permission?.title === "Run reset");
  await button(page, "Allow").click();
  await request.getByRole("alert").waitFor();
  expect((await server.get(chat.path)).permission.title).toBe("Run reset");
  await page.unroute(`**/api${chat.path}`);
  await page.reload();

  // A key that is pressed twice does not answer the next request either.
  await sees(request, "Run reset");
  await button(page, "Reject").focus();
  await page.keyboard.press("Enter");
  await sees(request, "Run push");
  await page.keyboard.press("Enter");
  await page.keyboard.press("Tab");
  expect(await page.evaluate(() => document.activeElement.textContent)).toBe("Allow");
  await page.keyboard.press("Enter");
  await sees(page, "exited with code 7");
  expect((await rows(page)).slice(2)).toEqual([
    "Permission Run ls Reject",
    "Permission: no.",
    "Permission Run reset Reject",
    "Permission: no.",
    "Permission Run push Allow",
    "Permission: yes.",
    expect.stringMatching(/^Failed .*exited with code 7/),
  ]);
});

test("the planner gets every turn of a chat, or the dialog says what it does not get", async () => {
  const { w } = shared;
  const chat = await shared.chat();
  for (let n = 1; n <= 22; n++) await chat.send(`Wish ${n}.`).then(chat.idle);
  const page = await chat.open();
  const plan = async (lacking) => {
    const earlier = w.turns("planner").length;
    await button(page, "Make this a plan").click();
    await button(page, "Make a draft").waitFor();
    expect(await page.getByRole("dialog").getByRole("listitem").allInnerTexts()).toEqual(lacking);
    await button(page, "Make a draft").click();
    await page.waitForURL("**/plans/*");
    await page.goBack();
    return (await until(() => w.turns("planner")[earlier])).prompt;
  };
  const whole = await plan([]);
  for (let n = 1; n <= 22; n++)
    expect(whole).toContain(`The user: Wish ${n}.\n\nThe agent: Heard: Wish ${n}. The end.`);

  await chat.send("flood:0.0625", { images: [{ mimeType: "image/png", data: PNG.toString("base64") }] });
  await chat.idle();
  const cut = await plan(["The middle of 1 long message", "1 image"]);
  expect(cut).toMatch(/The user: Wish 1\..*The user: Wish 22\..*\[with 1 image, not given here]/s);
  expect(cut.match(/characters left out/g)).toHaveLength(1);
});

// Last, since it kills the server.
test("two tools at once each keep their output, and a crash of the agent or the worker is shown", async () => {
  const { w, server } = shared;
  const id = await shared.plan("Tools");
  const path = `/plans/${id}/goals/G1/transcript`;
  const live = await shared.tab(path, { viewport: { width: 1280, height: 1400 } });
  const { more } = await server.when(path, ({ items }) => items.at(-1)?.kind === "failed");
  expect(more).toBe(true);

  const paged = await shared.tab(path, { viewport: { width: 1280, height: 1400 } });
  for (const page of [live, paged]) {
    await button(page, "npm test Failed").click();
    await button(page, "npm run lint").click();
    expect((await rows(page)).filter((row) => !/^Part|Prompt$|^$/.test(row))).toEqual([
      "npm test Failed Testing. 2 failed.",
      "npm run lint No lint.",
    ]);
  }

  w.open("crash");
  await sees(live, "Again.");
  await shared.restart();
  await sees(live, "Its worker died");
  expect((await rows(live)).filter((row) => row.startsWith("This turn broke off"))).toEqual([
    expect.stringContaining("exited with code 7"),
    "This turn broke off Its worker died or stopped answering during this turn.",
  ]);
});
