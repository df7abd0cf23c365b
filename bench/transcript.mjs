// How long a goal with a 50 MB transcript takes to open in Chromium, beside an empty one, and how it scrolls.
// Usage: node bench/transcript.mjs

import { chromium } from "playwright-core";
import { chromiumPath } from "../test/web/chromium.mjs";
import { timePage } from "./page-timing.mjs";
import { rig } from "./rig.mjs";
import { describeMachine } from "./timing.mjs";
import { soleAgent, talkativeAgent, talkBrief } from "./work.mjs";

const MEGABYTES = 50;
const FRAMES = 600;
const PIXELS_A_FRAME = 100;

const { cli, serve } = rig((root) => soleAgent(talkativeAgent(root, MEGABYTES)));

async function storedMegabytes(url, headers) {
  let size = 0;
  for (let after = 0, more = true; more; ) {
    const route = `${url}/api/plans/long/goals/G1/transcript?after=${after}`;
    const page = await (await fetch(route, { headers })).json();
    for (const { text } of page.items) size += text.length;
    [after, more] = [page.items.at(-1).position, page.more];
  }
  return size / 2 ** 20;
}

/** In a new tab, from the start of navigation to the first frame that has the transcript's last words in view. */
async function open(context, plan, lastWords) {
  const page = await context.newPage();
  await page.addInitScript((words) => {
    window.opened = new Promise((resolve) => {
      const inView = (part) =>
        part.textContent === words &&
        part.checkVisibility({ visibilityProperty: true }) &&
        part.getBoundingClientRect().bottom <= innerHeight;
      const look = () =>
        [...document.querySelectorAll(".said p, .empty strong")].some(inView)
          ? resolve(performance.now())
          : requestAnimationFrame(look);
      look();
    });
  }, lastWords);
  await page.goto(`/plans/${plan}/goals/G1/transcript`, { waitUntil: "commit" });
  return { page, ms: await page.evaluate(() => window.opened) };
}

/** Scrolls back at a steady pace. A frame is blank if the list has no row in the middle of its view. */
function scroll(page) {
  return page.getByRole("region", { name: "Transcript" }).evaluate(
    async (list, [frames, pixels]) => {
      const { x, y, width, height } = list.getBoundingClientRect();
      const result = { gaps: [], blank: 0 };
      for (let last = await new Promise(requestAnimationFrame); result.gaps.length < frames; ) {
        list.dispatchEvent(new WheelEvent("wheel", { bubbles: true }));
        list.scrollTop -= pixels;
        const now = await new Promise(requestAnimationFrame);
        result.gaps.push(now - last);
        last = now;
        if (!document.elementFromPoint(x + width / 2, y + height / 2).closest(".line")) result.blank++;
      }
      const pages = performance.getEntriesByType("resource").filter(({ name }) => name.includes("before=")).length;
      return { ...result, pages };
    },
    [FRAMES, PIXELS_A_FRAME],
  );
}

async function measure(browser, url, token) {
  const words = { empty: "Nothing has been said yet", long: "That is all." };
  const { holds, pages } = await timePage(
    browser,
    { url, token },
    {
      open: (context, plan) => open(context, plan, words[plan]),
      scroll,
      describeScroll: ({ pages, blank }) =>
        `Scrolling back ${PIXELS_A_FRAME} px a frame for ${FRAMES} frames: ${pages} pages loaded, ${blank} blank frames`,
    },
  );
  return holds && pages > 0;
}

cli(["run", "-", "--json"], talkBrief("Long"));
cli(["plan", "-", "--json"], talkBrief("Empty"));
const { url, token, headers, stop } = await serve();
const endings = [stop];
try {
  const stored = await storedMegabytes(url, headers);
  if (stored < MEGABYTES) throw new Error(`Only ${stored.toFixed(1)} MB were stored.`);
  const browser = await chromium.launch({ executablePath: chromiumPath() });
  endings.unshift(() => browser.close());

  console.log(describeMachine(`Chromium ${browser.version()}`));
  console.log(`A transcript of ${stored.toFixed(1)} MB`);
  if (!(await measure(browser, url, token))) process.exitCode = 1;
} finally {
  for (const end of endings) await end();
}
