// How long a diff of 200 files and 20,000 lines takes to open in Chromium, beside an empty one, and how it scrolls.
// Usage: node bench/diff.mjs

import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";
import { chromiumPath } from "../test/web/chromium.mjs";
import { timePage } from "./page-timing.mjs";
import { rig } from "./rig.mjs";
import { describeMachine } from "./timing.mjs";
import { soleAgent } from "./work.mjs";

const FILES = 200;
/** Each is edited, so it is in the diff twice: removed, and added. */
const LINES_A_FILE = 50;
const FRAMES = 600;
const PIXELS_A_FRAME = 100;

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
  const { holds, blank, moved } = await timePage(
    browser,
    { url, token },
    {
      open,
      scroll,
      describeScroll: ({ moved, blank }) =>
        `Scrolling ${PIXELS_A_FRAME} px a frame for ${FRAMES} frames: ${moved} px, ${blank} blank frames`,
    },
  );
  return holds && blank === 0 && moved >= FRAMES * PIXELS_A_FRAME;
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
