// What supervision adds to a plan in a large repository, beside the shell loop that one would write without it.

import { rig } from "../rig.mjs";
import { ratio, timed } from "../timing.mjs";
import { goalIds, plainAgent, soleAgent } from "../work.mjs";

const FILES = 10_000;
const FILES_A_FOLDER = 20;
const AGENT = plainAgent(2);
const CHECK = "sleep 1";

function largeRepository() {
  const fileAt = (_, n) => {
    const folder = Math.floor(n / FILES_A_FOLDER);
    return [`src/area${folder % 25}/part${folder}/file${n}.js`, `export const value = ${n};\n`.repeat(40)];
  };
  return Object.fromEntries(Array.from({ length: FILES }, fileAt));
}

export function measure({ small }) {
  const ids = goalIds(small ? 4 : 20);
  const { run, runPlan } = rig(() => soleAgent(AGENT), largeRepository());
  const goals = ids.map((id) => `## Goal: Write ${id}\n\nWrite the file ${id}.`);
  const supervised = runPlan(["# Bench", `Check: \`${CHECK}\``, ...goals].join("\n\n"));
  const loop = `for goal in ${ids.join(" ")}; do "$@" $goal; ${CHECK}; git add -A; git commit -qm $goal; done`;
  const bare = timed(() => run("sh", ["-ec", loop, "sh", process.execPath, ...AGENT])) / 1000;
  return [
    {
      work: `${ids.length} goals of a 2 s turn and a 1 s check, in ${FILES.toLocaleString("en")} files`,
      beside: "a shell loop",
      ...ratio(supervised, bare, "s"),
      most: 1.3,
      aim: 1.05,
    },
  ];
}
