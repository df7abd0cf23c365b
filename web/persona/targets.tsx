// What follows the persona, whether each is up to date, and the button that makes it so.

import type { ReactNode } from "react";
import { refresh } from "../api/cache.ts";
import { post } from "../api/http.ts";
import { useAction } from "../api/queries.ts";
import type { Applied } from "../api/types.ts";
import { Section } from "../ui/page.tsx";
import { Await, Problem, withCode } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { useTargets } from "./queries.ts";

export function Targets({ hash }: { hash: string }): ReactNode {
  const w = useWords();
  const apply = useAction(() => post<Applied>("/persona/apply").finally(() => refresh(["persona"])));
  return (
    <Section title={w.persona.follows}>
      <Await query={useTargets(hash)}>
        {({ targets }) => (
          <>
            <div className="list">
              {targets.map(({ target, state, reason, last }) => (
                <div key={target} className="entry">
                  <div className="stack tight grow">
                    <strong>{w.persona.targets[target]}</strong>
                    {reason && <p className="muted small">{withCode(last?.reason ?? reason)}</p>}
                  </div>
                  <Status state={last?.state === "failed" || last?.state === "waiting" ? last.state : state} />
                </div>
              ))}
            </div>
            {targets.length === 1 && <p className="muted small">{withCode(w.persona.more)}</p>}
            {targets.some(({ state }) => state === "outdated") && (
              <div className="row end">
                {apply.data?.reason && <span className="muted small">{apply.data.reason}</span>}
                <button type="button" className="button" disabled={apply.isPending} onClick={() => apply.mutate()}>
                  {w.persona.apply}
                </button>
              </div>
            )}
          </>
        )}
      </Await>
      <Problem error={apply.error} />
    </Section>
  );
}
