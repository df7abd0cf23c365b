// The history of a plan or of one of its goals, newest first.

import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { EVENTS, isEventKind } from "../../src/core/events.ts";
import { useLedger } from "../api/queries.ts";
import { goalPath } from "../paths.ts";
import { Markdown } from "../ui/markdown.tsx";
import { Await, Empty, More } from "../ui/states.tsx";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";

export function Ledger({ plan, goal }: { plan: string; goal: string | null }): ReactNode {
  const w = useWords();
  const f = useFormat();
  const query = useLedger(plan, goal);
  return (
    <Await query={query}>
      {(entries) =>
        entries.length === 0 ? (
          <Empty icon={ScrollText} title={w.plan.noHistory} />
        ) : (
          <>
            <ol className="list ledger">
              {entries.map((entry) => (
                <li key={`${entry.revision}.${entry.kind}.${entry.goal}.${entry.text}`}>
                  <time className="muted small figure" dateTime={entry.at}>
                    {f.moment(entry.at)}
                  </time>
                  <i
                    className={`dot ${isEventKind(entry.kind) ? EVENTS[entry.kind].tone : "quiet"}`}
                    title={entry.kind}
                  />
                  <Markdown className="grow" text={entry.text} />
                  {entry.goal && !goal && (
                    <Link href={goalPath(plan, entry.goal)} className="tag">
                      {entry.goal}
                    </Link>
                  )}
                </li>
              ))}
            </ol>
            <More query={query} />
          </>
        )
      }
    </Await>
  );
}
