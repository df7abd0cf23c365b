// What a goal's checks show: whether they fail without its change, and what probes hint at.

import type { ReactNode } from "react";
import type { CriterionView, GoalView } from "../api/types.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { useWords } from "../words/index.ts";

const TONES = { shown: "status good", holds: "status warn", judged: "status quiet" };

/** One line. With `named`, the tests that show the change follow it. */
export function Strength({ goal, named = false }: { goal: GoalView; named?: boolean }): ReactNode {
  const w = useWords().strength;
  const { strength, shown, shortfall, unchanged, unshownBecause } = goal;
  const how = shown?.count ? w.tests(shown.count) : shown?.weakly ? w.weakly : w.check;
  if (!strength && !shortfall && !unchanged) return null;
  return (
    <div className="stack tight">
      <div className="facts">
        {strength && <span className={TONES[strength]}>{strength === "shown" ? how : w[strength]}</span>}
        {unchanged && <span>{w.unchanged}</span>}
      </div>
      {named && shown?.tests.map((name) => <code key={name}>{name}</code>)}
      {shortfall && <Markdown className="notice warn" text={shortfall} />}
      {named && unshownBecause && <Markdown className="muted" text={`${w.because} ${unshownBecause}`} />}
    </div>
  );
}

/** For a criterion that has a check. */
export function CriterionStrength({
  criterion: { check, strength, passedOnBase },
}: {
  criterion: CriterionView;
}): ReactNode {
  const w = useWords();
  if (check && strength) return <span className={TONES[strength]}>{w.strength.criterion[strength]}</span>;
  return passedOnBase && <span className="status warn">{w.goal.passedOnBase}</span>;
}

export function Probes({ goal: { probing } }: { goal: GoalView }): ReactNode {
  const w = useWords().strength;
  if (!probing) return null;
  const { hints, run, unreached } = probing;
  const left = unreached.reduce((sum, { count }) => sum + count, 0);
  return (
    <Section title={w.probes}>
      <div className="card stack tight">
        {hints.map(({ path, line, text }) => (
          <div key={`${path} ${line} ${text}`} className="finding">
            <span className="mono muted">{`${path}:${line}`}</span>
            <Markdown text={text} />
          </div>
        ))}
        <p className="muted small">{w.probed(run, left)}</p>
      </div>
    </Section>
  );
}
