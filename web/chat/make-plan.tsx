// Gives a chat to the planner, after saying what of it the planner would not get.

import type { ReactNode } from "react";
import { useLocation } from "wouter";
import type { BriefPreview } from "../../src/app/chats/brief-from-chat.ts";
import { keepPlan } from "../api/queries.ts";
import { useDraft } from "../drafts.ts";
import { planPath } from "../paths.ts";
import type { Session } from "../session/session.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { useWords } from "../words/index.ts";

interface Props {
  session: Session;
  preview: BriefPreview;
  onClose(): void;
}

export function MakePlan({ session, preview, onClose }: Props): ReactNode {
  const w = useWords();
  const [, navigate] = useLocation();
  const [text, setText] = useDraft(session.planDraft);
  const act = async (): Promise<void> => navigate(planPath(keepPlan(await session.makePlan(text)).id));
  const { turnsLeftOut, shortened, images, room } = preview;
  const { lacks } = w.chat;
  const lacking = [
    turnsLeftOut > 0 && lacks.turns(turnsLeftOut),
    shortened > 0 && lacks.middles(shortened),
    images > 0 && lacks.images(images),
    text.length > room && lacks.characters(text.length - room),
  ].filter((line) => line !== false);
  return (
    <FormDialog title={w.chat.makePlan} verb={w.brief.submit} act={act} onClose={onClose}>
      <p className="muted">{w.chat.makePlanHelp}</p>
      {lacking.length > 0 && (
        <div className="notice warn" role="status">
          <div className="lacking">
            <strong>{lacks.title}</strong>
            <ul>
              {lacking.map((line) => (
                <li key={line}>{line}</li>
              ))}
            </ul>
            <p>{lacks.advice}</p>
          </div>
        </div>
      )}
      <Field label={w.chat.makePlanText}>
        <textarea rows={4} value={text} onChange={({ target }) => setText(target.value)} />
      </Field>
    </FormDialog>
  );
}
