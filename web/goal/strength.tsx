// What a goal's checks show: whether they fail without its change, and what probes hint at.

import type { ReactNode } from "react";
import type { CriterionView, GoalView } from "../api/types.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { useWords } from "../words/index.ts";
import { PlaceLink } from "./marks.tsx";

const TONES = { shown: "status good", holds: "status warn", judged: "status quiet" };

/** One line. With `explained`, the owner's reason why nothing is shown follows it. */
export function Strength({ goal, explained = false }: { goal: GoalView; explained?: boolean }): ReactNode {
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
      {shortfall && <Markdown className="notice warn" text={shortfall} />}
      {explained && unshownBecause && <Markdown className="muted" text={`${w.because} ${unshownBecause}`} />}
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

/** The tests that show the change, before it and after. */
export function TestsShown({ goal: { shown }, most }: { goal: GoalView; most?: number }): ReactNode {
  const w = useWords().strength;
  if (!shown?.tests.length) return null;
  const named = shown.tests.slice(0, most);
  return (
    <table className="tests-shown">
      <thead>
        <tr>
          <th>{w.test}</th>
          <th>{w.without}</th>
          <th>{w.with}</th>
        </tr>
      </thead>
      <tbody>
        {named.map((name) => (
          <tr key={name}>
            <td>{name}</td>
            <td>
              <span className="status bad">{w.fails}</span>
            </td>
            <td>
              <span className="status good">{w.passes}</span>
            </td>
          </tr>
        ))}
        {shown.count > named.length && (
          <tr>
            <td colSpan={3} className="muted">
              {w.more(shown.count - named.length)}
            </td>
          </tr>
        )}
      </tbody>
    </table>
  );
}

export function Hints({ plan, goal }: { plan: string; goal: GoalView }): ReactNode {
  return goal.probing?.hints.map(({ path, line, text }) => (
    <div key={`${path} ${line} ${text}`} className="finding probe stack tight">
      <PlaceLink plan={plan} goal={goal.id} path={path} line={line} />
      <Markdown text={text} />
    </div>
  ));
}

export function Probes({ plan, goal }: { plan: string; goal: GoalView }): ReactNode {
  const w = useWords().strength;
  if (!goal.probing) return null;
  const { run, unreached } = goal.probing;
  const left = unreached.reduce((sum, { count }) => sum + count, 0);
  return (
    <Section title={w.probes}>
      <div className="card stack tight">
        <Hints plan={plan} goal={goal} />
        <p className="muted small">{w.probed(run, left)}</p>
      </div>
    </Section>
  );
}
