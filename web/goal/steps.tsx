// One thing that happened in a round.

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { ChecksStep, ReviewStep, RoundView, StepView } from "../api/types.ts";
import { Markdown } from "../ui/markdown.tsx";
import { type Tone, toneOf } from "../ui/status.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { Check, passed } from "./evidence.tsx";
import { PlaceLink } from "./marks.tsx";

interface Props<Step> {
  plan: string;
  goal: string;
  round: RoundView;
  step: Step;
}

export function Step({ step, ...where }: Props<StepView>): ReactNode {
  const w = useWords();
  switch (step.kind) {
    case "checks":
      return <Checks {...where} step={step} />;
    case "review":
      return <Review {...where} step={step} />;
    case "report":
      return <Said tone="quiet" title={w.rounds.reports[step.status]} text={step.text} />;
    case "ruling":
      return <Said tone="warn" title={w.rounds.ruled(w.goal.ruling[step.ruling])} by={step.agent} text={step.reason} />;
    case "landed":
      return (
        <Said tone="good" title={step.changed ? w.rounds.landedAs(shortCommit(step.commit)) : w.rounds.nothingLanded} />
      );
    case "question":
      return <Asked text={step.text} />;
    case "note":
      return (
        <li className="step quiet">
          <Markdown className="muted" text={step.text} />
        </li>
      );
    default:
      return <Said tone="busy" title={w.rounds.yours[step.kind]} text={step.text} />;
  }
}

interface SaidProps {
  tone: Tone;
  title: string;
  by?: string;
  text?: string;
  children?: ReactNode;
}

function Said({ tone, title, by, text, children }: SaidProps): ReactNode {
  return (
    <li className={`step ${tone}`}>
      <div className="facts">
        <strong>{title}</strong>
        {by && <span>{by}</span>}
      </div>
      {text && <Markdown text={text} />}
      {children}
    </li>
  );
}

function Reveal({ label, open, setOpen }: { label: string; open: boolean; setOpen(open: boolean): void }): ReactNode {
  return (
    <button type="button" className="reveal" aria-expanded={open} onClick={() => setOpen(!open)}>
      {label}
      <ChevronRight className="chevron" />
    </button>
  );
}

/** A question repeats what stands above it, so it is folded. */
function Asked({ text }: { text: string }): ReactNode {
  const w = useWords().rounds;
  const [open, setOpen] = useState(false);
  return (
    <li className="step warn">
      <div className="facts">
        <strong>{w.asked}</strong>
        <Reveal label={w.question} open={open} setOpen={setOpen} />
      </div>
      {open && <Markdown text={text} />}
    </li>
  );
}

/** Those that stood in the way are open. */
function Checks({ plan, step }: Props<ChecksStep>): ReactNode {
  const w = useWords().rounds;
  const [all, setAll] = useState(false);
  const failed = step.results.filter((check) => !passed(check) && !check.waived);
  const waived = step.results.filter((check) => check.waived).length;
  const shown = all ? step.results : failed;
  return (
    <li className={step.passed ? "step good" : "step bad"}>
      <div className="facts">
        <strong>{step.passed ? w.checksPassed : failed.length > 0 ? w.checksFailed(failed.length) : w.notDone}</strong>
        {waived > 0 && <span>{w.waived(waived)}</span>}
        {step.results.length > failed.length && (
          <Reveal label={w.allChecks(step.results.length)} open={all} setOpen={setAll} />
        )}
      </div>
      {!step.passed && failed.length === 0 && <Markdown text={step.text} />}
      {shown.length > 0 && (
        <div className="list">
          {shown.map((check) => (
            <Check key={check.id} plan={plan} check={check} />
          ))}
        </div>
      )}
    </li>
  );
}

function Review({ plan, goal, round, step }: Props<ReviewStep>): ReactNode {
  const w = useWords();
  const { agent, verdict, summary, findings } = step;
  const isReadable = !round.gone;
  return (
    <Said tone={toneOf(verdict)} title={w.rounds.verdicts[verdict]} by={agent} text={summary}>
      {findings.map(({ text, path, line, code }) => (
        <div key={`${path} ${line} ${text}`} className="finding stack tight">
          {path && isReadable && <PlaceLink plan={plan} goal={goal} path={path} line={line} />}
          {path && !isReadable && <span className="mono muted">{line ? `${path}:${line}` : path}</span>}
          {code?.trim() && <pre>{code.trim()}</pre>}
          <Markdown text={text} />
        </div>
      ))}
    </Said>
  );
}
