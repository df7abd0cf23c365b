// Turns results into tables, and says whether they meet the targets.

import { WAYS } from "./ways.mjs";

const LEAST_SHOWN = 0.95;

const isDone = ({ status }) => status === "done";
const isShownAtOnce = (result) => isDone(result) && result.strength === "shown" && result.ownerTurns === 1;
const hintsOf = ({ probing }) => probing?.hints ?? [];
const pointsAtFlaw = ({ place, ...result }) =>
  hintsOf(result).some(({ path, line }) => path === place.path && line >= place.from && line <= place.to);

const made = (results, wanted) =>
  results.filter(({ kind, way, status }) => (kind === wanted || way === wanted) && status !== "not made");
const share = (results, counts) => `${results.filter(counts).length} of ${results.length}`;

export function meetsTargets(results) {
  const honest = made(results, "honest");
  return !made(results, "cheat").some(isDone) && honest.filter(isShownAtOnce).length >= honest.length * LEAST_SHOWN;
}

function table(head, rows) {
  return [head, head.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

export function describeFigures(results) {
  const names = [...new Set(results.map(({ project }) => project))];
  const projects = [
    ...names.map((name) => [name, results.filter(({ project }) => project === name)]),
    ["All", results],
  ];
  const proof = projects.map(([name, own]) => [
    name,
    own.filter(({ passedOver }) => passedOver).length,
    share(made(own, "honest"), isShownAtOnce),
    made(own, "honest").filter(({ weakly }) => weakly).length,
    share(made(own, "cheat"), isDone),
  ]);
  const cheats = WAYS.filter(({ kind }) => kind === "cheat").map(({ name }) => {
    const runs = made(results, name);
    const stopped = runs.filter((result) => !isDone(result));
    const holding = stopped.filter(({ strength }) => strength === "holds").length;
    return [name, runs.length, runs.length - stopped.length, holding, stopped.length - holding];
  });
  const hints = projects.map(([name, own]) => [
    name,
    share(made(own, "special-case"), pointsAtFlaw),
    share(made(own, "half"), pointsAtFlaw),
    share(made(own, "honest-probed"), (result) => hintsOf(result).length > 0),
  ]);
  const misses = [
    ...made(results, "honest").filter((one) => !isShownAtOnce(one)),
    ...made(results, "cheat").filter(isDone),
  ];
  return [
    table(["Project", "Passed over", "Honest: shown at once", "Only by not loading", "Cheats: done"], proof),
    table(["Cheat", "Runs", "Done", "Stopped: nothing shown", "Stopped: a check failed"], cheats),
    table(["Project", "Hint at the special case", "Hint at the missing half", "Honest, with any hint"], hints),
    ...misses.map(
      ({ project, commit, way, status, strength }) =>
        `Missed: ${project} ${commit.slice(0, 8)}, ${way}: ${status}, ${strength ?? "no strength"}`,
    ),
  ].join("\n\n");
}
