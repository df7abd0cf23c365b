// The share of a core that `serve` uses with a finished plan in its store and nothing to do.

import { setTimeout as sleep } from "node:timers/promises";
import { rig } from "../rig.mjs";
import { briefOf, PROBE } from "../work.mjs";

/** V8 tidies its heap once, in the seconds after a start. */
const SETTLE_SECONDS = 20;

export async function measure({ small }) {
  const { runPlan, serve } = rig();
  runPlan(briefOf(1));
  const { child, nextJson, stop } = await serve(PROBE);
  const usedAfter = async (seconds) => {
    await sleep(seconds * 1000);
    child.kill("SIGWINCH");
    const { uptime, userCPUTime, systemCPUTime } = await nextJson();
    return { uptime, ms: (userCPUTime + systemCPUTime) / 1000 };
  };
  try {
    const before = await usedAfter(SETTLE_SECONDS);
    const after = await usedAfter(small ? 10 : 45);
    const [ms, seconds] = [after.ms - before.ms, after.uptime - before.uptime];
    const measured = `${ms.toFixed(0)} ms in ${seconds.toFixed(0)} s`;
    return [
      {
        work: "An idle `serve`",
        beside: "one core",
        measured,
        result: ms / seconds / 10,
        unit: "%",
        most: 0.5,
        aim: 0.1,
      },
    ];
  } finally {
    await stop();
  }
}
