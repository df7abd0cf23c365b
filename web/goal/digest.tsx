// What a goal's proof comes to, for the plan's list of goals: the tests that show it, its hints and its pictures.

import type { ReactNode } from "react";
import type { GoalView } from "../api/types.ts";
import { useWords } from "../words/index.ts";
import { Files } from "./artifacts.tsx";
import { Hints, TestsShown } from "./strength.tsx";

const TESTS_NAMED = 3;

export function ProofDigest({ plan, goal }: { plan: string; goal: GoalView }): ReactNode {
  const w = useWords();
  const isPicture = ({ type }: { type: string }): boolean => type.startsWith("image/");
  const written = goal.criteria.flatMap(({ evidence }) =>
    evidence?.outcome === "claimed" ? [] : (evidence?.artifacts?.files ?? []),
  );
  // Two criteria may have the same check.
  const pictures = [...new Map(written.filter(isPicture).map((file) => [file.id + file.name, file])).values()];
  const attached = goal.attachments?.filter(isPicture) ?? [];
  return (
    <>
      <TestsShown goal={goal} most={TESTS_NAMED} />
      <Hints plan={plan} goal={goal} />
      <Files plan={plan} files={pictures} />
      {attached.length > 0 && (
        <p className="muted small">
          {w.artifacts.attached} · {w.artifacts.claim}
        </p>
      )}
      <Files plan={plan} files={attached} />
    </>
  );
}
