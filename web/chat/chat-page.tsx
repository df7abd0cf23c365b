// A free session with an agent. The reply's controls, the hint and the composer all get the same `activity`.

import { Bot, ListChecks } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import { useLocation } from "wouter";
import { ApiError, post } from "../api/http.ts";
import { keepPlan } from "../api/queries.ts";
import type { PlanView } from "../api/types.ts";
import { useCell } from "../cell.ts";
import { useDraft } from "../drafts.ts";
import { planPath, sessionRoute } from "../paths.ts";
import { sessionOf } from "../session/session.ts";
import { activityOf, turnsOf } from "../session/state.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Head, Repo } from "../ui/page.tsx";
import { Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.tsx";
import { PendingReply, Permission } from "./pending.tsx";

export function ChatPage({ id }: { id: string }): ReactNode {
  const w = useWords();
  const session = sessionOf(id);
  useEffect(() => session.watch(), [session]);
  const state = useCell(session.state);
  const [planning, setPlanning] = useState(false);
  const activity = activityOf(state);
  const turns = useMemo(() => turnsOf(state), [state]);
  const { view } = state;
  if (activity.kind === "gone") {
    return (
      <div className="absent">
        <Problem error={new ApiError("NO_SESSION")} />
      </div>
    );
  }

  const pending = turns.find((turn) => "turn" in activity && turn.id === activity.turn);
  const facts = view && (
    <>
      <span className="with-icon">
        <Bot />
        {view.agent}
      </span>
      <Repo path={view.repo} />
      {activity.kind === "attached" && <span className="tag">{w.chat.attached}</span>}
    </>
  );
  const makePlan = Boolean(view?.turns.length) && (
    <button type="button" className="button" onClick={() => setPlanning(true)}>
      <ListChecks />
      {w.chat.makePlan}
    </button>
  );
  return (
    <>
      <Head title={view?.title || w.chat.untitled} facts={facts} actions={makePlan} />
      <Conversation id={id} turns={view ? turns : null} pending={pending?.id ?? null} />
      <div className="dock column">
        {pending && (
          <PendingReply
            key={pending.id}
            session={session}
            turn={pending}
            asking={Boolean(view?.permission)}
            steerable={activity.kind === "running"}
          />
        )}
        {view?.permission && (
          <Permission key={view.permission.id} session={session} agent={view.agent} permission={view.permission} />
        )}
        {state.failures > 0 && (
          <p className="notice warn small" role="status" data-failures={state.failures}>
            {pending ? w.chat.unreadRunning : w.chat.unread}
          </p>
        )}
        <Composer session={session} activity={activity} />
      </div>
      {planning && <MakePlan id={id} onClose={() => setPlanning(false)} />}
    </>
  );
}

function MakePlan({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const w = useWords();
  const [, navigate] = useLocation();
  const [text, setText] = useDraft(`plan.${id}`);
  const act = async (): Promise<void> => {
    const plan = keepPlan(await post<PlanView>(`${sessionRoute(id)}/plan`, text.trim() ? { text } : {}));
    setText("");
    navigate(planPath(plan.id));
  };
  return (
    <FormDialog title={w.chat.makePlan} verb={w.brief.submit} act={act} onClose={onClose}>
      <p className="muted">{w.chat.makePlanHelp}</p>
      <Field label={w.chat.makePlanText}>
        <textarea rows={4} value={text} onChange={({ target }) => setText(target.value)} />
      </Field>
    </FormDialog>
  );
}
