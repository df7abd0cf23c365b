// A plan as one row of a list.

import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PlanSummary } from "../api/types.ts";
import { planPath } from "../paths.ts";
import { needsUser } from "../plan/status-meaning.ts";
import { ItemFacts } from "../ui/item.tsx";
import { Meter, Repo } from "../ui/page.tsx";
import { Status } from "../ui/status.tsx";
import { Ago } from "../ui/time.tsx";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";

export function PlanRow({ plan }: { plan: PlanSummary }): ReactNode {
  const w = useWords();
  const usage = useFormat().usage(plan.spent);
  const { id, title, status, repo, createdAt, done, total, questions, reason, suggestions } = plan;
  const ask =
    questions[0]?.text.split("\n")[0] ??
    reason ??
    (status === "draft" ? w.home.draft : w.home.suggestions(suggestions));
  return (
    <Link href={planPath(id)} className="entry">
      <Status state={status} bare />
      <div className="grow">
        <strong className="clip">{title}</strong>
        {needsUser(plan) && <p className="ask">{ask}</p>}
        <div className="facts">
          <span aria-hidden>{w.state[status]}</span>
          <Repo path={repo} />
          <Ago at={createdAt} />
          {plan.item && <ItemFacts item={plan.item} plain />}
          {usage && <span>{usage}</span>}
        </div>
      </div>
      {total > 0 && status !== "draft" && (
        <div className="progress">
          <span className="figure" aria-hidden>
            {done}/{total}
          </span>
          <Meter part={done / total} label={w.plan.progress(done, total)} />
        </div>
      )}
    </Link>
  );
}
