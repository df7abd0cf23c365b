// Whether a read or a write costs more once a plan has a long history.

import { rig } from "../rig.mjs";
import { medians, ratio } from "../timing.mjs";
import { briefOf, bundled } from "../work.mjs";

const FEW = 10;

function planAt(revisions) {
  const { root, run, cli } = rig();
  const { id } = JSON.parse(cli(["plan", "-", "--json"], briefOf(10)));
  run(process.execPath, [bundled(root, "noter.mjs"), id, String(revisions)]);
  const status = () => cli(["status", "--json"]);
  if (JSON.parse(status()).revision !== revisions) throw new Error(`The plan is not at revision ${revisions}.`);
  return { status, note: () => cli(["steer", "note", "A note."]) };
}

export function measure({ small }) {
  const many = small ? 5000 : 100_000;
  const [long, short] = [many, FEW].map(planAt);
  return Object.entries({ status: "`status`", note: "`steer note`" }).map(([command, name]) => {
    const times = medians({ long: long[command], short: short[command] }, small ? 15 : 40);
    const work = `${name} at ${many.toLocaleString("en")} revisions`;
    return { work, beside: `the same at ${FEW}`, ...ratio(times.long, times.short), most: 1.2, aim: 1 };
  });
}
