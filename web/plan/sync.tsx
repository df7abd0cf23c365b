// The dialog that brings the user's branch into a plan.

import type { ReactNode } from "react";
import { post } from "../api/http.ts";
import { refreshPlan, useAction } from "../api/queries.ts";
import type { PlanView, Synced } from "../api/types.ts";
import { useDraftFields } from "../draft-fields.ts";
import { planPath } from "../paths.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Form, Submit, textOf } from "../ui/form.tsx";
import { Notices } from "../ui/notices.tsx";
import { useWords } from "../words/index.ts";

export function SyncDialog({ plan, from, onClose }: { plan: PlanView; from: string; onClose(): void }): ReactNode {
  const w = useWords();
  const fields = useDraftFields(`sync.${plan.id}`);
  const sync = useAction(async (from: string) => {
    const synced = await post<Synced>(`${planPath(plan.id)}/sync`, { from: from || undefined });
    refreshPlan(plan.id);
    fields.remove(fields.texts);
    if (synced.isNew) onClose();
    return synced;
  });
  return (
    <Dialog title={w.sync.title} onClose={onClose}>
      <Form className="stack" disabled={sync.isPending} onSend={(form) => sync.mutate(textOf(form, "from"))}>
        <p>
          {w.sync.help} {plan.status === "paused" && w.sync.resumes}
        </p>
        <Notices notices={plan.notices.filter(({ kind }) => kind === "moved")} />
        <Field label={w.sync.from}>
          <input name="from" className="mono" autoCapitalize="off" spellCheck={false} {...fields.bind("from", from)} />
        </Field>
        {sync.data?.isNew === false && (
          <p className="notice quiet" role="status">
            {w.sync.nothingNew(sync.data.branch ?? "")}
          </p>
        )}
        <Submit action={sync} label={w.sync.title} />
      </Form>
    </Dialog>
  );
}
