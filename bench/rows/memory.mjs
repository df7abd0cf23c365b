// The most memory that `run` holds while its agent prints as fast as it can.

import { join } from "node:path";
import { bundled, CLI, PROBE, rig, soleAgent } from "../rig.mjs";

const BRIEF = "# Talk\n\n## Goal: Talk\n\n- It is done. Check: `test -f done`\n";
const MEGABYTE = 2 ** 20;

function printing(megabytes) {
  const { root, home, run } = rig((folder) => soleAgent([bundled(folder, "talkative-agent.mjs"), String(megabytes)]));
  // A process's peak starts at the size of the one that it was forked from, so that is a shell.
  const printed = run("sh", ["-c", '"$@" || exit', "sh", process.execPath, ...PROBE, CLI, "run", "-"], BRIEF);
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
