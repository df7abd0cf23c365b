// What needs the user, then the plans of every repository, then each agent's usage, and the workers.

import { ClipboardList, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { usePlans } from "../api/queries.ts";
import type { PlanSummary } from "../api/types.ts";
import { chatPath } from "../paths.ts";
import { isFinished, needsUser } from "../plan/status-meaning.ts";
import { Body, Head, Section } from "../ui/page.tsx";
import { Await, Empty, More } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { Agents } from "./agents.tsx";
import { useAsking } from "./asking.ts";
import { PlanRow } from "./plan-row.tsx";
import { Refused } from "./refused.tsx";
import { Workers } from "./workers.tsx";

export function Home(): ReactNode {
  const w = useWords();
  const query = usePlans();
  const newPlan = (
    <Link href="/new" className="button primary">
      <Plus />
      {w.nav.newPlan}
    </Link>
  );
  return (
    <>
      <Head title={w.nav.home} actions={newPlan} />
      <Body>
        <Await query={query}>
          {(plans) => {
            const others = plans.filter((plan) => !needsUser(plan));
            return (
              <>
                <Asking />
                <Refused />
                {plans.length === 0 && (
                  <Empty icon={ClipboardList} title={w.home.empty}>
                    <p>{w.home.emptyHelp}</p>
                  </Empty>
                )}
                <Group title={w.home.underWay} plans={others.filter((plan) => !isFinished(plan))} />
                <Group title={w.home.finished} plans={others.filter(isFinished)} />
                <More query={query} />
              </>
            );
          }}
        </Await>
        <Agents />
        <Workers />
      </Body>
    </>
  );
}

function Asking(): ReactNode {
  const w = useWords();
  const { plans, chats, count } = useAsking();
  if (count === 0) return null;
  return (
    <Section title={w.state.needs_you}>
      <div className="list">
        {chats.map(({ id, title, agent, permission }) => (
          <Link key={id} href={chatPath(id)} className="entry">
            <Status state="needs_you" bare />
            <div className="grow">
              <strong className="clip">{title}</strong>
              <p className="ask">
                {w.chat.asks(agent)} {permission?.title}
              </p>
            </div>
          </Link>
        ))}
        {plans.map((plan) => (
          <PlanRow key={plan.id} plan={plan} />
        ))}
      </div>
    </Section>
  );
}

function Group({ title, plans }: { title: string; plans: PlanSummary[] }): ReactNode {
  if (plans.length === 0) return null;
  return (
    <Section title={title}>
      <div className="list">
        {plans.map((plan) => (
          <PlanRow key={plan.id} plan={plan} />
        ))}
      </div>
    </Section>
  );
}
