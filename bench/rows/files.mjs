// Whether a goal takes longer in a repository that has many files.

import { removeRigs, rig } from "../rig.mjs";
import { medians, ratio } from "../timing.mjs";
import { briefOf, plainAgent, sourceFiles } from "../work.mjs";

/** The time from one goal's prompt to the next, less what the agent and the check take by themselves. */
function msAddedToGoal(files, goals) {
  const { run, promptTimes } = rig(undefined, sourceFiles(files));
  // The first goal is left out: it waits for checkouts that are filled once for a plan.
  const times = promptTimes(briefOf(goals)).slice(1);
  const perGoal = (times.at(-1) - times[0]) / (times.length - 1);
  const alone = () => run("sh", ["-ec", '"$@" G1; test -f G1', "sh", process.execPath, ...plainAgent(0)]);
  const own = medians({ alone }, 5).alone;
  removeRigs();
  return perGoal - own;
}

export function measure({ small }) {
  const [many, few, goals] = small ? [5000, 500, 4] : [100_000, 10_000, 12];
  // A machine's pace drifts, so runs in the smaller repository surround the other.
  const [before, large, after] = [few, many, few].map((files) => msAddedToGoal(files, goals));
  return [
    {
      work: `Time that steadyhand adds to a goal, at ${many.toLocaleString("en")} files`,
      beside: `the same at ${few.toLocaleString("en")}`,
      ...ratio(large, (before + after) / 2),
      most: 4,
      aim: 1.5,
    },
  ];
}
