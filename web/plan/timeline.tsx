// Where a plan's time and tokens went: a lane for each goal, and the sums for each role and agent.

import { ChartGantt } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Link } from "wouter";
import { usePlanPart } from "../api/queries.ts";
import type { PlanView, Span } from "../api/types.ts";
import { goalPath, PLANNER } from "../paths.ts";
import { Section } from "../ui/page.tsx";
import { Await, Empty } from "../ui/states.tsx";
import { useNow } from "../ui/time.tsx";
import { useFormat } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";
import { isMoving } from "./status-meaning.ts";

const kindOf = ({ kind, role }: Span): string => (kind === "turn" ? (role ?? "owner") : kind);

export function Timeline({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  return (
    <Await query={usePlanPart<{ items: Span[] }>(plan.id, "timeline")}>
      {({ items }) =>
        items.length === 0 ? (
          <Empty icon={ChartGantt} title={w.timeline.empty} />
        ) : (
          <>
            <Lanes plan={plan} spans={items} />
            <Spending plan={plan} />
          </>
        )
      }
    </Await>
  );
}

function Lanes({ plan, spans }: { plan: PlanView; spans: Span[] }): ReactNode {
  const w = useWords();
  const f = useFormat();
  const now = useNow(1000);
  const [pointed, setPointed] = useState<number | null>(null);
  const names = { ...w.role, checks: w.timeline.checks, waiting: w.state.waiting };
  const bars = spans.map((span, index) => {
    const goal = span.role === "planner" ? PLANNER : span.goal;
    const from = Date.parse(span.startedAt);
    // A turn that was never ended, in a plan that nothing drives, is not going on.
    const open = span.kind === "turn" && !isMoving(plan) ? from : now;
    const to = Math.max(span.endedAt ? Date.parse(span.endedAt) : open, from);
    const parts = [span.goal, wordFor(names, kindOf(span)), span.agent, f.duration(to - from), f.usage(span)];
    return { index, goal, kind: kindOf(span), from, to, label: parts.filter(Boolean).join(" · ") };
  });
  const start = Math.min(...bars.map(({ from }) => from));
  const length = Math.max(...bars.map(({ to }) => to)) - start || 1;
  const percent = (ms: number): string => `${(ms / length) * 100}%`;
  const lanes = [null, PLANNER, ...plan.goals.map(({ id }) => id)].filter((id) => bars.some(({ goal }) => goal === id));
  const sums = new Map<string, number>();
  for (const { kind, from, to } of bars) sums.set(kind, (sums.get(kind) ?? 0) + to - from);

  return (
    <Section title={w.timeline.time}>
      <div className="card stack">
        <div className="facts">
          {[...sums].map(([kind, ms]) => (
            <span key={kind} className="with-icon">
              <i className={`swatch of-${kind}`} />
              {wordFor(names, kind)} {f.duration(ms)}
            </span>
          ))}
        </div>
        <div className="lanes">
          {lanes.map((goal) => (
            <div key={goal} className="lane">
              {goal === null || goal === PLANNER ? (
                <span className="clip">{goal ? w.role.planner : w.plan.whole}</span>
              ) : (
                <Link href={goalPath(plan.id, goal)} className="clip">
                  {goal} {plan.goals.find(({ id }) => id === goal)?.title}
                </Link>
              )}
              <div className="track">
                {bars
                  .filter((bar) => bar.goal === goal)
                  .map(({ index, kind, from, to, label }) => (
                    <button
                      key={index}
                      type="button"
                      className={`of-${kind}`}
                      aria-label={label}
                      style={{ left: percent(from - start), width: percent(to - from) }}
                      onPointerEnter={() => setPointed(index)}
                      onFocus={() => setPointed(index)}
                    />
                  ))}
              </div>
            </div>
          ))}
          <div className="lane muted small">
            <span />
            <div className="axis figure">
              <span>{f.moment(new Date(start).toISOString())}</span>
              <span>{f.duration(length)}</span>
              <span>{f.moment(new Date(start + length).toISOString())}</span>
            </div>
          </div>
        </div>
        <p className="muted small">{(pointed !== null && bars[pointed]?.label) || w.timeline.point}</p>
      </div>
    </Section>
  );
}

function Spending({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const f = useFormat();
  const rows = [{ id: "", spent: plan.planning?.spent ?? [] }, ...plan.goals].flatMap(({ id, spent }) =>
    spent.map((row) => ({ goal: id, ...row })),
  );
  const figures = ({ turns, durationMs, tokens, cost, ...spent }: PlanView["spent"]): ReactNode => (
    <>
      <td>{turns}</td>
      <td>{f.duration(durationMs)}</td>
      <td>{tokens === null ? "–" : f.sum(spent, "tokens", f.number(tokens))}</td>
      <td>{cost === null ? "–" : f.sum(spent, "cost", f.dollars(cost))}</td>
    </>
  );
  return (
    <Section title={w.timeline.spending}>
      <div className="list wide" tabIndex={0}>
        <table className="sums">
          <thead>
            <tr>
              {w.timeline.columns.map((name) => (
                <th key={name}>{name}</th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
              <tr key={`${row.goal} ${row.role} ${row.agent}`}>
                <td>
                  {row.goal && <span className="tag">{row.goal}</span>} {w.role[row.role]}{" "}
                  <span className="muted">{row.agent}</span>
                </td>
                {figures(row)}
              </tr>
            ))}
          </tbody>
          <tfoot>
            <tr>
              <td>{w.timeline.total}</td>
              {figures(plan.spent)}
            </tr>
          </tfoot>
        </table>
      </div>
    </Section>
  );
}
