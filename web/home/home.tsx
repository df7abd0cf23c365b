// What needs the user, then the plans of every repository, then each agent's usage, and the workers.

import { ClipboardList, Plus } from "lucide-react";
import { Link } from "wouter";
import { usePlans, useSessions } from "../api/queries.ts";
import { chatPath } from "../paths.ts";
import { Body, Head, Section } from "../ui/page.tsx";
import { Await, Empty, More } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { Agents } from "./agents.tsx";
import { isFinished, needsUser, PlanRow } from "./plans.tsx";
import { Workers } from "./workers.tsx";

export function Home() {
  const w = useWords();
  const query = usePlans();
  const chats = useSessions().data?.filter(({ permission }) => permission) ?? [];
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
            const asking = plans.filter(needsUser);
            const others = plans.filter((plan) => !needsUser(plan));
            const groups = [
              [w.home.underWay, others.filter((plan) => !isFinished(plan))],
              [w.home.finished, others.filter(isFinished)],
            ] as const;
            return (
              <>
                {asking.length + chats.length > 0 && (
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
                      {asking.map((plan) => (
                        <PlanRow key={plan.id} plan={plan} />
                      ))}
                    </div>
                  </Section>
                )}
                {plans.length === 0 && (
                  <Empty icon={ClipboardList} title={w.home.empty}>
                    <p>{w.home.emptyHelp}</p>
                  </Empty>
                )}
                {groups
                  .filter(([, group]) => group.length > 0)
                  .map(([title, group]) => (
                    <Section key={title} title={title}>
                      <div className="list">
                        {group.map((plan) => (
                          <PlanRow key={plan.id} plan={plan} />
                        ))}
                      </div>
                    </Section>
                  ))}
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
