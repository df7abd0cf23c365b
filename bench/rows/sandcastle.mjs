// A short plan beside the same work in sandcastle, which proves and confines nothing here.

import { fileURLToPath } from "node:url";
import { quote } from "shell-quote";
import { installPinned } from "../../test/support/pinned.mjs";
import { rig } from "../rig.mjs";
import { percentile, ratio, timed } from "../timing.mjs";
import { briefOf, goalIds, plainAgent } from "../work.mjs";

const FOLDER = fileURLToPath(new URL("../sandcastle", import.meta.url));
const IDS = goalIds(5);
const BRANCH = "work";

function steadyhandSeconds({ runPlan }) {
  return runPlan(briefOf(IDS.length));
}

function sandcastleSeconds({ run }) {
  const agentFor = (id) => quote([process.execPath, ...plainAgent(0), id]);
  const goals = IDS.map((id) => ({ id, agent: agentFor(id), check: `test -f ${id}` }));
  const ms = timed(() => run(process.execPath, [`${FOLDER}/goals.mjs`, BRANCH, JSON.stringify(goals)]));
  const landed = run("git", ["diff", "--name-only", "HEAD", BRANCH]).trim().split("\n");
  if (String(landed) !== String(IDS)) throw new Error(`sandcastle's branch has ${landed}.`);
  return ms / 1000;
}

export function measure({ small }) {
  installPinned(FOLDER);
  const round = () => ({ ours: steadyhandSeconds(rig()), theirs: sandcastleSeconds(rig()) });
  // The first round only fills the caches.
  const rounds = Array.from({ length: 1 + (small ? 1 : 9) }, round).slice(1);
  const median = (side) =>
    percentile(
      rounds.map((times) => times[side]),
      0.5,
    );
  return [
    {
      work: `${IDS.length} goals whose agent answers at once, each with a check`,
      beside: "`@ai-hero/sandcastle` 0.13 with `noSandbox()`",
      ...ratio(median("ours"), median("theirs"), "s"),
      most: 1,
      aim: 0.7,
    },
  ];
}
