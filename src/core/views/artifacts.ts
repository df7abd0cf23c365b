// The artifacts that a plan's state names, grouped by where they came from. Every door shows these same ones.

import { claimedEvidenceFor } from "../plan/imported.ts";
import type { Goal, Notice, Plan } from "../plan/state.ts";
import { describeNotKept, noArtifacts } from "../proof/artifacts.ts";
import { currentProof } from "../proof/evidence.ts";
import type { Artifacts, CheckRun } from "../proof/state.ts";
import { code } from "../words.ts";

export interface ArtifactGroup extends Artifacts {
  /** Null for the final run. */
  goal: string | null;
  /** Only what a check wrote here is evidence. The others are claims. */
  from: "check" | "owner" | "import";
  command: string | null;
}

export function artifactsOfGoal(goal: Goal): ArtifactGroup[] {
  const imported = goal.criteria.flatMap((criterion): ArtifactGroup[] => {
    const artifacts = claimedEvidenceFor(goal, criterion)?.evidence.artifacts;
    return artifacts ? [{ ...artifacts, goal: goal.id, from: "import", command: criterion.check }] : [];
  });
  const attached: ArtifactGroup[] = goal.attachedFiles?.length
    ? [{ ...noArtifacts(), files: goal.attachedFiles, goal: goal.id, from: "owner", command: null }]
    : [];
  return [...ofRun(currentProof(goal), goal.id), ...imported, ...attached];
}

export function artifactsOfPlan(plan: Plan): ArtifactGroup[] {
  return [...plan.goals.flatMap(artifactsOfGoal), ...ofRun(plan.final, null)];
}

export function artifactNotices(plan: Plan): Notice[] {
  return artifactsOfPlan(plan)
    .filter(({ leftOutCount }) => leftOutCount > 0)
    .map((group) => ({
      kind: "artifacts",
      goal: group.goal,
      paths: [],
      text: `${describeOrigin(group)}. ${describeNotKept(group)}`,
    }));
}

export function describeOrigin({ goal, from, command }: ArtifactGroup): string {
  if (from === "owner") return "Attached by the owner, as its claim";
  const written = `Written by ${code(command ?? "")}`;
  if (from === "import") return `${written} elsewhere, as the import claims`;
  return goal === null ? `${written} in the final run` : written;
}

function ofRun(run: CheckRun | null, goal: string | null): ArtifactGroup[] {
  return (run?.evidence ?? []).flatMap(({ artifacts, command }) =>
    artifacts ? { ...artifacts, goal, from: "check", command } : [],
  );
}
