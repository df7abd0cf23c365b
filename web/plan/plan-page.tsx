// A plan: its state and controls above, and one of its tabs below.

import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { usePlan, usePlanHere, usePlanPart } from "../api/queries.ts";
import type { PlanView } from "../api/types.ts";
import { PlanChanges } from "../diff/changes.tsx";
import { planPath } from "../paths.ts";
import { ItemFacts } from "../ui/item.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Body, Head, Repo, Tabs } from "../ui/page.tsx";
import { Await } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { useLimits } from "./budget.tsx";
import { Controls } from "./controls.tsx";
import { Ledger } from "./ledger.tsx";
import { MergeStatus } from "./merge-status.tsx";
import { Overview } from "./overview.tsx";
import { isFinished } from "./status-meaning.ts";
import { Timeline } from "./timeline.tsx";

const TABS = ["goals", "timeline", "diff", "ledger", "report"] as const;

export function PlanPage({ id, tab }: { id: string; tab?: string }): ReactNode {
  const current = TABS.find((name) => name === tab) ?? "goals";
  return (
    <Await query={usePlan(id)}>
      {(plan) => (
        <>
          <Head title={plan.title} facts={<Facts plan={plan} />} actions={<Controls plan={plan} />}>
            <Tabs base={planPath(id)} tabs={TABS} current={current} />
          </Head>
          <Body key={current}>
            {current === "goals" && <Overview plan={plan} />}
            {current === "timeline" && <Timeline plan={plan} />}
            {current === "diff" && <PlanChanges plan={plan} />}
            {current === "ledger" && <Ledger plan={id} goal={null} />}
            {current === "report" && <Report id={id} />}
          </Body>
        </>
      )}
    </Await>
  );
}

function Facts({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const usage = useFormat().usage(plan.spent);
  const limits = useLimits(plan.budget);
  const mergedInto = usePlanHere(plan.id).data?.mergedInto;
  const { done, total } = plan.progress;
  return (
    <>
      <Status state={plan.status} />
      {plan.item?.status !== "merged" && <MergeStatus plan={{ ...plan, mergedInto }} />}
      {plan.claimed && <span className="status warn">{w.goal.outcomes.claimed}</span>}
      {total > 0 && plan.status !== "draft" && <span>{w.plan.progress(done, total)}</span>}
      <Repo path={plan.repo} />
      <span className="with-icon">
        <GitBranch />
        <span className="clip mono">{plan.branch}</span>
      </span>
      {plan.item && <ItemFacts item={plan.item} />}
      {usage && <span>{usage}</span>}
      {limits && !isFinished(plan) && <span>{w.budget.is(limits)}</span>}
    </>
  );
}

function Report({ id }: { id: string }): ReactNode {
  return (
    <Await query={usePlanPart<{ markdown: string }>(id, "report")}>
      {({ markdown }) => <Markdown className="card report" text={markdown} />}
    </Await>
  );
}
