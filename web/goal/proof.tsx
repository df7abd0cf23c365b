// Why a goal is, or is not yet, done: each criterion with its evidence, then the reviews and rulings.

import { ShieldAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { CriterionView, GoalDetail, PlanView } from "../api/types.ts";
import { Question } from "../plan/questions.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Messages } from "../ui/messages.tsx";
import { Section } from "../ui/page.tsx";
import { Status } from "../ui/status.tsx";
import { Waiting } from "../ui/waiting.tsx";
import { useWords, wordFor } from "../words/index.ts";
import { CheckFiles, Files } from "./artifacts.tsx";
import { passed, Result } from "./evidence.tsx";
import { CriterionStrength, Probes, Strength } from "./strength.tsx";
import { Verdicts } from "./verdicts.tsx";

export function Proof({ plan, goal }: { plan: PlanView; goal: GoalDetail }): ReactNode {
  const w = useWords();
  const question = plan.questions.find((asked) => asked.goal === goal.id);
  const others = goal.checks.filter(({ command }) => !goal.criteria.some(({ check }) => check === command));
  return (
    <>
      {question && <Question plan={plan.id} question={question} />}
      <Waiting waiting={goal.waiting} />
      {goal.supersededBy.length > 0 && <p className="notice quiet">{w.goal.splitInto(goal.supersededBy.join(", "))}</p>}
      <Strength goal={goal} named />
      {goal.objective && <Markdown text={goal.objective} />}
      {goal.criteria.length > 0 && (
        <Section title={w.goal.criteria}>
          <div className="list">
            {goal.criteria.map((criterion) => (
              <Criterion key={criterion.id} plan={plan.id} criterion={criterion} />
            ))}
          </div>
        </Section>
      )}
      {others.length > 0 && (
        <Section title={w.goal.otherChecks}>
          <div className="list">
            {others.map((evidence) => (
              <div key={evidence.id} className="entry">
                <Status state={passed(evidence) ? "pass" : "fail"} bare />
                <div className="grow stack tight">
                  <code>{evidence.command}</code>
                  <Result plan={plan.id} evidence={evidence} />
                </div>
              </div>
            ))}
          </div>
        </Section>
      )}
      <Probes goal={goal} />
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
      {goal.summary && (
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
      <Verdicts goal={goal} />
      {goal.messages.length > 0 && (
        <Section title={w.goal.messages}>
          <Messages messages={goal.messages} className="card stack tight" />
        </Section>
      )}
    </>
  );
}

export function Guarded({ change: { why, accepted } }: { change: GoalDetail["guarded"][number] }): ReactNode {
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

function Criterion({ plan, criterion }: { plan: string; criterion: CriterionView }): ReactNode {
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
          evidence && <Result key={evidence.id} plan={plan} evidence={evidence} />
        )}
      </div>
      <span className="tag">{id}</span>
    </div>
  );
}
