// A plan as one row of a list.

import type { ReactNode } from "react";
import { Link } from "wouter";
import type { PlanSummary } from "../api/types.ts";
import { planPath } from "../paths.ts";
import { PlanMark, useMergeLabel } from "../plan/merge-status.tsx";
import { ItemFacts } from "../ui/item.tsx";
import { Meter, Repo } from "../ui/page.tsx";
import { withCode } from "../ui/states.tsx";
import { Ago } from "../ui/time.tsx";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";

export function PlanRow({ plan }: { plan: PlanSummary }): ReactNode {
  const w = useWords();
  const usage = useFormat().usage(plan.spent);
  const { id, title, status, repo, createdAt, done, total, reason, suggestions } = plan;
  const standing = useMergeLabel(plan) ?? w.state[status];
  const suggested = suggestions > 0 && status !== "cancelled" && w.home.suggestions(suggestions);
  const ask = reason ?? (status === "draft" ? w.home.draft : suggested);
  return (
    <Link href={planPath(id)} className="entry">
      <PlanMark plan={plan} />
      <div className="grow">
        <strong className="clip">{title}</strong>
        {ask && <p className="ask">{withCode(ask)}</p>}
        <div className="facts">
          <span aria-hidden>{standing}</span>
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
