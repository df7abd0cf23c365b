// Each worker that stands by: its load, when it was last seen, and the plans that it cannot take.

import type { ReactNode } from "react";
import { useWorkers } from "../api/queries.ts";
import type { WorkerView } from "../api/types.ts";
import { Meter, Section } from "../ui/page.tsx";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";

export function Workers(): ReactNode {
  const w = useWords();
  const workers = useWorkers().data ?? [];
  if (workers.length === 0) return null;
  return (
    <Section title={w.workers.title}>
      <div className="tiles">
        {workers.map((worker) => (
          <Worker key={worker.id} worker={worker} />
        ))}
      </div>
    </Section>
  );
}

function Worker({ worker }: { worker: WorkerView }): ReactNode {
  const { place, status, goals, parallel, lastSeen, cannotTake } = worker;
  const w = useWords();
  const f = useFormat();
  const load = w.workers.load(goals.length, parallel);
  return (
    <article className="card stack tight">
      <div className="row">
        <h3 className="clip grow" title={place}>
          {place}
        </h3>
        <span className="muted small">{w.workers.status[status]}</span>
      </div>
      <div className="window small">
        <span className="figure">{load}</span>
        <Meter part={goals.length / parallel} label={load} />
        <span className="muted">{w.workers.seen(f.moment(lastSeen))}</span>
      </div>
      {goals.length > 0 && <p className="small">{goals.map(({ plan, goal }) => `${plan} ${goal}`).join(" · ")}</p>}
      {cannotTake.map(({ plan, reason }) => (
        <p key={plan} className="small">
          {w.workers.cannotTake(plan)} {reason}
        </p>
      ))}
    </article>
  );
}
