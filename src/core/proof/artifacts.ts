// Artifacts: files that a check wrote or an owner attached. State describes them, and the store has their content.

import { count, listOf } from "../words.ts";
import { MB, MOST } from "./artifact-bounds.ts";
import type { Artifact, Artifacts, WhyNotKept } from "./state.ts";

const LEFT_OUT_NAMED = 10;

export const WHY_NOT_KEPT: Record<WhyNotKept, string> = {
  too_large: `larger than ${MOST.file / MB} MB`,
  too_many: `past the bound of ${MOST.files} files and ${MOST.together / MB} MB`,
  no_room: `past the plan's bound of ${MOST.plan / MB} MB`,
  not_a_file: "not a regular file of its own",
  unreadable: "not readable",
  secret: "holding a secret that cannot be masked",
};

export function noArtifacts(): Artifacts {
  return { files: [], leftOut: [], leftOutCount: 0 };
}

export function leaveOut(artifacts: Artifacts, name: string, why: WhyNotKept): void {
  if (artifacts.leftOutCount++ < LEFT_OUT_NAMED) artifacts.leftOut.push({ name, why });
}

/** Empty if all were kept. */
export function describeNotKept({ leftOut, leftOutCount }: Artifacts): string {
  if (leftOutCount === 0) return "";
  const reasons = [...new Set(leftOut.map(({ why }) => why))].map(
    (reason) => `${listOf(leftOut.flatMap(({ name, why }) => (why === reason ? name : [])))} (${WHY_NOT_KEPT[reason]})`,
  );
  const more = leftOutCount > leftOut.length ? [`and ${leftOutCount - leftOut.length} more`] : [];
  return `${count(leftOutCount, "artifact")} could not be kept: ${[...reasons, ...more].join("; ")}.`;
}

export function isPicture({ type }: Pick<Artifact, "type">): boolean {
  return type.startsWith("image/");
}
