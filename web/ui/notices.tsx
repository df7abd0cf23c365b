// What the user should know of a plan, and need not answer.

import { Info } from "lucide-react";
import type { ReactNode } from "react";
import type { PlanView } from "../api/types.ts";
import { useWords } from "../words/index.ts";
import { Markdown } from "./markdown.tsx";

export function Notices({ notices }: Pick<PlanView, "notices">): ReactNode {
  const w = useWords();
  if (notices.length === 0) return null;
  return (
    <section className="notice warn" aria-label={w.plan.notices}>
      <Info />
      <div className="stack tight grow">
        <strong>{w.plan.notices}</strong>
        {notices.map(({ goal, text }) => (
          <div key={`${goal} ${text}`} className="row">
            {goal && <span className="tag">{goal}</span>}
            <Markdown className="grow" text={text} />
          </div>
        ))}
      </div>
    </section>
  );
}
