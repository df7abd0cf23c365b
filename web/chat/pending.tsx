// The foot of the reply that is being written. It stays in reach however far the user has scrolled.

import { CornerDownRight, ShieldQuestion, Square } from "lucide-react";
import { type ReactNode, useEffect, useLayoutEffect, useRef, useState } from "react";
import { useAction } from "../api/queries.ts";
import type { SessionView, TurnView } from "../api/types.ts";
import { useDraft } from "../drafts.ts";
import type { Session } from "../session/session.ts";
import { MessageBox } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Messages } from "../ui/messages.tsx";
import { Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { Elapsed } from "../ui/time.tsx";
import { Waiting } from "../ui/waiting.tsx";
import { useWords } from "../words/index.ts";
import { MESSAGE_BOX } from "./composer.tsx";

interface ReplyProps {
  session: Session;
  turn: TurnView;
  /** It waits for a permission. */
  asking: boolean;
  steerable: boolean;
}

export function PendingReply({ session, turn, asking, steerable }: ReplyProps): ReactNode {
  const w = useWords();
  const [text, setText] = useDraft(session.adjustDraft);
  const [adjusting, setAdjusting] = useState(text !== "");
  const section = useRef<HTMLElement>(null);
  const interrupt = useAction(() => session.interrupt(turn.id));
  const adjust = useAction(async () => {
    await session.adjust(turn.id, text);
    setAdjusting(false);
    section.current?.querySelector<HTMLElement>("[aria-expanded]")?.focus();
  });
  // When the turn ends, whoever was typing here goes on in the message box, where their words are now.
  useLayoutEffect(() => {
    const element = section.current;
    return () => {
      if (element?.contains(document.activeElement)) document.getElementById(MESSAGE_BOX)?.focus();
    };
  }, []);
  // The earlier ones are in the conversation.
  const recent = turn.adjustments.filter(({ state }, index, all) => state === "waiting" || index === all.length - 1);
  const ready = text.trim() !== "" && !adjust.isPending;
  return (
    <section ref={section} className="pending stack tight" aria-label={w.chat.pending}>
      <Messages messages={recent} className="messages" aria-live="polite" tabIndex={0} />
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
      <Problem error={interrupt.error ?? (text === "" ? null : adjust.error)} />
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
  const request = useRef<HTMLPreElement>(null);
  // Answering one leaves the focus nowhere. The next takes it on its words, where no key can answer it unread.
  useEffect(() => {
    if (document.activeElement === document.body) request.current?.focus();
  }, []);
  return (
    <section className="card asking permission stack tight" aria-label={w.chat.permission} aria-live="polite">
      <strong className="with-icon">
        <ShieldQuestion />
        {w.chat.asks(agent)}
      </strong>
      <pre ref={request} tabIndex={0}>
        {title}
      </pre>
      <Problem error={choose.error} />
      <div className="row end">
        {options.map((option) => (
          <button
            key={option.id}
            type="button"
            className={option.kind === "allow_once" ? "button primary" : "button"}
            title={option.name}
            disabled={choose.isPending}
            onClick={() => choose.mutate(option.id)}
          >
            <span>{option.name}</span>
          </button>
        ))}
      </div>
    </section>
  );
}
