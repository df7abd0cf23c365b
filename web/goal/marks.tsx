// Small things that a goal's proof and its diff both show.

import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import type { GoalDetail, PlanView } from "../api/types.ts";
import { goalPath, withQuery } from "../paths.ts";
import { Notices } from "../ui/notices.tsx";
import { useWords } from "../words/index.ts";

export function Counts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <span className="figure small">
      <span className="good">+{added}</span> <span className="bad">−{removed}</span>
    </span>
  );
}

export function Guarded({ change: { why, accepted } }: { change: { why: string; accepted: boolean } }): ReactNode {
  const w = useWords();
  return (
    <div className="facts">
      <span className={accepted ? "status good" : "status warn"}>
        <ShieldAlert />
        {accepted ? w.goal.guardedAccepted : w.goal.guardedOpen}
      </span>
      <span>{why}</span>
    </div>
  );
}

/** Its own, and those of the plan that say what it was let off. */
export function GoalNotices({ plan, goal }: { plan: PlanView; goal: GoalDetail }): ReactNode {
  const isGuarded = (path: string): boolean => goal.guarded.some((change) => change.path === path);
  const notices = plan.notices.filter(
    (notice) =>
      notice.goal === goal.id ||
      notice.kind === "waived" ||
      (notice.kind === "unaccepted" && notice.paths.some(isGuarded)),
  );
  return <Notices notices={notices} />;
}

interface PlaceProps {
  plan: string;
  goal: string;
  path: string;
  line?: number;
}

/** A file and a line, which lead to them in the goal's diff. */
export function PlaceLink({ plan, goal, path, line }: PlaceProps): ReactNode {
  return (
    <Link className="mono" href={withQuery(`${goalPath(plan, goal)}/diff`, { file: path.replace(/^(\.\/)+/, "") })}>
      {line ? `${path}:${line}` : path}
    </Link>
  );
}
