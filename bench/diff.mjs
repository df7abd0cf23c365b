// How long a diff of 200 files and 20,000 lines takes to open in Chromium, beside an empty one, and how it scrolls.
// Usage: node bench/diff.mjs

import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { chromiumPath } from "../test/web/chromium.mjs";
import { rig } from "./rig.mjs";
import { describeMachine, percentile } from "./timing.mjs";
import { soleAgent } from "./work.mjs";

const FILES = 200;
/** Each is edited, so it is in the diff twice: removed, and added. */
const LINES_A_FILE = 50;
const OPENINGS = 7;
const FRAMES = 600;
const PIXELS_A_FRAME = 100;
const TARGET = { ratio: 2, frameMs: 34 };

const source = (file) =>
  Array.from({ length: LINES_A_FILE }, (_, line) => `export const value${line} = before(${file}, "line ${line}");\n`);
const files = Array.from({ length: FILES }, (_, file) => [`src/file${file}.js`, source(file).join("")]);
const agent = fileURLToPath(new URL("programs/editing-agent.mjs", import.meta.url));
const { cli, serve } = rig(() => ({ ...soleAgent([agent]), limits: { probes: 0 } }), Object.fromEntries(files));
const brief = (title) =>
  `# ${title}\n\n## Goal: Edit\n\n- It is done. Check: \`case $(cat src/file0.js) in *before*) exit 1; esac\`\n`;

/** In a new tab, from the start of navigation to the first frame that has a line of code, or says that there is none. */
async function open(context, plan) {
  const page = await context.newPage();
  await page.addInitScript(() => {
    window.opened = new Promise((resolve) => {
      const look = () =>
        document.querySelector(".diff .code, .empty strong") ? resolve(performance.now()) : requestAnimationFrame(look);
      look();
    });
  });
  await page.goto(`/plans/${plan}/goals/G1/diff`, { waitUntil: "commit" });
  return { page, ms: await page.evaluate(() => window.opened) };
}

/** Scrolls down at a steady pace. A frame is blank if the middle of the view has room for lines that are not drawn. */
function scroll(page) {
  return page.locator(".body").evaluate(
    async (body, [frames, pixels]) => {
      const { x, y, width, height } = body.getBoundingClientRect();
      const result = { gaps: [], blank: 0 };
      for (let last = await new Promise(requestAnimationFrame); result.gaps.length < frames; ) {
        body.scrollTop += pixels;
        const now = await new Promise(requestAnimationFrame);
        result.gaps.push(now - last);
        last = now;
        if (document.elementFromPoint(x + width / 2, y + height / 2).matches(".file > div:empty")) result.blank++;
      }
      return { ...result, moved: body.scrollTop };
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
  const { gaps, blank, moved } = await scroll(page);
  const { metrics } = await tools.send("Performance.getMetrics");
  const workMs = (metrics.find(({ name }) => name === "TaskDuration").value * 1000) / FRAMES;
  const [median, slow] = [0.5, 0.95].map((part) => percentile(gaps, part));
  console.log(`Scrolling ${PIXELS_A_FRAME} px a frame for ${FRAMES} frames: ${moved} px, ${blank} blank frames`);
  console.log(
    `Frame: median ${median.toFixed(1)} ms, 95th percentile ${slow.toFixed(1)} ms (target: ${TARGET.frameMs})`,
  );
  console.log(`The page's own thread worked ${workMs.toFixed(1)} ms a frame, in processor time`);
  return long / empty <= TARGET.ratio && slow <= TARGET.frameMs && blank === 0 && moved >= FRAMES * PIXELS_A_FRAME;
}

cli(["run", "-", "--json"], brief("Long"));
cli(["plan", "-", "--json"], brief("Empty"));
const { url, token, headers, stop } = await serve();
const endings = [stop];
try {
  const diff = await (await fetch(`${url}/api/plans/long/diff?goal=G1`, { headers })).json();
  const lines = diff.files.reduce((sum, { added, removed }) => sum + added + removed, 0);
  if (diff.cut || lines !== 2 * FILES * LINES_A_FILE) throw new Error(`The diff has ${lines} lines, or was cut.`);
  const browser = await chromium.launch({ executablePath: chromiumPath() });
  endings.unshift(() => browser.close());

  console.log(describeMachine(`Chromium ${browser.version()}`));
  console.log(`A diff of ${diff.files.length} files and ${lines} lines`);
  if (!(await measure(browser, url, token))) process.exitCode = 1;
} finally {
  for (const end of endings) await end();
}
