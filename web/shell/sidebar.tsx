// The way to every plan and chat.

import { FilePlus2, House, Lightbulb, MessageSquare, MessageSquarePlus, Search, UserRound } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { useSessions } from "../api/queries.ts";
import { useAsking, useKnownPlans } from "../home/asking.ts";
import { chatPath, planPath } from "../paths.ts";
import { PlanMark } from "../plan/merge-status.tsx";
import { More } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { Preferences } from "./preferences.tsx";

/** Beside those that need the user. */
const PLANS_SHOWN = 10;

function Item({ href, deep, children }: { href: string; deep?: boolean; children: ReactNode }): ReactNode {
  const [here] = useLocation();
  const current = here === href || (deep && here.startsWith(`${href}/`));
  return (
    <Link href={href} className="item" aria-current={current ? "page" : undefined}>
      {children}
    </Link>
  );
}

export function Sidebar({ onSearch }: { onSearch(): void }): ReactNode {
  const w = useWords();
  const plans = useKnownPlans();
  const sessions = useSessions();
  const asking = useAsking();
  return (
    <>
      <nav className="places" aria-label={w.nav.menu}>
        <Item href="/">
          <House />
          <span className="grow">{w.nav.home}</span>
          {asking.count > 0 && <span className="count warn">{asking.count}</span>}
        </Item>
        <Item href="/new">
          <FilePlus2 />
          {w.nav.newPlan}
        </Item>
        <Item href="/chat">
          <MessageSquarePlus />
          {w.nav.newChat}
        </Item>
        <Item href="/tips">
          <Lightbulb />
          {w.tips.title}
        </Item>
        <Item href="/persona">
          <UserRound />
          {w.persona.title}
        </Item>
        <button type="button" className="item" onClick={onSearch}>
          <Search />
          <span className="grow">{w.nav.search}</span>
          <kbd>{navigator.userAgent.includes("Mac") ? "⌘K" : "Ctrl K"}</kbd>
        </button>
        {plans.length > 0 && <h2>{w.nav.plans}</h2>}
        {plans.slice(0, asking.plans.length + PLANS_SHOWN).map((plan) => (
          <Item key={plan.id} href={planPath(plan.id)} deep>
            <PlanMark plan={plan} />
            <span className="clip">{plan.title}</span>
          </Item>
        ))}
        {Boolean(sessions.data?.length) && <h2>{w.nav.chats}</h2>}
        {sessions.data?.map(({ id, title, activeTurnId, permission }) => (
          <Item key={id} href={chatPath(id)}>
            {activeTurnId === null ? <MessageSquare /> : <Status state={permission ? "needs_you" : "running"} bare />}
            <span className="clip">{title || w.chat.untitled}</span>
          </Item>
        ))}
        <More query={sessions} />
      </nav>
      <Preferences />
    </>
  );
}
