// The result of one check, beside its result without the change. Its failing tests and its output show on demand.

import { ChevronRight, CircleMinus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead } from "../api/queries.ts";
import type { CheckOutput, CheckView, Evidence } from "../api/types.ts";
import { planPath } from "../paths.ts";
import { Await } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { shortCommit, useFormat } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";
import { CheckFiles } from "./artifacts.tsx";

/** Failing tests beyond this many are named without their messages. */
const MESSAGES_SHOWN = 5;

export function passed({ outcome, exitCode, ranNoTests }: Evidence): boolean {
  return outcome === "exited" && exitCode === 0 && !ranNoTests;
}

/** A check that belongs to no criterion, or that is shown apart from it. */
export function Check({ plan, check }: { plan: string; check: CheckView }): ReactNode {
  const w = useWords();
  return (
    <div className="entry">
      {check.waived ? (
        <span className="status quiet bare">
          <CircleMinus />
        </span>
      ) : (
        <Status state={passed(check) ? "pass" : "fail"} bare />
      )}
      <div className="grow stack tight">
        <code>{check.command}</code>
        {check.waived && (
          <div className="facts">
            <span className="status warn">{w.goal.waived}</span>
            <span>{w.goal.whyWaived}</span>
          </div>
        )}
        <Result plan={plan} evidence={check} />
      </div>
    </div>
  );
}

export function Result({ plan, evidence }: { plan: string; evidence: Evidence & Partial<CheckView> }): ReactNode {
  const w = useWords();
  const f = useFormat();
  const { id, outcome, exitCode, commit, durationMs, reused, flaky, ranNoTests, tests, before, beforeId } = evidence;
  const [shown, show] = useState(passed(evidence) || evidence.waived ? null : id);
  const reveal = (run: string, label: string): ReactNode => (
    <button
      type="button"
      className="reveal"
      aria-expanded={shown === run}
      onClick={() => show(shown === run ? null : run)}
    >
      {label}
      <ChevronRight className="chevron" />
    </button>
  );
  return (
    <>
      <div className="facts">
        <span>{outcome === "exited" ? w.goal.exit(exitCode) : wordFor(w.goal.outcomes, outcome)}</span>
        {tests && <span>{w.goal.tests(tests.passed, tests.failed, tests.skipped)}</span>}
        <span>{reused ? w.goal.reused : f.duration(durationMs)}</span>
        <span className="mono" title={commit}>
          {shortCommit(commit)}
        </span>
        {flaky && <span className="status warn">{w.goal.flaky}</span>}
        {ranNoTests && <span className="status bad">{w.goal.noTests}</span>}
        {reveal(id, w.transcript.output)}
        {beforeId && reveal(beforeId, w.strength.before[before])}
      </div>
      {shown !== null && <Output plan={plan} id={shown} counted={shown !== id} />}
      <CheckFiles plan={plan} artifacts={evidence.artifacts} />
      {Boolean(evidence.removedFiles?.length) && (
        <p className="muted small">
          {w.artifacts.removed} {evidence.removedFiles?.join(", ")}
        </p>
      )}
    </>
  );
}

function Output({ plan, id, counted }: { plan: string; id: string; counted: boolean }): ReactNode {
  const w = useWords();
  const query = useRead<CheckOutput>(["evidence", plan, id], `${planPath(plan)}/evidence/${id}`);
  return (
    <Await query={query}>
      {({ output, tests, failed }) => (
        <>
          {counted && tests && <p className="muted small">{w.goal.tests(tests.passed, tests.failed, tests.skipped)}</p>}
          {failed.length > 0 && (
            <ul className="stack tight failed-tests" aria-label={w.goal.failedTests}>
              {failed.map(({ name, file, message }, index) => (
                // biome-ignore lint/suspicious/noArrayIndexKey: names repeat, and a run's tests never change
                <li key={index}>
                  <Status state="fail" bare /> <strong>{name}</strong> <span className="mono muted">{file}</span>
                  {message && index < MESSAGES_SHOWN && <p className="mono muted detail">{message.trim()}</p>}
                </li>
              ))}
              {tests && tests.failed > failed.length && (
                <li className="muted">{w.strength.more(tests.failed - failed.length)}</li>
              )}
            </ul>
          )}
          <pre className="output" tabIndex={0}>
            {output || w.goal.noOutput}
          </pre>
        </>
      )}
    </Await>
  );
}
