// What the benchmarks of the page share: how long it takes to open, and how smoothly it scrolls.

import { percentile } from "./timing.mjs";

const OPENINGS = 7;
const TARGET = { ratio: 2, frameMs: 34 };

/**
 * Prints the figures, and tells whether they meet their targets. `open` takes a browser's context and "empty" or "long",
 * and gives the page and the time that it took. `scroll` gives the `gaps` between its frames, with whatever else it found.
 */
export async function timePage(browser, { url, token }, { open, scroll, describeScroll }) {
  const context = await browser.newContext({ baseURL: url, viewport: { width: 1280, height: 800 }, locale: "en-US" });
  await context.request.post("/api/login", { data: { token } });
  const times = { empty: [], long: [] };
  // The first round only fills the browser's cache.
  for (let round = 0; round <= OPENINGS; round++) {
    for (const plan of ["empty", "long"]) {
      const { page, ms } = await open(context, plan);
      if (round > 0) times[plan].push(ms);
      await page.close();
    }
  }
  const [empty, long] = [times.empty, times.long].map((values) => percentile(values, 0.5));
  console.log(`Opening, median of ${OPENINGS}: empty ${empty.toFixed(0)} ms, long ${long.toFixed(0)} ms`);
  console.log(`${(long / empty).toFixed(2)} times as long (target: ${TARGET.ratio})`);

  const { page } = await open(context, "long");
  const tools = await context.newCDPSession(page);
  await tools.send("Performance.enable", { timeDomain: "threadTicks" });
  const { gaps, ...found } = await scroll(page);
  const { metrics } = await tools.send("Performance.getMetrics");
  const workMs = (metrics.find(({ name }) => name === "TaskDuration").value * 1000) / gaps.length;
  const [median, slow] = [0.5, 0.95].map((part) => percentile(gaps, part));
  console.log(describeScroll(found));
  console.log(
    `Frame: median ${median.toFixed(1)} ms, 95th percentile ${slow.toFixed(1)} ms (target: ${TARGET.frameMs})`,
  );
  console.log(`The page's own thread worked ${workMs.toFixed(1)} ms a frame, in processor time`);
  return { holds: long / empty <= TARGET.ratio && slow <= TARGET.frameMs, ...found };
}
