// The seven rules of a running turn. Each test holds or fails the real request, and clicks the real control.

import { expect, test } from "vitest";
import { ONE_GOAL, until } from "../support/world.ts";
import { button, drawn, field, link, PNG, sees, workspace } from "./browser.ts";

const WAITS = "Send waits while this turn runs.";

const box = (page) => field(page, "Message");
const pending = (page) => page.getByRole("region", { name: "Reply in progress" });
const quick = (page) => button(page, "Continue");
const reopened = (page) => quick(page).and(page.locator(":enabled")).waitFor();
const replies = (page) => page.locator(".said").allInnerTexts();
const turnsOf = async (server, id) => (await server.get(`/sessions/${id}`)).turns;

async function send(page, text) {
  await reopened(page);
  await box(page).fill(text);
  await button(page, "Send").click();
}

async function expectClosed(page) {
  await drawn(page);
  expect(await button(page, "Send").isDisabled()).toBe(true);
  expect(await quick(page).isDisabled()).toBe(true);
}

function posts(page, end) {
  const seen = [];
  page.on("request", (request) => request.method() === "POST" && request.url().endsWith(end) && seen.push(request));
  return seen;
}

/** Holds every read under `path` from now on. Each is listed, for the test to answer. */
async function holdReads(page, path) {
  const held = [];
  const matches = typeof path === "string" ? (url) => url.pathname === path : path;
  await page.route(matches, (route) => (route.request().method() === "GET" ? void held.push(route) : route.fallback()));
  return held;
}

/** Answers a held read, and waits until the page has the answer. */
async function answer(page, route, json) {
  await route.fulfill({ json });
  await (await route.request().response()).finished();
  await drawn(page);
}

/** A chat whose first turn has reached the gate `one`. */
async function running(options) {
  const all = await workspace(options);
  const id = await all.chat();
  const page = await all.tab(`/chat/${id}`);
  await send(page, "gate:one");
  await all.w.reached("one");
  await sees(page, "Heard: gate:one");
  return { ...all, id, page };
}

test("1: Send, Enter and quick prompts wait for a running turn, also after a reload and in a second tab", async () => {
  const { w, server, id, page, tab } = await running();
  const second = await tab(`/chat/${id}`);
  const sent = [posts(page, "/turns"), posts(second, "/turns")];
  const tryToSend = async (one) => {
    await sees(one, WAITS);
    await box(one).fill("Too early");
    await box(one).press("Enter");
    await expectClosed(one);
    expect(await box(one).inputValue()).toBe("Too early");
    expect(await pending(one).getByRole("button").allInnerTexts()).toEqual(["Adjust", "Interrupt"]);
  };
  await tryToSend(second);
  await tryToSend(page);

  // Until the first read after a reload has come, nothing says that the session is free.
  const held = await holdReads(page, `/api/sessions/${id}`);
  await page.reload();
  await sees(page, "Send waits until it is known");
  await box(page).press("Enter");
  await expectClosed(page);
  await answer(page, await until(() => held[0]), await server.get(`/sessions/${id}`));
  await tryToSend(page);
  expect(sent.flat()).toEqual([]);

  // What sends nothing stays open.
  await second.locator("[type=file]").setInputFiles({ name: "dot.png", mimeType: "image/png", buffer: PNG });
  await button(second, "Remove dot.png").click();
  expect(await button(second, "Make this a plan").isEnabled()).toBe(true);

  w.open("one");
  await reopened(second);
  await box(second).press("Enter");
  await sees(second, "Heard: Too early");
});

test("1: a goal's steer, queue and inbox stay open while its turn runs", async () => {
  const { w, server, tab, plan } = await workspace({
    owner: (t) =>
      t
        .update({ sessionUpdate: "tool_call", toolCallId: "1", title: "ls", status: "completed" })
        .then(() => t.gate("work")),
  });
  const id = await plan(ONE_GOAL);
  await w.reached("work");
  const page = await tab(`/plans/${id}/goals/G1/transcript`);
  for (const delivery of ["Inbox", "Queue", "Steer"]) {
    await page.getByRole("radio", { name: delivery }).check();
    await field(page, "Say something to this goal").fill(`By ${delivery}`);
    await button(page, "Send").click();
    await sees(page.getByRole("list", { name: "Your messages" }), `By ${delivery}`);
    await until(async () => (await field(page, "Say something to this goal").inputValue()) === "");
  }
  const { messages } = await server.get(`/plans/${id}/goals/G1`);
  expect(messages.map(({ delivery, text }) => `${delivery}: ${text}`)).toEqual([
    "inbox: By Inbox",
    "queue: By Queue",
    "steer: By Steer",
  ]);
  await sees(page, "Arrived");
});

/** The page believes that the session is free, and all its reads hang, when its send meets another's turn. */
async function refusedSend() {
  const all = await workspace();
  const { w, server } = all;
  const id = await all.chat();
  const page = await all.tab(`/chat/${id}`);
  await reopened(page);
  const idle = await server.get(`/sessions/${id}`);
  const held = await holdReads(page, (url) => url.pathname.startsWith("/api/sessions"));
  const turn = (await server.post(`/sessions/${id}/turns`, { text: "gate:one" })).json.id;
  await w.reached("one");

  await page.locator("[type=file]").setInputFiles({ name: "dot.png", mimeType: "image/png", buffer: PNG });
  await page.getByAltText("dot.png").waitFor();
  await box(page).fill("Mine");
  await button(page, "Send").evaluate((element) => {
    window.wasDisabled = [];
    const note = (changes) => window.wasDisabled.push(...changes.map(({ oldValue }) => oldValue !== null));
    new MutationObserver(note).observe(element, { attributeFilter: ["disabled"], attributeOldValue: true });
  });
  await button(page, "Send").click();
  await pending(page).waitFor();
  const reads = () => held.filter((route) => route.request().url().endsWith(id));
  return { ...all, id, page, turn, idle, reads };
}

test("2: a refused send is withdrawn, keeps its draft, and shows the turn that refused it", async () => {
  const { server, id, page, idle, reads } = await refusedSend();
  // This read began before the turn did.
  await answer(page, await until(() => reads()[0]), idle);
  expect(await page.locator(".asked").count()).toBe(0);
  expect(await pending(page).count()).toBe(1);

  await answer(page, await until(() => reads()[1]), await server.get(`/sessions/${id}`));
  await sees(page, "Heard: gate:one");
  expect(await page.locator(".asked").allInnerTexts()).toEqual(["gate:one"]);
  expect(await pending(page).count()).toBe(1);
  expect(await box(page).inputValue()).toBe("Mine");
  expect(await page.getByAltText("dot.png").count()).toBe(1);
  // It closed once, and never opened.
  expect(await page.evaluate(() => window.wasDisabled)).toEqual([false]);
});

test("3: Adjust and Interrupt act on exactly that turn while every read hangs", async () => {
  const { server, id, page, turn } = await refusedSend();
  const sent = posts(page, "");
  await button(page, "Adjust").click();
  await field(page, "What should it do differently?").fill("Shorter");
  await button(page, "Tell it").click();
  await sees(pending(page).getByRole("listitem"), "Shorter");
  await button(page, "Interrupt").click();
  await reopened(page);

  const base = `${server.url}/api/sessions/${id}/turns/${turn}`;
  expect(sent.map((request) => request.url())).toEqual([`${base}/adjust`, `${base}/interrupt`]);
  expect(await turnsOf(server, id)).toMatchObject([
    { id: turn, state: "interrupted", adjustments: [{ text: "Shorter" }] },
  ]);
});

test("4: a failed read keeps the reply, says so, and is tried again after 1 s, doubling up to 10 s", async () => {
  const { w, server, id, page } = await running();
  await box(page).fill("Next");
  await server.when(`/sessions/${id}`, ({ turns }) => turns[0].state === "running");
  await page.clock.install();
  await page.clock.pauseAt(Date.now() + 10_000);
  await page.evaluate(() => {
    const { fetch } = window;
    window.readAt = [];
    window.fetch = (url, init) => {
      if (/^\/api\/sessions\/[^/]+$/.test(url)) window.readAt.push(Date.now());
      return fetch(url, init);
    };
  });
  const held = await holdReads(page, `/api/sessions/${id}`);
  w.open("one");
  await server.when(`/sessions/${id}`, ({ activeTurnId }) => activeTurnId === null);

  const waits = [1000, 2000, 4000, 8000, 10_000, 10_000];
  for (const [n, wait] of waits.entries()) {
    const route = await until(() => held[n]);
    await (n % 2 ? route.abort() : route.fulfill({ status: 503, json: { error: { code: "STORE_BUSY" } } }));
    await page.locator(`[data-failures="${n + 1}"]`, { hasText: "its turn may still be running" }).waitFor();
    expect(await pending(page).count()).toBe(1);
    expect(await button(page, "Send").isDisabled()).toBe(true);
    await page.clock.runFor(wait);
    expect(await page.evaluate(() => window.readAt.length)).toBe(n + 2);
  }
  const readAt = await page.evaluate(() => window.readAt);
  expect(readAt.slice(1).map((at, n) => at - readAt[n])).toEqual(waits);

  await page.clock.resume();
  await (await until(() => held[waits.length])).continue();
  await reopened(page);
  expect(await pending(page).count()).toBe(0);
  expect(await page.getByText("could not be read").count()).toBe(0);
  expect(await replies(page)).toEqual(["Heard: gate:one The end."]);
});

test("5: Adjust shows that it arrived; Interrupt reopens Send with the draft, and a late read revives nothing", async () => {
  const { server, id, page } = await running();
  await box(page).fill("My draft");
  await button(page, "Adjust").click();
  await field(page, "What should it do differently?").fill("Shorter");
  const adjusts = posts(page, "/adjust");
  await page.keyboard.press("Control+Enter"); // both the box and its form listen for this key
  await sees(pending(page), "Arrived");
  expect(adjusts).toHaveLength(1);
  await sees(page, "Steered: Shorter");
  await expectClosed(page);

  const stale = await server.get(`/sessions/${id}`);
  expect(stale.activeTurnId).not.toBeNull();
  const held = await holdReads(page, `/api/sessions/${id}`);
  await button(page, "Interrupt").click();
  await reopened(page);
  await answer(page, await until(() => held[0]), stale);

  expect(await pending(page).count()).toBe(0);
  expect(await page.getByText("Interrupted").count()).toBe(1);
  expect(await replies(page)).toEqual(["Heard: gate:one", "Steered: Shorter"]);
  expect(await box(page).inputValue()).toBe("My draft");
  expect(await button(page, "Send").isEnabled()).toBe(true);
});

test("6: leaving and coming back shows one whole reply, and one session never blocks another", async () => {
  const { w, server, id, page, chat, plan } = await running({
    owner: async (t) => {
      await t.say("Before.");
      await t.gate("work");
      await t.say(" After.");
      await t.gate("rest");
    },
  });
  const other = await chat();
  await plan(ONE_GOAL);
  const go = (href) => page.locator(`.side a[href="${href}"]`).click();
  const toGoal = async () => {
    await go("/plans/greet");
    await link(page, "Write the greeting").click();
    await link(page, "Transcript").click();
  };
  await box(page).fill("Kept");
  await page.locator("[type=file]").setInputFiles({ name: "dot.png", mimeType: "image/png", buffer: PNG });

  await go(`/chat/${other}`);
  await send(page, "Elsewhere");
  await sees(page, "Heard: Elsewhere The end.");
  await toGoal();
  await sees(page, "Before.");
  await field(page, "Say something to this goal").fill("For the goal");
  expect(await button(page, "Send").isEnabled()).toBe(true);

  await go(`/chat/${id}`);
  await sees(page, "Heard: gate:one");
  await expectClosed(page);
  expect(await pending(page).count()).toBe(1);
  expect(await replies(page)).toEqual(["Heard: gate:one"]);

  // The page that is read holds the words that also come as an event while it is held.
  const held = await holdReads(page, "/api/plans/greet/goals/G1/transcript");
  await toGoal();
  const route = await until(() => held[0]);
  w.open("work");
  w.open("one");
  await server.when("/plans/greet/goals/G1/transcript", ({ items }) => items.at(-1).text.includes("After."));
  await server.when(`/sessions/${id}`, ({ activeTurnId }) => activeTurnId === null);
  await page.locator(`.side a[href="/chat/${id}"] .status`).waitFor({ state: "detached" });
  await route.continue();
  await sees(page, "After.");
  expect(await replies(page)).toEqual(["Before. After."]);
  expect(await field(page, "Say something to this goal").inputValue()).toBe("For the goal");

  await go(`/chat/${id}`);
  await reopened(page);
  await sees(page, "The end.");
  expect(await replies(page)).toEqual(["Heard: gate:one The end."]);
  expect(await pending(page).count()).toBe(0);
  expect(await box(page).inputValue()).toBe("Kept");
  expect(await page.getByAltText("dot.png").count()).toBe(1);
});

test("7: an attached session's composer stays open, posts a follow-up once, and offers no Interrupt", async () => {
  const { server, chat, tab } = await workspace();
  const id = await chat({ mode: "attached" });
  const page = await tab(`/chat/${id}`);
  await reopened(page);
  const held = [];
  await page.route("**/turns", (route) => void held.push(route));
  await box(page).fill("First");
  await box(page).press("Enter");
  await until(() => held[0]);
  await box(page).press("Enter");
  await button(page, "Send").click();
  await drawn(page);
  expect(held).toHaveLength(1);
  await held[0].continue();
  await sees(page, "Queued");
  await page.unroute("**/turns");

  // The harness has taken the first follow-up up.
  await page.route(`**/api/sessions/${id}`, async (route) => {
    const json = await server.get(`/sessions/${id}`);
    json.turns[0].state = "running";
    await route.fulfill({ json: { ...json, activeTurnId: json.turns[0].id } });
  });
  await send(page, "Second");
  await pending(page).waitFor();
  expect(await page.getByRole("button", { name: /Interrupt|Adjust/ }).count()).toBe(0);
  await send(page, "Third");
  await sees(page.locator(".asked"), "Third");
  await server.when(`/sessions/${id}`, ({ turns }) => turns.length === 3);
  expect((await turnsOf(server, id)).map(({ text }) => text)).toEqual(["First", "Second", "Third"]);
});

test("a send whose answer is lost keeps its draft, and sending it again makes one turn", async () => {
  const { server, chat, tab } = await workspace();
  const id = await chat();
  const page = await tab(`/chat/${id}`);
  await reopened(page);
  await holdReads(page, `/api/sessions/${id}`);
  const loseAnswer = async (route) => {
    await server.post(`/sessions/${id}/turns`, route.request().postDataJSON());
    await route.abort();
  };
  await page.route("**/turns", loseAnswer, { times: 1 });
  await send(page, "Once");
  await sees(page, "The server did not answer.");
  expect(await box(page).inputValue()).toBe("Once");
  await server.when(`/sessions/${id}`, ({ activeTurnId }) => activeTurnId === null);

  await button(page, "Send").click();
  await pending(page).waitFor();
  expect(await box(page).inputValue()).toBe("");
  expect(await turnsOf(server, id)).toHaveLength(1);
});
