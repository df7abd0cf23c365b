// Whether a goal takes longer in a plan that has many.

import { rig } from "../rig.mjs";
import { ratio } from "../timing.mjs";
import { briefOf } from "../work.mjs";

const msPerGoal = (goals) => (rig().runPlan(briefOf(goals)) * 1000) / goals;

export function measure({ small }) {
  const [many, few] = small ? [100, 10] : [500, 50];
  // A machine's pace drifts over minutes, which one short run cannot follow. So short runs surround the long one.
  const short = () => (msPerGoal(few) + msPerGoal(few)) / 2;
  const [before, long, after] = [short(), msPerGoal(many), short()];
  const times = ratio(long, (before + after) / 2);
  return [{ work: `${many} goals, time per goal`, beside: `${few} goals`, ...times, most: 1.2, aim: 1 }];
}
