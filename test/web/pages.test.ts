// Every page, in both themes and languages, wide and narrow. With SCREENSHOTS set to a folder, each is saved there.

import axe from "axe-core";
import { afterAll, beforeAll, expect, test } from "vitest";
import { drawn, profile, visit } from "./browser.ts";
import { showcase } from "./showcase.ts";

const cleanUps = [];
let shown: Awaited<ReturnType<typeof showcase>>;
beforeAll(async () => {
  shown = await showcase((cleanUp) => cleanUps.push(cleanUp));
}, 300_000);
afterAll(() => Promise.all(cleanUps.map((cleanUp) => cleanUp())));

/** Each page's name, its address, what shows that it has loaded, and a button that opens a dialog on it. */
function pages({ plan, done, draft, chat }) {
  return [
    ["home", "/", ".tiles"],
    ["new-plan", "/new", "textarea"],
    ["draft", `/plans/${draft}`, ".card .row .button"],
    ["plan", `/plans/${plan}`, ".node"],
    ["steer", `/plans/${plan}`, ".node", ".head .button:has(.lucide-sliders-horizontal)"],
    ["budget", `/plans/${plan}`, ".node", ".head .button:has(.lucide-gauge)"],
    ["timeline", `/plans/${plan}/timeline`, ".track"],
    ["ledger", `/plans/${plan}/ledger`, ".ledger"],
    ["report", `/plans/${plan}/report`, ".report"],
    ["merge", `/plans/${done}/diff`, ".diff", ".head .primary"],
    ["proof", `/plans/${plan}/goals/G1`, ".finding", ".reveal"],
    ["diff", `/plans/${plan}/goals/G1/diff`, ".diff .finding"],
    ["transcript", `/plans/${plan}/goals/G2/transcript`, ".said table"],
    ["persona", "/persona", "[name=tone]"],
    ["tips", "/tips", "select"],
    ["new-chat", "/chat", "select"],
    ["chat", `/chat/${chat}`, ".asked"],
    ["missing", "/plans/none", "[role=alert]"],
  ];
}

/** A scripted agent has no login, so it is given the windows and the limit that a real one would report. */
async function withUsage(route) {
  const json = await shown.server.get("/agents");
  const until = new Date(Date.now() + 3_600_000).toISOString();
  const windows = (used) => [
    { name: "5-hour", used, resetsAt: until },
    { name: "weekly", used: 0.31, resetsAt: null },
  ];
  json.items[0].windows = windows(0.42);
  Object.assign(json.items[1], {
    state: "limited",
    windows: windows(1),
    blocked: { reason: "It is at its limit.", until },
  });
  await route.fulfill({ json });
}

async function inspect(page, name) {
  await drawn(page);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations, passes } = await page.evaluate(() => window.axe.run({ preload: false }));
  expect(passes.length).toBeGreaterThan(5);
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  const found = serious.flatMap(({ id, nodes }) =>
    nodes.map(({ html, failureSummary }) => `${id} ${html} ${failureSummary}`),
  );
  expect.soft(found, name).toEqual([]);
  const spilling = await page.$$eval("html, .body, .head, .dock, dialog", (parts) =>
    parts.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.className || part.tagName),
  );
  expect.soft(spilling, `${name} scrolls sideways`).toEqual([]);
}

const EVERY_LOOK = ["light", "dark"].flatMap((theme) =>
  ["en-US", "zh-CN"].flatMap((locale) => [390, 1280].map((width) => [theme, locale, width])),
);
const TWO_LOOKS = [
  ["light", "en-US", 390],
  ["dark", "zh-CN", 1280],
];

test.each(process.env.SCREENSHOTS ? EVERY_LOOK : TWO_LOOKS)(
  "every page fits, and axe finds nothing serious: %s, %s, %i px",
  async (colorScheme, locale, width) => {
    const look = { colorScheme, locale, viewport: { width, height: 844 } };
    const suffix = `${colorScheme}-${locale.slice(0, 2)}-${width}`;
    const { context, tab } = await profile(shown.server, look);
    await context.route("**/api/agents", withUsage);
    const page = await tab("/");
    await page.locator(".tiles").nth(1).waitFor(); // the agents, and then the workers
    for (const [name, path, loaded, opener] of pages(shown)) {
      await visit(page, path);
      await page.locator(loaded).first().waitFor();
      if (opener) await page.locator(opener).first().click();
      await page.locator(".loading").first().waitFor({ state: "detached" });
      await inspect(page, `${name}-${suffix}`);
      await page.keyboard.press("Escape");
    }
    expect(await page.getAttribute("html", "lang")).toBe(locale === "zh-CN" ? locale : "en");
    if (width < 820) await page.locator(".menu").click();
    else await page.keyboard.press("Control+k");
    await page.locator("dialog").waitFor();
    await inspect(page, `menu-${suffix}`);

    const stranger = await (await profile(shown.server, { ...look, signIn: false })).tab("/");
    await stranger.locator(".login").waitFor();
    await inspect(stranger, `login-${suffix}`);
  },
  300_000,
);
