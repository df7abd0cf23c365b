// How long a goal with a 50 MB transcript takes to open in Chromium, beside an empty one, and how it scrolls.
// Usage: node bench/transcript.mjs

import { chromium } from "playwright-core";
import { chromiumPath } from "../test/web/chromium.mjs";
import { rig } from "./rig.mjs";
import { describeMachine, percentile } from "./timing.mjs";
import { soleAgent, talkativeAgent, talkBrief } from "./work.mjs";

const MEGABYTES = 50;
const OPENINGS = 7;
const FRAMES = 600;
const PIXELS_A_FRAME = 100;
const TARGET = { ratio: 2, frameMs: 34 };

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
  const context = await browser.newContext({ baseURL: url, viewport: { width: 1280, height: 800 }, locale: "en-US" });
  await context.request.post("/api/login", { data: { token } });
  const times = { empty: [], long: [] };
  // The first round only fills the browser's cache.
  for (let round = 0; round <= OPENINGS; round++) {
    for (const [plan, words] of Object.entries({ empty: "Nothing has been said yet", long: "That is all." })) {
      const { page, ms } = await open(context, plan, words);
      if (round > 0) times[plan].push(ms);
      await page.close();
    }
  }
  const [empty, long] = [times.empty, times.long].map((values) => percentile(values, 0.5));
  console.log(`Opening, median of ${OPENINGS}: empty ${empty.toFixed(0)} ms, long ${long.toFixed(0)} ms`);
  console.log(`${(long / empty).toFixed(2)} times as long (target: ${TARGET.ratio})`);

  const { page } = await open(context, "long", "That is all.");
  const tools = await context.newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const { gaps, blank, pages } = await scroll(page);
  const { metrics } = await tools.send("Performance.getMetrics");
  const workMs = (metrics.find(({ name }) => name === "TaskDuration").value * 1000) / FRAMES;
  const [median, slow] = [0.5, 0.95].map((part) => percentile(gaps, part));
  console.log(
    `Scrolling back ${PIXELS_A_FRAME} px a frame for ${FRAMES} frames: ${pages} pages loaded, ${blank} blank frames`,
  );
  console.log(
    `Frame: median ${median.toFixed(1)} ms, 95th percentile ${slow.toFixed(1)} ms (target: ${TARGET.frameMs})`,
  );
  console.log(`The page's own thread worked ${workMs.toFixed(1)} ms a frame, in processor time`);
  return long / empty <= TARGET.ratio && slow <= TARGET.frameMs && pages > 0;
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
