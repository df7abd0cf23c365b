// Why a goal is, or is not yet, done: each criterion with its evidence, then the rounds that led there.

import type { ReactNode } from "react";
import { Link } from "wouter";
import type { CheckView, CriterionView, GoalDetail, PlanView } from "../api/types.ts";
import { goalPath } from "../paths.ts";
import { Question } from "../plan/questions.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Messages } from "../ui/messages.tsx";
import { Section } from "../ui/page.tsx";
import { Status } from "../ui/status.tsx";
import { Waiting } from "../ui/waiting.tsx";
import { useWords, wordFor } from "../words/index.ts";
import { CheckFiles, Files } from "./artifacts.tsx";
import { Check, Result } from "./evidence.tsx";
import { Guarded } from "./marks.tsx";
import { Rounds, RoundsAtAGlance } from "./rounds.tsx";
import { CriterionStrength, Probes, Strength, TestsShown } from "./strength.tsx";

export function Proof({ plan, goal }: { plan: PlanView; goal: GoalDetail }): ReactNode {
  const w = useWords();
  const question = plan.questions.find((asked) => asked.goal === goal.id);
  const others = goal.checks.filter(({ command }) => !goal.criteria.some(({ check }) => check === command));
  return (
    <>
      {question && <Question plan={plan.id} question={question} />}
      {question && goal.commit && <Link href={`${goalPath(plan.id, goal.id)}/diff`}>{w.diff.see}</Link>}
      <Waiting waiting={goal.waiting} />
      {goal.supersededBy.length > 0 && <p className="notice quiet">{w.goal.splitInto(goal.supersededBy.join(", "))}</p>}
      <div className="stack">
        {goal.objective && <Markdown text={goal.objective} />}
        <RoundsAtAGlance plan={plan.id} goal={goal} />
        <Strength goal={goal} explained />
        <TestsShown goal={goal} />
      </div>
      {goal.criteria.length > 0 && (
        <Section title={w.goal.criteria}>
          <div className="list">
            {goal.criteria.map((criterion) => (
              <Criterion key={criterion.id} plan={plan.id} criterion={criterion} checks={goal.checks} />
            ))}
          </div>
        </Section>
      )}
      {others.length > 0 && (
        <Section title={w.goal.otherChecks}>
          <div className="list">
            {others.map((evidence) => (
              <Check key={evidence.id} plan={plan.id} check={evidence} />
            ))}
          </div>
        </Section>
      )}
      <Probes plan={plan.id} goal={goal} />
      {goal.guarded.length > 0 && (
        <Section title={w.goal.guarded}>
          <div className="list">
            {goal.guarded.map((change) => (
              <div key={change.path} className="entry">
                <div className="grow stack tight">
                  <span className="mono">{change.path}</span>
                  <Guarded change={change} />
                </div>
              </div>
            ))}
          </div>
        </Section>
      )}
      {goal.source && goal.summary && (
        <Section title={w.goal.summary}>
          <Markdown className="card" text={goal.summary} />
        </Section>
      )}
      {goal.attachments && (
        <Section title={w.artifacts.attached}>
          <div className="card stack tight">
            <p className="muted small">{w.artifacts.claim}</p>
            <Files plan={plan.id} files={goal.attachments} />
          </div>
        </Section>
      )}
      <Rounds plan={plan.id} goal={goal} />
      {goal.messages.length > 0 && (
        <Section title={w.goal.messages}>
          <Messages messages={goal.messages} className="card stack tight" />
        </Section>
      )}
    </>
  );
}

function Criterion({
  plan,
  criterion,
  checks,
}: {
  plan: string;
  criterion: CriterionView;
  checks: CheckView[];
}): ReactNode {
  const w = useWords();
  const { id, text, check, status, evidence, judgedBy } = criterion;
  return (
    <div className="entry">
      <Status state={status} bare />
      <div className="grow stack tight">
        <Markdown text={text} />
        {check && <code>{check}</code>}
        {!check && (
          <p className="muted small">{judgedBy ? w.goal.judgedBy(wordFor(w.role, judgedBy)) : w.goal.noCheck}</p>
        )}
        <CriterionStrength criterion={criterion} />
        {evidence?.outcome === "claimed" ? (
          <>
            <span className="status warn">{w.goal.outcomes.claimed}</span>
            <Markdown className="muted" text={evidence.said} />
            <CheckFiles plan={plan} artifacts={evidence.artifacts} />
          </>
        ) : (
          evidence && (
            <Result key={evidence.id} plan={plan} evidence={checks.find(({ id }) => id === evidence.id) ?? evidence} />
          )
        )}
      </div>
      <span className="tag">{id}</span>
    </div>
  );
}
