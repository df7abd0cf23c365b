// A draft: what it will run and what it assumes, and the two ways to change it.

import { MessageSquareText, PencilLine } from "lucide-react";
import { type ReactNode, useState } from "react";
import { command, usePlanPart } from "../api/queries.ts";
import type { PlanView } from "../api/types.ts";
import { type DraftFields, useDraftFields } from "../draft-fields.ts";
import { clearSent, useDraft } from "../drafts.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Await } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { Leftover } from "./leftover.tsx";

interface Brief {
  draftId: string;
  text: string;
}

/** Each is kept under the id of the draft that it began on. */
const useEdits = (plan: string): DraftFields => useDraftFields(`edits.${plan}`);

/** It is there in every status, so that an open editor stays when the plan moves on. */
export function Draft({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const edits = useEdits(plan.id);
  const [shown, setShown] = useState<Brief | "replan" | null>(null);
  const close = (): void => setShown(null);
  const leftovers = Object.entries(edits.texts).filter(([draftId, text]) => draftId !== plan.draftId && text);
  return (
    <>
      {plan.status === "draft" && <Summary plan={plan} onOpen={setShown} />}
      {shown === null &&
        leftovers.map(([draftId, text]) => (
          <Leftover
            key={draftId}
            label={w.draft.leftover}
            text={text}
            onDiscard={() => edits.remove({ [draftId]: text })}
          />
        ))}
      {shown === "replan" ? (
        <Replan plan={plan.id} onClose={close} />
      ) : (
        shown && <Editor plan={plan} brief={shown} onClose={close} />
      )}
    </>
  );
}

function Summary({ plan, onOpen }: { plan: PlanView; onOpen(what: Brief | "replan"): void }): ReactNode {
  const w = useWords();
  const query = usePlanPart<Brief & { setup: string | null }>(plan.id, "draft");
  return (
    <section className="card stack" aria-label={w.state.draft}>
      <p>{w.draft.help}</p>
      {plan.assumptions.length > 0 && (
        <div>
          <strong>{w.draft.assumptions}</strong>
          <Markdown text={plan.assumptions.map((assumption) => `- ${assumption}`).join("\n")} />
        </div>
      )}
      <Await query={query}>
        {({ setup, ...brief }) => (
          <>
            <p className="muted">
              {w.draft.setup} {setup ? <code>{setup}</code> : w.draft.noSetup}
            </p>
            <div className="row">
              <button
                type="button"
                className="button"
                disabled={brief.draftId !== plan.draftId}
                onClick={() => onOpen(brief)}
              >
                <PencilLine />
                {w.draft.edit}
              </button>
              <button type="button" className="button" onClick={() => onOpen("replan")}>
                <MessageSquareText />
                {w.draft.replan}
              </button>
            </div>
          </>
        )}
      </Await>
    </section>
  );
}

function Editor({ plan, brief, onClose }: { plan: PlanView; brief: Brief; onClose(): void }): ReactNode {
  const w = useWords();
  const edits = useEdits(plan.id);
  const { draftId } = brief;
  const text = edits.texts[draftId] ?? brief.text;
  const save = async (): Promise<void> => {
    await command(plan.id, "draft", { text, draftId });
    edits.remove({ [draftId]: text });
  };
  return (
    <FormDialog title={w.draft.edit} className="large" verb={w.draft.save} act={save} onClose={onClose}>
      <Field label={w.brief.label}>
        <textarea
          name="text"
          className="mono"
          rows={18}
          required
          value={text}
          onChange={({ target: { value } }) => edits.set(draftId, value === brief.text ? undefined : value)}
        />
      </Field>
      {text !== brief.text && (
        <button type="button" className="button plain" onClick={() => edits.set(draftId, undefined)}>
          {w.draft.discard}
        </button>
      )}
    </FormDialog>
  );
}

function Replan({ plan, onClose }: { plan: string; onClose(): void }): ReactNode {
  const w = useWords();
  const name = `replan.${plan}`;
  const [text, setText] = useDraft(name);
  return (
    <FormDialog
      title={w.draft.replan}
      verb={w.send}
      act={() => command(plan, "replan", { text }).then(() => clearSent(name, text))}
      onClose={onClose}
    >
      <Field label={w.draft.whatChanges}>
        <textarea name="text" rows={5} required value={text} onChange={({ target }) => setText(target.value)} />
      </Field>
    </FormDialog>
  );
}
