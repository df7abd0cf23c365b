// The most memory that `run` holds while its agent prints as fast as it can.

import { join } from "node:path";
import { CLI, rig } from "../rig.mjs";
import { bundled, PROBE, soleAgent, talkativeAgent, talkBrief } from "../work.mjs";

const MEGABYTE = 2 ** 20;

function printing(megabytes) {
  const { root, home, run } = rig((folder) => soleAgent(talkativeAgent(folder, megabytes)));
  // A process's peak starts at the size of the one that it was forked from, so a small shell starts it.
  const printed = run(
    "sh",
    ["-c", '"$@" || exit', "sh", process.execPath, ...PROBE, CLI, "run", "-"],
    talkBrief("Talk"),
  );
  const { maxRSS, uptime } = JSON.parse(printed.trimEnd().split("\n").at(-1));
  const stored = Number(run(process.execPath, [bundled(root, "stored.mjs"), join(home, "store.db")])) / MEGABYTE;
  if (stored < megabytes) throw new Error(`Only ${stored.toFixed(1)} of ${megabytes} MB were stored.`);
  return {
    work: `Memory while an agent prints ${megabytes === 1024 ? "1 GB" : `${megabytes} MB`}`,
    measured: `all stored in ${uptime.toFixed(0)} s`,
    result: maxRSS / 1024,
    unit: " MB",
    digits: 0,
    most: 200,
    aim: 120,
  };
}

export const measure = ({ small }) => (small ? [50] : [100, 1024]).map(printing);
