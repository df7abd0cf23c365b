// A draft: what it will run and what it assumes, and the two ways to change it.

import { MessageSquareText, PencilLine } from "lucide-react";
import { type ReactNode, useState } from "react";
import { command, usePlanPart } from "../api/queries.ts";
import type { PlanView } from "../api/types.ts";
import { useDraft } from "../drafts.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Await } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";

export function Draft({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const query = usePlanPart<{ text: string; setup: string | null }>(plan.id, "draft");
  const [shown, setShown] = useState<"edit" | "replan" | null>(null);
  const close = (): void => setShown(null);
  const [edited, setEdited] = useDraft(`edit.${plan.id}`);
  const [wish, setWish] = useDraft(`replan.${plan.id}`);
  const [emptied, setEmptied] = useState(false);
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
        {({ text, setup }) => (
          <>
            <p className="muted">
              {w.draft.setup} {setup ? <code>{setup}</code> : w.draft.noSetup}
            </p>
            <div className="row">
              <button type="button" className="button" onClick={() => setShown("edit")}>
                <PencilLine />
                {w.draft.edit}
              </button>
              <button type="button" className="button" onClick={() => setShown("replan")}>
                <MessageSquareText />
                {w.draft.replan}
              </button>
            </div>
            {shown === "edit" && (
              <FormDialog
                title={w.draft.edit}
                className="large"
                verb={w.draft.save}
                act={() => command(plan.id, "draft", { text: edited || text }).then(() => setEdited(""))}
                onClose={close}
              >
                <Field label={w.brief.label}>
                  <textarea
                    className="mono"
                    rows={18}
                    required
                    value={edited || (emptied ? "" : text)}
                    onChange={({ target: { value } }) => {
                      setEdited(value);
                      setEmptied(value === "");
                    }}
                  />
                </Field>
                {(edited || emptied) && (
                  <button
                    type="button"
                    className="button plain"
                    onClick={() => {
                      setEdited("");
                      setEmptied(false);
                    }}
                  >
                    {w.draft.discard}
                  </button>
                )}
              </FormDialog>
            )}
          </>
        )}
      </Await>
      {shown === "replan" && (
        <FormDialog
          title={w.draft.replan}
          verb={w.send}
          act={() => command(plan.id, "replan", { text: wish }).then(() => setWish(""))}
          onClose={close}
        >
          <Field label={w.draft.whatChanges}>
            <textarea rows={5} required value={wish} onChange={({ target }) => setWish(target.value)} />
          </Field>
        </FormDialog>
      )}
    </section>
  );
}
