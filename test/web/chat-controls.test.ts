// Around a chat: nothing typed is lost, nothing sent stays as a draft, and it can be deleted and used on a phone.

import { existsSync, mkdirSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { openStore } from "../../src/store/store.ts";
import { isRunning, until, withPidHere } from "../support/world.ts";
import { button, field, PNG, sees } from "./browser.ts";
import { adjust, adjustment, box, sharedWorkspace } from "./chats.ts";

const shared = sharedWorkspace({
  roles: { planner: "c" },
  planner: (t) => t.propose([{ title: "From the chat", objective: "Do it.", criteria: [{ text: "Done." }] }]),
  owner: (t) => t.gate("never"),
});

const attach = (page, name, buffer = PNG) =>
  page.locator("[type=file]").setInputFiles({ name, mimeType: "image/png", buffer });
const becomes = (locator, value) => expect.poll(() => locator.inputValue(), { timeout: 60_000 }).toBe(value);

/** The server takes what `act` posts to `end`, but the page hears of nothing more until it is reloaded. */
async function loseReplyAndReload(page, end, act) {
  let taken = false;
  await page.route("**/api/**", async (route) => {
    const request = route.request();
    if (request.method() !== "POST" || !request.url().endsWith(end)) return taken ? route.abort() : route.fallback();
    taken = true;
    const { status } = await shared.server.post(new URL(request.url()).pathname.slice(4), request.postDataJSON());
    expect(status).toBeLessThan(300);
    await route.abort();
  });
  await act();
  await sees(page, "The server did not answer.");
  await page.unrouteAll({ behavior: "ignoreErrors" });
  await page.reload();
}

test("a draft's images survive a reload, open whole, and go once they are sent, also if the reply is lost", async () => {
  const chat = await shared.chat();
  const page = await chat.open();
  const wide = await page.screenshot();
  // Together they are more than a tab's own storage holds.
  const large = Buffer.concat([wide, Buffer.alloc(4 << 20)]);
  await attach(page, "large.png", large);
  await button(page, "large.png").waitFor();
  await attach(page, "wide.png", wide);
  await button(page, "wide.png").waitFor();
  await box(page).fill("Look.");
  await page.reload();
  await button(page, "large.png").waitFor();
  await button(page, "wide.png").waitFor();

  await loseReplyAndReload(page, "/turns", () => button(page, "Send").click());
  await sees(page, "Heard: Look. The end.");
  expect([await box(page).inputValue(), await page.locator(".composer img").count()]).toEqual(["", 0]);
  const { turns } = await chat.idle();
  expect(turns).toHaveLength(1);
  const stored = await fetch(shared.server.url + turns[0].images[0], { headers: shared.server.headers });
  expect(large.equals(Buffer.from(await stored.arrayBuffer()))).toBe(true);

  await button(page, "Image 2").focus();
  await page.keyboard.press("Enter");
  const whole = page.getByRole("dialog").getByRole("img", { name: "Image 2" });
  await until(() => whole.evaluate((image) => image.naturalWidth === 1280));
  const fitted = await whole.boundingBox();
  expect(fitted.width / fitted.height).toBeCloseTo(1280 / 800, 1);
  expect([fitted.width > 800, fitted.x + fitted.width <= 1280, fitted.y + fitted.height <= 800]).toEqual([
    true,
    true,
    true,
  ]);
  await button(page, "Actual size").click();
  expect((await whole.boundingBox()).width).toBe(1280);
  await page.keyboard.press("Escape");
  await button(page, "Image 2").and(page.locator(":focus")).waitFor();
});

test("a half-typed adjustment survives a reload and its turn's end, and one that was sent does not", async () => {
  const chat = await shared.chat();
  await chat.send("gate:adjust .");
  const page = await chat.open();
  await sees(page, "Heard: gate:adjust");
  await loseReplyAndReload(page, "/adjust", () => adjust(page, "Shorter."));
  await sees(page, "Steered: Shorter.");
  await sees(page, "Arrived");
  await button(page, "Adjust").click();
  expect([await adjustment(page).inputValue(), await box(page).inputValue()]).toEqual(["", ""]);

  await adjustment(page).fill("And in");
  await page.reload();
  await adjustment(page).press("End");
  shared.w.open("adjust");
  await sees(page, "The turn ended before your adjustment was sent.");
  await page.keyboard.type(" blue");
  expect(await box(page).inputValue()).toBe("And in blue");
  expect((await chat.idle()).turns).toMatchObject([{ adjustments: [{ text: "Shorter." }] }]);

  await button(page, "Make this a plan").click();
  await field(page, "Anything to add (optional)").fill("Keep it small.");
  await loseReplyAndReload(page, "/plan", () => button(page, "Make a draft").click());
  await button(page, "Make this a plan").click();
  expect(await field(page, "Anything to add (optional)").inputValue()).toBe("");
});

test("a goal's draft keeps its delivery over a reload, and goes once the goal has it", async () => {
  const id = await shared.plan("Drafts");
  await shared.w.reached("never");
  const page = await shared.tab(`/plans/${id}/goals/G1/transcript`);
  const say = field(page, "Say something to this goal");
  await page.getByRole("radio", { name: "Inbox" }).check();
  await say.fill("For later");
  await page.reload();
  expect(await page.getByRole("radio", { name: "Inbox" }).isChecked()).toBe(true);

  await loseReplyAndReload(page, "/say", () => button(page, "Send").click());
  await becomes(say, "");
  // The same words, written anew, are another message.
  await say.fill("For later");
  await page.reload();
  await button(page, "Send").click();
  await becomes(say, "");
  const { messages } = await shared.server.get(`/plans/${id}/goals/G1`);
  expect(messages.map(({ delivery }) => delivery)).toEqual(["inbox", "inbox"]);
  await shared.server.post(`/plans/${id}/cancel`, {});
});

test.each([844, 600])(
  "at 390 by %i px, a long request leaves its buttons and the conversation in view",
  async (height) => {
    const chat = await shared.chat();
    await chat.send("ask:long .");
    const page = await chat.open({ viewport: { width: 390, height }, hasTouch: true, isMobile: true });
    await button(page, "Reject").waitFor();
    await sees(page, "Heard: ask:long");
    const hidden = await page.locator(".permission button, .pending button, .said, .message-box").evaluateAll((all) =>
      all.flatMap((element) => {
        const { left, right, top, bottom } = element.getBoundingClientRect();
        const inWindow = left >= 0 && right <= innerWidth && top >= 0 && bottom <= innerHeight;
        const onTop = document.elementFromPoint((left + right) / 2, bottom - 4);
        // A button that has just appeared takes no pointer, so its parent is found.
        return inWindow && (element.contains(onTop) || onTop === element.parentElement) ? [] : element.textContent;
      }),
    );
    expect(hidden).toEqual([]);
    expect((await page.getByRole("region", { name: "Transcript" }).boundingBox()).height).toBeGreaterThan(height / 6);
    await button(page, "Reject").click();
    await sees(page, "Permission: no.");
  },
);

/** A chat with an image, whose agent has written a file and waits. */
async function atWork(gate) {
  const chat = await shared.chat();
  const images = [{ mimeType: "image/png", data: PNG.toString("base64") }];
  await chat.send(`write:made gate:${gate} .`, { images });
  await shared.w.reached(gate);
  const { cwd, pid } = withPidHere(chat.prompts()[0]);
  expect([existsSync(join(cwd, "made")), isRunning(pid)]).toEqual([true, true]);
  return { ...chat, cwd, pid };
}

test("deleting a chat stops its turn, and removes what was said and its checkout, and nothing else", async () => {
  const { w, server } = shared;
  const [chat, other] = [await atWork("doomed"), await atWork("spared")];
  const [image] = (await server.get(chat.path)).turns[0].images;
  symlinkSync(w.repo, join(chat.cwd, "link"));
  mkdirSync(join(dirname(chat.cwd), "mine"));
  writeFileSync(join(dirname(chat.cwd), "mine", "notes"), "");
  const [page, elsewhere] = [await chat.open(), await chat.open()];
  await box(elsewhere).fill("Half a thought");

  await button(page, "Delete this chat").click();
  await sees(page, "The turn that is running is stopped.");
  await button(page, "Delete").click();
  await page.waitForURL(`${server.url}/`);
  expect([readdirSync(dirname(chat.cwd)), isRunning(chat.pid)]).toEqual([["mine"], false]);
  expect([existsSync(join(other.cwd, "made")), isRunning(other.pid)]).toEqual([true, true]);
  expect([w.git("status", "--porcelain"), existsSync(join(w.repo, "README.md"))]).toEqual(["", true]);
  await page.locator(`.side a[href="/chat/${chat.id}"]`).waitFor({ state: "detached" });
  await sees(elsewhere, "There is no such chat.");
  await sees(elsewhere, "Half a thought");

  const answers = await Promise.all([
    ...[chat.path, `${chat.path}/transcript`, image.slice(4)].map((path) => server.request("GET", path)),
    server.request("DELETE", chat.path),
    chat.send("Hello?"),
  ]);
  expect(answers.map(({ status }) => status)).toEqual(Array(5).fill(404));
  const store = await openStore(w.home, { create: false });
  const said = await store.transcripts.page({ id: chat.id, edition: 1 }, { goal: null });
  expect([said.items, (await store.sessions.read(chat.id)).session.turns]).toEqual([[], []]);
  await store.close();

  expect((await server.request("DELETE", other.path)).json).toEqual({ id: other.id, checkoutRemoved: true });
  expect(existsSync(dirname(other.cwd))).toBe(false);
});

test("a deletion that a crash cut short is finished by the next server", async () => {
  const chat = await atWork("cut");
  // As a server leaves it that dies right after the deletion's first commit.
  const store = await openStore(shared.w.home, { create: false });
  await shared.server.stop("SIGKILL");
  await store.sessions.commit(chat.id, { type: "delete" });
  expect(existsSync(chat.cwd)).toBe(true);

  await shared.restart();
  await until(async () => (await store.sessions.read(chat.id)).session.deleted === "erased");
  await store.close();
  expect([existsSync(dirname(chat.cwd)), isRunning(chat.pid)]).toEqual([false, false]);
});
