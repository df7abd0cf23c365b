// Why a goal is, or is not yet, done: each criterion with its evidence, then the reviews and rulings.

import { ChevronRight, ShieldAlert } from "lucide-react";
import { useState } from "react";
import { useRead } from "../api/queries.ts";
import type { CriterionView, Evidence, GoalDetail, PlanView } from "../api/types.ts";
import { planPath } from "../paths.ts";
import { Waiting } from "../plan/overview.tsx";
import { Question } from "../plan/questions.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { Await } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { shortCommit, useFormat } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";
import { Message } from "./composer.tsx";

function passed({ outcome, exitCode, ranNoTests }: Evidence): boolean {
  return outcome === "exited" && exitCode === 0 && !ranNoTests;
}

export function Proof({ plan, goal }: { plan: PlanView; goal: GoalDetail }) {
  const w = useWords();
  const question = plan.questions.find((asked) => asked.goal === goal.id);
  const others = goal.checks.filter(({ command }) => !goal.criteria.some(({ check }) => check === command));
  return (
    <>
      {question && <Question plan={plan.id} question={question} />}
      <Waiting waiting={goal.waiting} />
      {goal.supersededBy.length > 0 && <p className="notice quiet">{w.goal.splitInto(goal.supersededBy.join(", "))}</p>}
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
      <Verdicts goal={goal} />
      {goal.messages.length > 0 && (
        <Section title={w.goal.messages}>
          <ul className="card stack tight">
            {goal.messages.map((message) => (
              <Message key={message.id} {...message} />
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

export function Guarded({ change: { why, accepted } }: { change: GoalDetail["guarded"][number] }) {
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

function Criterion({ plan, criterion }: { plan: string; criterion: CriterionView }) {
  const w = useWords();
  const { id, text, check, status, evidence, judgedBy, passedOnBase } = criterion;
  return (
    <div className="entry">
      <Status state={status} bare />
      <div className="grow stack tight">
        <Markdown text={text} />
        {check && <code>{check}</code>}
        {!check && (
          <p className="muted small">{judgedBy ? w.goal.judgedBy(wordFor(w.role, judgedBy)) : w.goal.noCheck}</p>
        )}
        {passedOnBase && <span className="status warn">{w.goal.passedOnBase}</span>}
        {evidence?.outcome === "claimed" ? (
          <>
            <span className="status warn">{w.goal.outcomes.claimed}</span>
            <Markdown className="muted" text={evidence.said} />
          </>
        ) : (
          evidence && <Result key={evidence.id} plan={plan} evidence={evidence} />
        )}
      </div>
      <span className="tag">{id}</span>
    </div>
  );
}

function Result({ plan, evidence }: { plan: string; evidence: Evidence }) {
  const w = useWords();
  const f = useFormat();
  const [open, setOpen] = useState(!passed(evidence));
  const { id, outcome, exitCode, commit, durationMs, reused, flaky, ranNoTests } = evidence;

  return (
    <>
      <div className="facts">
        <span>{outcome === "exited" ? w.goal.exit(exitCode) : wordFor(w.goal.outcomes, outcome)}</span>
        <span>{reused ? w.goal.reused : f.duration(durationMs)}</span>
        <span className="mono" title={commit}>
          {shortCommit(commit)}
        </span>
        {flaky && <span className="status warn">{w.goal.flaky}</span>}
        {ranNoTests && <span className="status bad">{w.goal.noTests}</span>}
        <button type="button" className="reveal" aria-expanded={open} onClick={() => setOpen(!open)}>
          {w.transcript.output}
          <ChevronRight className="chevron" />
        </button>
      </div>
      {open && <Output plan={plan} id={id} />}
    </>
  );
}

function Output({ plan, id }: { plan: string; id: string }) {
  const w = useWords();
  const query = useRead<{ output: string }>(["evidence", plan, id], `${planPath(plan)}/evidence/${id}`);
  return (
    <Await query={query}>
      {({ output }) => (
        <pre className="output" tabIndex={0}>
          {output || w.goal.noOutput}
        </pre>
      )}
    </Await>
  );
}

function Verdicts({ goal: { reviews, rulings } }: { goal: GoalDetail }) {
  const w = useWords();
  return (
    <>
      {rulings.length > 0 && (
        <Section title={w.goal.rulings}>
          {newestFirst(rulings).map(({ n, agent, ruling, reason }) => (
            <article key={n} className="card stack tight">
              <div className="facts">
                <span className="status quiet">{w.goal.ruling[ruling]}</span>
                <span>{agent}</span>
              </div>
              <Markdown text={reason} />
            </article>
          ))}
        </Section>
      )}
      {reviews.length > 0 && (
        <Section title={w.goal.reviews}>
          {newestFirst(reviews).map(({ n, agent, commit, verdict, summary, findings }) => (
            <article key={n} className="card stack tight">
              <div className="facts">
                <Status state={verdict} />
                <span>{agent}</span>
                <span className="mono">{shortCommit(commit)}</span>
              </div>
              <Markdown text={summary} />
              {findings.map(({ text, path, line }) => (
                <div key={`${path} ${line} ${text}`} className="finding">
                  {path && <span className="mono muted">{line ? `${path}:${line}` : path}</span>}
                  <Markdown text={text} />
                </div>
              ))}
            </article>
          ))}
        </Section>
      )}
    </>
  );
}

function newestFirst<T>(items: T[]): (T & { n: number })[] {
  return items.map((item, n) => ({ ...item, n })).reverse();
}
