// What supervision adds to a plan in a large repository, beside the shell loop that one would write without it.

import { rig } from "../rig.mjs";
import { ratio, timed } from "../timing.mjs";
import { goalIds, plainAgent, soleAgent, sourceFiles } from "../work.mjs";

const FILES = 10_000;
const AGENT = plainAgent(2);
const CHECK = "sleep 1";

export function measure({ small }) {
  const ids = goalIds(small ? 4 : 20);
  const { run, runPlan } = rig(() => soleAgent(AGENT), sourceFiles(FILES));
  const goals = ids.map((id) => `## Goal: Write ${id}\n\nWrite the file ${id}.`);
  const supervised = runPlan(["# Bench", `Check: \`${CHECK}\``, ...goals].join("\n\n"));
  const loop = `for goal in ${ids.join(" ")}; do "$@" $goal; ${CHECK}; git add -A; git commit -qm $goal; done`;
  const bare = timed(() => run("sh", ["-ec", loop, "sh", process.execPath, ...AGENT])) / 1000;
  return [
    {
      work: `${ids.length} goals of a 2 s turn and a 1 s check, in ${FILES.toLocaleString("en")} files`,
      beside: "a shell loop",
      ...ratio(supervised, bare, "s"),
      most: 1.12,
      aim: 1.03,
    },
  ];
}
