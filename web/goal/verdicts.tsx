// A goal's rulings and reviews, newest first.

import type { ReactNode } from "react";
import type { GoalDetail } from "../api/types.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Section } from "../ui/page.tsx";
import { Status } from "../ui/status.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";

export function Verdicts({ goal: { reviews, rulings } }: { goal: GoalDetail }): ReactNode {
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

/** `n` is the place that an item had, which later ones do not change. */
function newestFirst<T>(items: T[]): (T & { n: number })[] {
  return items.map((item, n) => ({ ...item, n })).reverse();
}
