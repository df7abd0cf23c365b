// The quickest read and the quickest write, on a plan of 10 goals that has run.

import { rig } from "../rig.mjs";
import { medians, ratio } from "../timing.mjs";
import { briefOf } from "../work.mjs";

export function measure({ small }) {
  const { cli, bareNode, runPlan } = rig();
  runPlan(briefOf(10));
  const { node, status, note } = medians(
    { node: bareNode, status: () => cli(["status", "--json"]), note: () => cli(["steer", "note", "A note."]) },
    small ? 15 : 60,
  );
  return [
    { work: "`status --json`, 10 goals", beside: "`node -e 0`", ...ratio(status, node), most: 1.8, aim: 1.5 },
    { work: "`steer note`", beside: "`node -e 0`", ...ratio(note, node), most: 1.9, aim: 1.6 },
  ];
}
