// A free session with an agent. The reply's controls, the hint and the composer all get the same `activity`.

import { Bot, ListChecks, Trash2 } from "lucide-react";
import { type ReactNode, useEffect, useMemo, useState } from "react";
import type { BriefPreview } from "../../src/app/chats/brief-from-chat.ts";
import { ApiError, read } from "../api/http.ts";
import { useAction } from "../api/queries.ts";
import { useCell } from "../cell.ts";
import { useDraft } from "../drafts.ts";
import { sessionRoute } from "../paths.ts";
import { type Session, sessionOf } from "../session/session.ts";
import { activityOf, turnsOf } from "../session/state.ts";
import { Head, Repo } from "../ui/page.tsx";
import { Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { Composer } from "./composer.tsx";
import { Conversation } from "./conversation.tsx";
import { DeleteChat } from "./delete-chat.tsx";
import { MakePlan } from "./make-plan.tsx";
import { PendingReply, Permission } from "./pending.tsx";

export function ChatPage({ id }: { id: string }): ReactNode {
  const session = sessionOf(id);
  useEffect(() => session.watch(), [session]);
  const { gone } = useCell(session.state);
  const [deleting, setDeleting] = useState(false);
  // The dialog outlasts the chat, which is gone a moment before its checkout is.
  return (
    <>
      {gone ? <Gone session={session} /> : <Chat id={id} session={session} onDelete={() => setDeleting(true)} />}
      {deleting && <DeleteChat session={session} onClose={() => setDeleting(false)} />}
    </>
  );
}

/** Words that were being written when the chat was deleted elsewhere stay in sight. */
function Gone({ session }: { session: Session }): ReactNode {
  const unsent = `${useDraft(session.draft)[0]}\n\n${useDraft(session.adjustDraft)[0]}`.trim();
  return (
    <div className="absent stack">
      <Problem error={new ApiError("NO_SESSION")} />
      {unsent && <pre>{unsent}</pre>}
    </div>
  );
}

function Chat({ id, session, onDelete }: { id: string; session: Session; onDelete(): void }): ReactNode {
  const w = useWords();
  const state = useCell(session.state);
  const preview = useAction(() => read<BriefPreview>(`${sessionRoute(id)}/plan`));
  const activity = activityOf(state);
  const turns = useMemo(() => turnsOf(state), [state]);
  const { view } = state;
  // While the dialog is open, a request whose answer was lost keeps its key, for the user to send again.
  useEffect(() => {
    if (view && !preview.data) session.clearPlanned(view.plans);
  }, [session, view, preview.data]);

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
  const actions = view && (
    <>
      {view.turns.length > 0 && (
        <button type="button" className="button" onClick={() => preview.mutate()}>
          <ListChecks />
          {w.chat.makePlan}
        </button>
      )}
      <button
        type="button"
        className="button icon"
        aria-label={w.chat.deleting.title}
        title={w.chat.deleting.title}
        onClick={onDelete}
      >
        <Trash2 />
      </button>
    </>
  );
  return (
    <>
      <Head title={view?.title || w.chat.untitled} facts={facts} actions={actions} />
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
        <Problem error={preview.error} />
        <Composer session={session} activity={activity} />
      </div>
      {preview.data && <MakePlan session={session} preview={preview.data} onClose={preview.reset} />}
    </>
  );
}
