// Every control that changes something makes its change once: when it is double-clicked, and when its reply is lost.

import { expect, test } from "vitest";
import { personaWorld } from "../persona/support.ts";
import { serve, withChatAgents } from "../support/serve.ts";
import { ONE_GOAL, until } from "../support/world.ts";
import { button, drawn, field, link, profile, sees, visit, workspace } from "./browser.ts";

/** These change nothing, or have no control. */
const NO_CONTROL = ["/api/login", "/api/persona/preview", "/api/plans/{id}/hand-over", "/api/plans/{id}/replace"];
const isChange = (request) => request.method() !== "GET" && !NO_CONTROL.includes(new URL(request.url()).pathname);

/** Gives a function that uses a control as `use` does, and sees that all which it sent was one request with one key. */
function watching(page, use) {
  const sent = [];
  let open = 0;
  page.on("request", (request) => isChange(request) && sent.push(request) && open++);
  for (const end of ["requestfinished", "requestfailed"]) page.on(end, (request) => isChange(request) && open--);
  const quiet = () => until(() => drawn(page).then(() => open === 0));
  async function change(control, ...more) {
    const from = sent.length;
    const requested = page.waitForRequest(isChange);
    requested.catch(() => {}); // a control that cannot be used says so first
    await use(control, { quiet, last: () => requested }, ...more);
    await quiet();
    const keys = new Set(sent.slice(from).map((request) => request.postDataJSON().key));
    expect([...keys], String(control)).toEqual([expect.any(String)]);
  }
  return { change, sent };
}

const doubleClicking = (page) => watching(page, (control, { last }) => control.dblclick().then(last));

/** A control that is still there is used again. Where the page has learnt of the change meanwhile, none is. */
const losingReplies = (page, server) =>
  watching(page, async (control, { quiet, last }, learnt) => {
    let isFirst = true;
    const lose = async (route) => {
      if (!(isChange(route.request()) && isFirst)) return route.fallback();
      isFirst = false;
      await route.fetch({ timeout: 0, headers: server.headers });
      await route.abort();
    };
    await page.route("**/api/**", lose);
    const element = await control.elementHandle();
    await control.click();
    const request = await last();
    await quiet();
    await learnt?.();
    await element.evaluate((it) => it.isConnected && it.click());
    await quiet();
    const route = request.url().replace(/^.*?\/api/, "");
    expect((await server.request(request.method(), route, request.postDataJSON())).status).toBeLessThan(300);
    await page.unroute("**/api/**", lose);
  });

const SIGNED_OUT = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method } = JSON.parse(line);
  const answer = method === "initialize" ? { result: { protocolVersion: 1 } } : { error: { code: -32000, message: "Authentication required" } };
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
})`;

async function owner(t) {
  if (t.prompt.includes("Warmer")) return t.gate("warmer").then(() => t.write("hello.txt", "warm\n"));
  if (t.goal !== "G1") return t.gate("never");
  if (!t.prompt.includes("In French")) {
    await t.gate("ask");
    const isOpen = t.sh("ls $CONTROL").includes("ask.open");
    return isOpen ? t.report("blocked", "Which language?") : undefined;
  }
  t.write("hello.txt", "bonjour\n");
  const suggestedGoals = ["Wave", "Bow"].map((title) => ({ title, criteria: [{ text: "It does." }] }));
  return t.call("report", { status: "done", summary: "Written.", suggestedGoals });
}

test.each([
  ["a double click", doubleClicking],
  ["a lost reply and a retry", losingReplies],
])("each change happens once, after %s", { timeout: 900_000 }, async (_, manner) => {
  const w = personaWorld(
    { hermesSoul: true },
    {
      roles: { planner: "c", reviewer: null },
      planner: (t) =>
        t.propose([{ title: "Be kind", objective: "Do it.", criteria: [{ text: "It is." }] }], { checks: ["true"] }),
      owner,
    },
  );
  withChatAgents(w, {
    persona: { hermesSoul: true },
    agents: { out: { command: process.execPath, args: ["-e", SIGNED_OUT] } },
  });
  const server = await serve(w);
  const page = await (await profile(server)).tab("/new");
  const { change, sent } = manner(page, server);
  const [head, dialog] = [page.locator(".head"), page.getByRole("dialog")];
  /** A reload closes whatever tells of a lost reply. */
  const at = (path) => page.goto(path);
  const plan = (matches) => server.when("/plans/greet", matches);
  const inDialog = async (opener, verb, typed = {}, learnt = undefined) => {
    await button(page, opener).click();
    if (typed.kind) await dialog.getByLabel("What to do").selectOption({ label: typed.kind });
    for (const [label, text] of Object.entries(typed)) if (label !== "kind") await field(dialog, label).fill(text);
    await change(button(dialog, verb), learnt);
  };

  await until(async () => (await page.getByLabel("Repository").inputValue()) === w.repo);
  await field(page, "Brief").fill(ONE_GOAL);
  await change(button(page, "Make a draft"));
  await page.waitForURL("**/plans/greet");
  await inDialog("Edit as a brief", "Save", { Brief: ONE_GOAL.replace("test -f", "cat") });
  await at("/plans/greet");
  await inDialog("Ask the planner for changes", "Send", { "What should change?": "Kinder" });
  await plan(({ status, goals }) => status === "draft" && goals[0]?.title === "Be kind");
  await at("/plans/greet");
  await change(button(page, "Accept and start"));
  await w.reached("ask");
  await at("/plans/greet");
  await change(button(page, "Pause"));
  await at("/plans/greet");
  await change(button(page, "Resume"));
  await at("/plans/greet");
  await inDialog("Steer", "Apply", { kind: "Add a note to the ledger", Note: "Noted." });
  await inDialog("Budget", "Save", { "Time from now": "1s" });
  await plan(({ pausedFor }) => pausedFor === "budget");
  await change(button(page, "Resume with no budget"));

  await at("/plans/greet/goals/G1/transcript");
  await field(page, "Say something to this goal").fill("Be brief.");
  await page.getByRole("radio", { name: "Inbox" }).check();
  await change(button(page, "Send"));
  await inDialog("Change", "Apply", { kind: "Change its criteria", Criterion: "It is short.", Reason: "So." });
  w.open("ask");
  await at("/");
  await field(page, "Your answer").fill("In French");
  await change(button(page, "Answer"));
  await at("/plans/greet");
  await change(button(page, "Accept the work"));
  await plan(({ status }) => status === "done");

  await at("/plans/greet/goals/G1/diff");
  await button(page, "Comment on line 1").click();
  await field(page, "Your comment on hello.txt:1").fill("Warmer");
  await inDialog("Send back 1 comment", "Send back", {}, () => sees(head, "Working"));
  w.open("warmer");
  await at("/plans/greet");
  await change(button(page, "Accept the work"));
  await plan(({ status }) => status === "done");
  w.commit({ mine: "x\n" });
  await at("/plans/greet");
  await inDialog("Sync", "Sync");
  await plan(({ status, goals }) => status === "done" && goals.length === 2);
  await at("/plans/greet");
  await button(page, "Merge").click();
  await dialog.getByLabel("Commits").selectOption("squash");
  await change(button(dialog, "Merge"));
  await sees(dialog, "main now has this work");
  expect(w.git("rev-list", "--count", "main")).toBe("3");

  await at("/plans/greet");
  await change(button(page.locator("article", { hasText: "Wave" }), "Add it"));
  await change(button(page.locator("article", { hasText: "Bow" }), "Decline"));
  await inDialog("Steer", "Apply", { kind: "Add a goal", Title: "Nod", Criterion: "It nods.", Reason: "So." });
  await inDialog("Cancel", "Cancel the plan");

  const { goals } = await plan(({ status }) => status === "cancelled");
  expect(goals.map(({ title }) => title)).toEqual(["Be kind", expect.stringContaining("main"), "Wave", "Nod"]);
  expect(goals[0].criteria.map(({ text }) => text)).toEqual(["It is.", "It is short."]);
  expect(goals[0].messages.map(({ text }) => text)).toEqual(["Be brief.", expect.stringContaining("new criterion")]);
  const ledger = (await server.get("/plans/greet/ledger?limit=200")).items;
  const times = (kind) => ledger.filter((entry) => entry.kind === kind).length;
  const ONCE = ["plan.edited", "plan.accepted", "plan.paused", "steer.revise", "steer.adopt", "plan.cancelled"];
  expect(ONCE.map((kind) => [kind, times(kind)])).toEqual(ONCE.map((kind) => [kind, 1]));
  expect(ledger.filter(({ text }) => text.includes("Noted."))).toHaveLength(1);
  expect([times("question.answered"), times("plan.resumed"), w.turns("planner").length]).toEqual([3, 2, 1]);

  await at("/chat");
  await page.getByLabel("Agent").selectOption("chat");
  await until(async () => (await page.getByLabel("Repository").inputValue()) === w.repo);
  await change(button(page, "Start the chat"));
  await page.waitForURL("**/chat/*");
  const chat = `/sessions/${page.url().split("/").at(-1)}`;
  const idle = () => server.when(chat, ({ activeTurnId }) => activeTurnId === null);
  await change(button(page, "Run the tests"));
  await idle();
  await field(page, "Message").fill("ask gate:chat");
  await change(button(page, "Send"));
  await change(button(page, "Allow"));
  await w.reached("chat");
  await button(page, "Adjust").click();
  await field(page, "What should it do differently?").fill("Slower.");
  await change(button(page, "Tell it"));
  await change(button(page, "Interrupt"));
  expect((await idle()).turns.map(({ adjustments }) => adjustments.length)).toEqual([0, 1]);
  expect((await server.get("/sessions")).items).toHaveLength(1);
  await inDialog("Make this a plan", "Make a draft");
  await at(chat.replace("sessions", "chat"));
  await inDialog("Delete this chat", "Delete");
  expect([(await server.get("/plans")).items.length, (await server.get("/sessions")).items.length]).toEqual([2, 0]);

  const { id } = (await server.post("/sessions", { agent: "out", repo: w.repo })).json;
  await server.post(`/sessions/${id}/turns`, { text: "Hello." });
  await at("/");
  await change(button(page, "Try again now"));

  for (const text of ["One.", "Two."]) await server.post("/tips", { repo: w.repo, text });
  await at("/tips");
  await field(page, "A tip of your own").fill("Three.");
  await change(button(page, "Add"));
  await sees(page.locator(".entry"), "Three.");
  await change(button(page.locator(".entry", { hasText: "Two." }), "Remove"));
  expect((await server.get(`/tips?repo=${w.repo}`)).items.map(({ text }) => text)).toEqual(["Three.", "One."]);

  await link(page, "Persona").click();
  await field(page, "Assistant's name").fill("Ada");
  await change(button(page, "Save"));
  await at("/persona");
  await change(button(page, "Confirm"));
  await change(button(page, "Apply now"));

  const used = sent.map((request) => `${request.method()} ${new URL(request.url()).pathname}`);
  const routes = Object.entries((await server.get("/openapi.json")).paths).flatMap(([path, methods]) =>
    Object.keys(methods).flatMap((method) =>
      method === "get" || NO_CONTROL.includes(path) ? [] : `${method} ${path}`,
    ),
  );
  const isUsed = (route) => used.some((one) => new RegExp(`^${route.replace(/{\w+}/g, "[^/]+")}$`, "i").test(one));
  expect(routes.filter((route) => !isUsed(route))).toEqual([]);
});

test("the second click of a double click does not reach the control that came in the first one's place", async () => {
  const { w, server, tab, chat } = await workspace({ owner: (t) => t.gate("work") });
  const id = await chat();
  await server.post(`/sessions/${id}/turns`, { text: "ask ask" });
  await server.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  const page = await tab(`/chat/${id}`);
  const { sent } = watching(page);
  /** It lands on that control, as late as a system allows. */
  const secondClick = async (control) => {
    await control.hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await drawn(page);
  };

  const first = await button(page, "Allow").elementHandle();
  await first.click();
  await until(() => first.evaluate((it) => !it.isConnected));
  await secondClick(button(page, "Allow"));
  expect(sent).toHaveLength(1);
  await button(page, "Reject").click();
  await sees(page, "Permission: no.");

  await visit(page, "/plans/greet");
  await button(page, "Accept and start").click();
  await secondClick(button(page, "Pause"));
  expect(sent).toHaveLength(3);

  // A single click cannot be told from one that was meant, so a button takes none while it is new.
  const whileNew = await button(page, "Pause").evaluate((it) => {
    const copy = it.parentElement.appendChild(it.cloneNode(true));
    return [it, copy].map((each) => getComputedStyle(each).pointerEvents);
  });
  expect(whileNew).toEqual(["auto", "none"]);
});

test("Escape keeps a filled form, Back keeps New chat, and a bad field is named in the user's language", async () => {
  const { w, server, tab } = await workspace();
  await server.post("/plans", { repo: w.repo, brief: ONE_GOAL });
  const page = await tab("/plans/greet");
  const dialog = page.getByRole("dialog");
  await button(page, "Steer").click();
  await page.keyboard.press("Escape");
  await dialog.waitFor({ state: "detached" });
  await button(page, "Steer").click();
  await field(page, "Title").fill("Wave");
  for (const _ of [1, 2, 3]) await page.keyboard.press("Escape");
  await sees(dialog, "What you typed here has not been sent.");
  expect(await field(page, "Title").inputValue()).toBe("Wave");
  await button(page, "Close anyway").click();
  await button(page, "Steer").click();
  expect(await field(page, "Title").inputValue()).toBe("Wave");

  await page.goto("/chat");
  await page.getByLabel("Agent").selectOption("plain");
  await page.getByLabel("Repository").fill("~/shop");
  await link(page, "Tips").click();
  await page.goBack();
  expect([await page.getByLabel("Agent").inputValue(), await page.getByLabel("Repository").inputValue()]).toEqual([
    "plain",
    "~/shop",
  ]);

  for (const [locale, said] of [
    ["en-US", 'The repository must be a full path, or one that starts with "~/".'],
    ["zh-CN", "仓库必须是完整路径，或以“~/”开头。"],
  ]) {
    const other = await (await profile(server, { locale })).tab("/new");
    await other.locator("textarea").fill(ONE_GOAL);
    await other.locator("[name=repo]").fill("shop");
    await other.keyboard.press("Enter");
    expect(await other.getByRole("alert").innerText()).toBe(said);
  }
});
