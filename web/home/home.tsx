// What needs the user, then the plans of every repository, then each agent's usage, and the workers.

import { ClipboardList, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { usePlans, useUndelivered } from "../api/queries.ts";
import type { PlanSummary } from "../api/types.ts";
import { chatPath } from "../paths.ts";
import { Question } from "../plan/questions.tsx";
import { isFinished, mergeState, needsUser } from "../plan/status-meaning.ts";
import { Undelivered } from "../plan/undelivered.tsx";
import { Body, Head, Section } from "../ui/page.tsx";
import { Await, Empty, More } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { Agents } from "./agents.tsx";
import { useAsking, useKnownPlans } from "./asking.ts";
import { PlanRow } from "./plan-row.tsx";
import { Refused } from "./refused.tsx";
import { Workers } from "./workers.tsx";

export function Home(): ReactNode {
  const w = useWords();
  const query = usePlans();
  const undelivered = useUndelivered().data;
  const others = useKnownPlans().filter((plan) => !needsUser(plan));
  const finished = others.filter(isFinished);
  const isReady = (plan: PlanSummary): boolean => mergeState(plan) === "ready";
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
          {(plans) => (
            <>
              <Asking />
              <Undelivered notifications={undelivered} />
              <Refused />
              {plans.length === 0 && (
                <Empty icon={ClipboardList} title={w.home.empty}>
                  <p>{w.home.emptyHelp}</p>
                </Empty>
              )}
              <Group title={w.merge.states.ready} plans={finished.filter(isReady)} />
              <Group title={w.home.underWay} plans={others.filter((plan) => !isFinished(plan))} />
              <Group title={w.home.finished} plans={finished.filter((plan) => !isReady(plan))} />
              <More query={query} />
            </>
          )}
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
  const others = plans.filter(({ questions }) => questions.length === 0);
  return (
    <Section title={w.state.needs_you}>
      {plans
        .filter(({ questions }) => questions.length > 0)
        .map((plan) => (
          <article key={plan.id} className="list asks" aria-label={plan.title}>
            <PlanRow plan={plan} />
            {plan.questions.map((question) => (
              <Question key={question.id} plan={plan.id} question={question} />
            ))}
          </article>
        ))}
      <div className="list" hidden={chats.length + others.length === 0}>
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
        {others.map((plan) => (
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
