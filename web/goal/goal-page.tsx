// A goal: its proof, its diff, what was said and what happened, with a composer under all of them.

import { ChevronLeft, SlidersHorizontal } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { useGoal, usePlan } from "../api/queries.ts";
import type { GoalDetail, PlanView } from "../api/types.ts";
import { GoalChanges } from "../diff/changes.tsx";
import { goalPath, PLANNER, planPath } from "../paths.ts";
import { Ledger } from "../plan/ledger.tsx";
import { isMoving } from "../plan/status-meaning.ts";
import { SteerDialog } from "../plan/steer.tsx";
import { Body, Head, Tabs } from "../ui/page.tsx";
import { Await } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Elapsed } from "../ui/time.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";
import { GoalComposer } from "./composer.tsx";
import { GoalNotices } from "./marks.tsx";
import { Proof } from "./proof.tsx";
import { Transcript } from "./transcript.tsx";

const TABS = ["proof", "diff", "transcript", "ledger"] as const;

export function GoalPage({ id, goalId, tab }: { id: string; goalId: string; tab?: string }): ReactNode {
  return goalId === PLANNER ? <Planner id={id} /> : <Goal id={id} goalId={goalId} tab={tab} />;
}

function Goal({ id, goalId, tab }: { id: string; goalId: string; tab?: string }): ReactNode {
  const current = TABS.find((name) => name === tab) ?? "proof";
  const planQuery = usePlan(id);
  const goalQuery = useGoal(id, goalId);
  const data = planQuery.data && goalQuery.data && { plan: planQuery.data, goal: goalQuery.data };
  return (
    <Await query={{ data, failureReason: planQuery.failureReason ?? goalQuery.failureReason }}>
      {({ plan, goal }) => (
        <>
          <Head
            title={goal.title}
            above={<Up plan={plan} />}
            facts={<Facts plan={plan} goal={goal} />}
            actions={<Steer plan={plan} goal={goal} />}
          >
            <Tabs base={goalPath(id, goal.id)} tabs={TABS} current={current} />
          </Head>
          {current === "transcript" ? (
            <Transcript plan={id} goal={goal.id} />
          ) : (
            <Body key={current}>
              {current === "proof" && <GoalNotices plan={plan} goal={goal} />}
              {current === "proof" && <Proof plan={plan} goal={goal} />}
              {current === "diff" && <GoalChanges plan={plan} goal={goal} />}
              {current === "ledger" && <Ledger plan={id} goal={goal.id} />}
            </Body>
          )}
          <GoalComposer plan={plan} goal={goal} />
        </>
      )}
    </Await>
  );
}

function Planner({ id }: { id: string }): ReactNode {
  const w = useWords();
  return (
    <Await query={usePlan(id)}>
      {(plan) => (
        <>
          <Head
            title={w.role.planner}
            above={<Up plan={plan} />}
            facts={plan.planning && <Status state={plan.planning.status} still={!isMoving(plan)} />}
          />
          <Transcript plan={id} goal={PLANNER} />
        </>
      )}
    </Await>
  );
}

function Up({ plan }: { plan: PlanView }): ReactNode {
  return (
    <Link href={planPath(plan.id)} className="up">
      <ChevronLeft />
      <span className="clip">{plan.title}</span>
    </Link>
  );
}

function Facts({ plan, goal }: { plan: PlanView; goal: GoalDetail }): ReactNode {
  const w = useWords();
  const { turn, commit, counters } = goal;
  return (
    <>
      <span className="tag">{goal.id}</span>
      <Status state={goal.status} still={!isMoving(plan)} />
      {!isMoving(plan) && plan.status !== goal.status && goal.status !== "done" && (
        <span>{w.goal.planIs(w.state[plan.status])}</span>
      )}
      {turn && isMoving(plan) && (
        <span>
          {wordFor(w.role, turn.role)} · {turn.agent} · <Elapsed since={turn.startedAt} />
        </span>
      )}
      {goal.claimed && <span className="status warn">{w.goal.outcomes.claimed}</span>}
      {counters.turns > 0 && <span>{w.goal.turns(counters.turns)}</span>}
      {commit && (
        <span className="mono" title={commit}>
          {shortCommit(commit)}
        </span>
      )}
    </>
  );
}

function Steer({ plan, goal }: { plan: PlanView; goal: GoalDetail }): ReactNode {
  const w = useWords();
  const [open, setOpen] = useState(false);
  return (
    <>
      {goal.steers.length > 0 && (
        <button type="button" className="button" onClick={() => setOpen(true)}>
          <SlidersHorizontal />
          {w.steer.goal}
        </button>
      )}
      {open && <SteerDialog plan={plan} goal={goal} onClose={() => setOpen(false)} />}
    </>
  );
}
