// The frame around every page, and which page an address shows.

import { Compass, Menu, WifiOff } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { Link, Route, Switch, useLocation } from "wouter";
import { connect, offline } from "../api/events.ts";
import { signedOut } from "../api/http.ts";
import { useCell } from "../cell.ts";
import { ChatPage } from "../chat/chat-page.tsx";
import { NewChat } from "../chat/new-chat.tsx";
import { GoalPage } from "../goal/goal-page.tsx";
import { useAsking } from "../home/asking.ts";
import { Home } from "../home/home.tsx";
import icon from "../icon.svg";
import { PersonaPage } from "../persona/persona-page.tsx";
import { useAssistantName } from "../persona/queries.ts";
import { NewPlan } from "../plan/new-plan.tsx";
import { PlanPage } from "../plan/plan-page.tsx";
import { TipsPage } from "../tips/tips-page.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { pageTitle } from "../ui/page.tsx";
import { Empty } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { Boundary } from "./boundary.tsx";
import { Jump } from "./jump.tsx";
import { Login } from "./login.tsx";
import { Sidebar } from "./sidebar.tsx";

export function App(): ReactNode {
  const { locale } = useWords();
  useEffect(() => {
    document.documentElement.lang = locale;
  }, [locale]);
  return useCell(signedOut) ? <Login /> : <Workspace />;
}

function Pages(): ReactNode {
  const w = useWords();
  return (
    <Switch>
      <Route path="/" component={Home} />
      <Route path="/new" component={NewPlan} />
      <Route path="/persona" component={PersonaPage} />
      <Route path="/tips" component={TipsPage} />
      <Route path="/chat" component={NewChat} />
      <Route path="/chat/:id">{({ id }) => <ChatPage key={id} id={id} />}</Route>
      <Route path="/plans/:id/goals/:goal/:tab?">
        {({ id, goal, tab }) => <GoalPage key={`${id}/${goal}`} id={id} goalId={goal} tab={tab} />}
      </Route>
      <Route path="/plans/:id/:tab?">{({ id, tab }) => <PlanPage key={id} id={id} tab={tab} />}</Route>
      <Route>
        <Empty icon={Compass} title={w.errors.NOT_FOUND}>
          <Link href="/" className="button">
            {w.nav.home}
          </Link>
        </Empty>
      </Route>
    </Switch>
  );
}

/** The tab's title counts what needs the user, for a tab that is out of sight. */
function Title(): ReactNode {
  const title = useCell(pageTitle);
  const asking = useAsking().count;
  const name = useAssistantName();
  useEffect(() => {
    document.title = `${asking ? `(${asking}) ` : ""}${title ? `${title} · ` : ""}${name}`;
  }, [title, asking, name]);
  return null;
}

function Workspace(): ReactNode {
  const w = useWords();
  const name = useAssistantName();
  const [here] = useLocation();
  const main = useRef<HTMLElement>(null);
  const [shown, setShown] = useState<{ what: "menu" | "jump"; at: string } | null>(null);
  if (shown && shown.at !== here) setShown(null);
  const close = (): void => setShown(null);
  const search = (): void => setShown({ what: "jump", at: here });

  useEffect(connect, []);
  useEffect(() => {
    const onKey = (event: KeyboardEvent): void => {
      if (event.key !== "k" || !(event.metaKey || event.ctrlKey)) return;
      event.preventDefault();
      setShown({ what: "jump", at: here });
    };
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [here]);

  return (
    <div className="workspace">
      <Title />
      <header className="side">
        <button type="button" className="button skip" onClick={() => main.current?.focus()}>
          {w.nav.skip}
        </button>
        <div className="bar">
          <button
            type="button"
            className="button plain icon menu"
            aria-label={w.nav.menu}
            onClick={() => setShown({ what: "menu", at: here })}
          >
            <Menu />
          </button>
          <Link href="/" className="brand">
            <img src={icon} alt="" />
            <span className="clip">{name}</span>
          </Link>
        </div>
        <Sidebar onSearch={search} />
      </header>
      <main ref={main} tabIndex={-1}>
        {useCell(offline) && (
          <p className="banner warn" role="status">
            <WifiOff />
            {w.offline}
          </p>
        )}
        <Boundary place={here}>
          <Pages />
        </Boundary>
      </main>
      {shown?.what === "menu" && (
        <Dialog title={name} className="drawer" onClose={close}>
          <Sidebar onSearch={search} />
        </Dialog>
      )}
      {shown?.what === "jump" && <Jump onClose={close} />}
    </div>
  );
}
