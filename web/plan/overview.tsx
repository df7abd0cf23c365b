// A plan's first tab: what needs the user, then its goals as a graph and with their criteria.

import { CirclePause, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { command, useAction, usePlanHere } from "../api/queries.ts";
import type { GoalView, PlanView } from "../api/types.ts";
import { ProofDigest } from "../goal/digest.tsx";
import { CriterionStrength, Strength } from "../goal/strength.tsx";
import { goalPath, PLANNER } from "../paths.ts";
import { ItemNotices } from "../ui/item.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Notices } from "../ui/notices.tsx";
import { Section } from "../ui/page.tsx";
import { Problem, withCode } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Waiting } from "../ui/waiting.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { Draft } from "./draft.tsx";
import { Graph } from "./graph.tsx";
import { LeftoverAnswers, Question, Suggestion } from "./questions.tsx";
import { isMoving } from "./status-meaning.ts";
import { Undelivered } from "./undelivered.tsx";

export function Overview({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const { planning, goals, checks } = plan;
  const still = !isMoving(plan);
  return (
    <>
      {plan.reason && <Halted plan={plan} reason={plan.reason} />}
      {plan.questions.map((question) => (
        <Question key={question.id} plan={plan.id} question={question} />
      ))}
      <LeftoverAnswers
        plan={plan.id}
        isShown={(goal) => !plan.questions.some((open) => open.kind !== "agents" && open.goal === goal)}
      />
      <Warnings plan={plan} />
      <Undelivered notifications={plan.undelivered} />
      {plan.item && <ItemNotices item={plan.item} />}
      <Notices notices={plan.notices} />
      {plan.confinement === "none" && <p className="notice quiet">{w.plan.unconfined}</p>}
      {plan.status !== "cancelled" &&
        plan.suggestions.map((suggestion) => <Suggestion key={suggestion.id} plan={plan.id} suggestion={suggestion} />)}
      <Draft plan={plan} />
      {planning && (
        <div className="card stack tight">
          <div className="row">
            <strong>{w.role.planner}</strong>
            <Status state={planning.status} still={still} />
            <span className="grow" />
            <Link href={goalPath(plan.id, PLANNER)}>{w.tabs.transcript}</Link>
          </div>
          <Waiting waiting={planning.waiting} />
        </div>
      )}
      {goals.length > 1 && <Graph plan={plan} />}
      {goals.length > 0 && (
        <Section title={w.tabs.goals}>
          <div className="list">
            {goals.map((goal) => (
              <Goal key={goal.id} plan={plan} goal={goal} />
            ))}
          </div>
        </Section>
      )}
      {checks.length > 0 && (
        <Section title={w.plan.checks}>
          {checks.map((check) => (
            <pre key={check}>{check}</pre>
          ))}
        </Section>
      )}
    </>
  );
}

/** What the command line says as the work begins. */
function Warnings({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const others = usePlanHere(plan.id).data?.warnings ?? [];
  const warnings = [...(plan.startedDirty ? [w.plan.startedDirty(shortCommit(plan.base))] : []), ...others];
  if (warnings.length === 0) return null;
  return (
    <div className="notice warn">
      <TriangleAlert />
      <div className="stack tight grow">
        {warnings.map((warning) => (
          <p key={warning} className="detail">
            {withCode(warning)}
          </p>
        ))}
      </div>
    </div>
  );
}

function Halted({ plan: { id, pausedFor }, reason }: { plan: PlanView; reason: string }): ReactNode {
  const w = useWords();
  const lift = useAction(() => command(id, "resume", { noBudget: true }));
  return (
    <div className="notice warn">
      <CirclePause />
      <div className="stack tight">
        <Markdown text={reason} />
        <Problem error={lift.error} />
        {pausedFor === "budget" && (
          <div>
            <button type="button" className="button" disabled={lift.isPending} onClick={() => lift.mutate()}>
              {w.plan.lift}
            </button>
          </div>
        )}
      </div>
    </div>
  );
}

function Goal({ plan, goal }: { plan: PlanView; goal: GoalView }): ReactNode {
  const w = useWords();
  return (
    <article className="goal stack tight">
      <div className="goal-title">
        <span className="tag">{goal.id}</span>
        <h3 className="grow">
          <Link href={goalPath(plan.id, goal.id)}>{goal.title}</Link>
        </h3>
        {goal.claimed && <span className="status warn">{w.goal.outcomes.claimed}</span>}
        <Status state={goal.status} still={!isMoving(plan)} />
      </div>
      {plan.status === "draft" && goal.objective && <Markdown className="muted" text={goal.objective} />}
      <Waiting waiting={goal.waiting} />
      <Strength goal={goal} />
      {goal.supersededBy.length > 0 ? (
        <p className="muted">{w.goal.splitInto(goal.supersededBy.join(", "))}</p>
      ) : (
        goal.criteria.map((criterion) => (
          <div key={criterion.id} className="criterion">
            <Status state={criterion.status} bare />
            <Markdown text={criterion.text} />
            {criterion.check ? <code>{criterion.check}</code> : <span className="muted small">{w.goal.noCheck}</span>}
            <CriterionStrength criterion={criterion} />
          </div>
        ))
      )}
      <ProofDigest plan={plan.id} goal={goal} />
    </article>
  );
}
