// The foot of the reply that is being written. It stays in reach however far the user has scrolled.

import { CornerDownRight, ShieldQuestion, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { asApiError } from "../api/http.ts";
import { useAction } from "../api/queries.ts";
import type { SessionView, TurnView } from "../api/types.ts";
import { clearSent, draftText, useDraft } from "../drafts.ts";
import type { Session } from "../session/session.ts";
import { MessageBox } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Messages } from "../ui/messages.tsx";
import { Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Elapsed } from "../ui/time.tsx";
import { Waiting } from "../ui/waiting.tsx";
import { useWords } from "../words/index.ts";

interface ReplyProps {
  session: Session;
  turn: TurnView;
  /** It waits for a permission. */
  asking: boolean;
  steerable: boolean;
}

export function PendingReply({ session, turn, asking, steerable }: ReplyProps): ReactNode {
  const w = useWords();
  const draft = `${session.draft}.adjust`;
  const [text, setText] = useDraft(draft);
  const [adjusting, setAdjusting] = useState(false);
  const interrupt = useAction(() => session.interrupt(turn.id));
  const adjust = useAction(async () => {
    await session.adjust(turn.id, text).catch((error: unknown) => {
      if (asApiError(error).code !== "TURN_NOT_RUNNING") throw error;
      // The turn ended first, and this form goes with it. The words are left in the composer, unsent.
      const composer = draftText(session.draft);
      composer.set(`${composer.get()}\n\n${text}`.trim());
    });
    clearSent(draft, text);
    setAdjusting(false);
  });
  const ready = text.trim() !== "" && !adjust.isPending;
  return (
    <section className="pending stack tight" aria-label={w.chat.pending}>
      <Messages messages={turn.adjustments} className="messages" aria-live="polite" tabIndex={0} />
      <Waiting waiting={turn.waiting} />
      <div className="row">
        <div className="facts grow">
          <Status state={asking ? "needs_you" : turn.waiting ? "waiting" : "working"} />
          {turn.createdAt && <Elapsed since={turn.createdAt} />}
        </div>
        {steerable && (
          <>
            <button type="button" className="button" aria-expanded={adjusting} onClick={() => setAdjusting(!adjusting)}>
              <CornerDownRight />
              {w.chat.adjust}
            </button>
            <button type="button" className="button" disabled={interrupt.isPending} onClick={() => interrupt.mutate()}>
              <Square />
              {w.chat.interrupt}
            </button>
          </>
        )}
      </div>
      {adjusting && (
        <Form className="adjust" disabled={!ready} onSend={() => adjust.mutate()}>
          <MessageBox label={w.chat.adjustment} value={text} onChange={setText} autoFocus />
          <button type="submit" className="button primary" disabled={!ready}>
            {w.chat.tell}
          </button>
        </Form>
      )}
      <Problem error={interrupt.error ?? adjust.error} />
    </section>
  );
}

interface PermissionProps {
  session: Session;
  agent: string;
  permission: NonNullable<SessionView["permission"]>;
}

export function Permission({ session, agent, permission: { id, title, options } }: PermissionProps): ReactNode {
  const w = useWords();
  const choose = useAction((option: string) => session.permit(id, option));
  return (
    <section className="card asking stack tight" aria-label={w.chat.permission} aria-live="polite">
      <strong className="with-icon">
        <ShieldQuestion />
        {w.chat.asks(agent)}
      </strong>
      <pre className="output" tabIndex={0}>
        {title}
      </pre>
      <Problem error={choose.error} />
      <div className="row end">
        {options.map((option) => (
          <button
            key={option.id}
            type="button"
            className={option.kind === "allow_once" ? "button primary" : "button"}
            disabled={choose.isPending}
            onClick={() => choose.mutate(option.id)}
          >
            {option.name}
          </button>
        ))}
      </div>
    </section>
  );
}
