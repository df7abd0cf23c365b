// Chromium for a file of tests, and tabs of the workspace in it. Any script error or policy violation fails the test.

import { type Browser, chromium } from "playwright-core";
import { afterAll, expect, onTestFinished, vi } from "vitest";
import { serve, withChatAgents } from "../support/serve.ts";
import { world } from "../support/world.ts";
import { chromiumPath } from "./chromium.mjs";

vi.setConfig({ testTimeout: 300_000 });

let launched: Promise<Browser> | undefined;
afterAll(async () => (await launched)?.close());

/** A browser profile of its own. `tab` opens a page in it; the first one signs in by the link, unless told not to. */
export async function profile(server, { finished = onTestFinished, signIn = true, ...options } = {}) {
  launched ??= chromium.launch({ executablePath: chromiumPath() });
  const context = await (await launched).newContext({
    baseURL: server.url,
    viewport: { width: 1280, height: 800 },
    locale: "en-US",
    reducedMotion: "reduce",
    ...options,
  });
  context.setDefaultTimeout(Number(process.env.PAGE_TIMEOUT_MS ?? 60_000));
  const faults = [];
  context.on("weberror", (event) => faults.push(event.error().stack));
  context.on("dialog", (dialog) => faults.push(`A script opened a dialog: ${dialog.message()}`));
  context.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  finished(async (test) => {
    const failed = test?.task.result?.state === "fail";
    for (const page of failed ? context.pages() : []) console.error(page.url(), await page.innerText("body"), faults);
    await context.close();
    expect(faults).toEqual([]);
  });
  let fragment = signIn ? `#token=${server.token}` : "";
  return {
    context,
    async tab(path) {
      const page = await context.newPage();
      await page.goto(path + fragment);
      fragment = "";
      return page;
    },
  };
}

/** A world with chat agents, its server, and a profile. */
export async function workspace(options = {}, profileOptions = {}) {
  const w = withChatAgents(world(options));
  const server = await serve(w);
  return {
    w,
    server,
    ...(await profile(server, profileOptions)),
    chat: async (more) => (await server.post("/sessions", { agent: "chat", repo: w.repo, ...more })).json.id,
    async plan(brief) {
      const { json } = await server.post("/plans", { repo: w.repo, brief });
      await server.post(`/plans/${json.id}/accept`, {});
      return json.id;
    },
  };
}

export const button = (within, name) => within.getByRole("button", { name, exact: true });
export const link = (within, name) => within.getByRole("link", { name, exact: true });
export const field = (within, name) => within.getByRole("textbox", { name, exact: true });

/** Waits until the text is on show. */
export const sees = (within, text) => within.getByText(text).filter({ visible: true }).first().waitFor();

/** Lets the page draw whatever it has just been told. */
export const drawn = (page) =>
  page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));

/** Goes to an address as a link does, without loading the page again. */
export const visit = (page, path) => page.evaluate((to) => history.pushState(null, "", to), path);

/** The next change that `act` sets off reaches the server, and its reply does not reach the page. */
export async function losingReply(page, server, act) {
  const lose = async (route) => {
    if (route.request().method() === "GET") return route.fallback();
    await route.fetch({ timeout: 0, headers: server.headers });
    await route.abort();
  };
  await page.route("**/api/**", lose);
  await Promise.all([page.waitForEvent("requestfailed", (request) => request.method() !== "GET"), act()]);
  await page.unroute("**/api/**", lose);
}

export const PNG = Buffer.from(
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==",
  "base64",
);
