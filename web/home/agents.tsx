// Each agent that was found: its roles, its state, and how much of its login's windows is used.

import { Bot } from "lucide-react";
import type { ReactNode } from "react";
import { refresh } from "../api/cache.ts";
import { post } from "../api/http.ts";
import { useAction, useAgents } from "../api/queries.ts";
import type { AgentView } from "../api/types.ts";
import { Meter, Section } from "../ui/page.tsx";
import { Await, Empty, Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useFormat } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";

export function Agents(): ReactNode {
  const w = useWords();
  return (
    <Section title={w.agents.title}>
      <FoundAgents>
        {(agents) => (
          <div className="tiles">
            {agents.map((agent) => (
              <Agent key={agent.name} agent={agent} />
            ))}
          </div>
        )}
      </FoundAgents>
    </Section>
  );
}

/** Shows `children` if any agent was found, and otherwise says how to get one. */
export function FoundAgents({ children }: { children(agents: AgentView[]): ReactNode }): ReactNode {
  const w = useWords();
  return (
    <Await query={useAgents()}>
      {(all) => {
        const agents = all.filter(({ found }) => found);
        if (agents.length > 0) return children(agents);
        return (
          <Empty icon={Bot} title={w.agents.none}>
            <p>{w.agents.noneHelp}</p>
          </Empty>
        );
      }}
    </Await>
  );
}

function Agent({ agent: { name, model, roles, state, tried, blocked, windows } }: { agent: AgentView }): ReactNode {
  const w = useWords();
  const f = useFormat();
  const reset = useAction(() => post(`/agents/${encodeURIComponent(name)}/reset`).then(() => refresh(["agents"])));
  const ready = blocked ? "waiting" : tried ? "ready" : "untried";
  return (
    <article className="card stack tight">
      <div className="row">
        <h3 className="clip grow">{name}</h3>
        <Status state={state === "ready" ? ready : state} />
      </div>
      <p className="muted small">
        {[model, ...roles.map((role) => w.role[role])].filter(Boolean).join(" · ") || w.agents.noRole}
      </p>
      {windows.map(({ name, used, resetsAt }) => {
        const figure = used === null ? w.agents.fresh : w.agents.used(Math.round(used * 100));
        return (
          <div key={name} className="window small">
            <div className="row">
              <span className="grow">{wordFor(w.agents.windows, name)}</span>
              <span className="figure">{figure}</span>
            </div>
            <Meter part={used ?? 0} label={figure} tone={(used ?? 0) < 0.8 ? "good" : "warn"} />
            {used !== null && resetsAt && <span className="muted">{w.agents.resets(f.moment(resetsAt))}</span>}
          </div>
        );
      })}
      {blocked && (
        <>
          <p className="small">
            {blocked.reason} {blocked.until && w.nextTry(f.moment(blocked.until))}
          </p>
          <Problem error={reset.error} />
          <button type="button" className="button" disabled={reset.isPending} onClick={() => reset.mutate()}>
            {w.agents.reset}
          </button>
        </>
      )}
    </article>
  );
}
