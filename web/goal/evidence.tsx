// The result of one check, and its output on demand.

import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead } from "../api/queries.ts";
import type { Evidence } from "../api/types.ts";
import { planPath } from "../paths.ts";
import { Await } from "../ui/states.tsx";
import { shortCommit, useFormat } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";
import { CheckFiles } from "./artifacts.tsx";

export function passed({ outcome, exitCode, ranNoTests }: Evidence): boolean {
  return outcome === "exited" && exitCode === 0 && !ranNoTests;
}

export function Result({ plan, evidence }: { plan: string; evidence: Evidence }): ReactNode {
  const w = useWords();
  const f = useFormat();
  const [open, setOpen] = useState(!passed(evidence));
  const { id, outcome, exitCode, commit, durationMs, reused, flaky, ranNoTests, tests } = evidence;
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
        <button type="button" className="reveal" aria-expanded={open} onClick={() => setOpen(!open)}>
          {w.transcript.output}
          <ChevronRight className="chevron" />
        </button>
      </div>
      {open && <Output plan={plan} id={id} />}
      <CheckFiles plan={plan} artifacts={evidence.artifacts} />
    </>
  );
}

function Output({ plan, id }: { plan: string; id: string }): ReactNode {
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
