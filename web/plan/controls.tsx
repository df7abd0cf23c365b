// What the user can do to a plan as a whole. Only the actions that its status lists are shown.

import { GitMerge, Pause, Play, SlidersHorizontal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { post } from "../api/http.ts";
import { command, useAction } from "../api/queries.ts";
import type { MergeResult, PlanView } from "../api/types.ts";
import { planPath } from "../paths.ts";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Form, Submit, textOf } from "../ui/form.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Notices } from "../ui/notices.tsx";
import { Problem } from "../ui/states.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";
import { SteerDialog } from "./steer.tsx";

export function Controls({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const [shown, setShown] = useState<"steer" | "cancel" | "merge" | null>(null);
  const close = (): void => setShown(null);
  const action = useAction((verb: "accept" | "pause" | "resume") => command(plan.id, verb));
  const { status, actions } = plan;
  const verbs = (["pause", "resume", "accept"] as const).filter((verb) => actions.includes(verb));
  return (
    <>
      {plan.steers.length > 0 && (
        <button type="button" className="button" onClick={() => setShown("steer")}>
          <SlidersHorizontal />
          {w.steer.title}
        </button>
      )}
      {actions.includes("cancel") && (
        <button type="button" className="button" onClick={() => setShown("cancel")}>
          <X />
          {w.plan.cancel}
        </button>
      )}
      {verbs.map((verb) => (
        <button
          key={verb}
          type="button"
          className={verb === "pause" ? "button" : "button primary"}
          disabled={action.isPending}
          onClick={() => action.mutate(verb)}
        >
          {verb === "pause" ? <Pause /> : <Play />}
          {w.plan[verb]}
        </button>
      ))}
      {actions.includes("merge") && (
        <button
          type="button"
          className={status === "done" ? "button primary" : "button"}
          onClick={() => setShown("merge")}
        >
          <GitMerge />
          {w.plan.merge}
        </button>
      )}
      {action.error && (
        <Dialog title={plan.title} onClose={action.reset}>
          <Problem error={action.error} />
        </Dialog>
      )}
      {shown === "steer" && <SteerDialog plan={plan} onClose={close} />}
      {shown === "merge" && <Merge plan={plan} onClose={close} />}
      {shown === "cancel" && (
        <FormDialog
          title={w.plan.cancelTitle}
          verb={w.plan.cancelVerb}
          danger
          act={() => command(plan.id, "cancel")}
          onClose={close}
        >
          <p>{w.plan.cancelHelp}</p>
        </FormDialog>
      )}
    </>
  );
}

function Merge({ plan, onClose }: { plan: PlanView; onClose(): void }): ReactNode {
  const w = useWords();
  const merge = useAction((through: string) =>
    post<MergeResult>(`${planPath(plan.id)}/merge`, through ? { through } : {}),
  );
  if (merge.data) {
    return (
      <Dialog key="merged" title={w.plan.merged} onClose={onClose}>
        <div className="stack">
          <p>
            {merge.data.commit === merge.data.before
              ? w.plan.mergedBefore(merge.data.into)
              : w.plan.mergedInto(merge.data.into, shortCommit(merge.data.commit))}
          </p>
          {merge.data.warnings.map((warning) => (
            <Markdown key={warning} className="notice warn" text={warning} />
          ))}
        </div>
      </Dialog>
    );
  }
  const { whole, through } = plan.mergeable;
  const titles = new Map(plan.goals.map(({ id, title }) => [id, title]));
  return (
    <Dialog title={w.plan.merge} onClose={onClose}>
      <Form className="stack" disabled={merge.isPending} onSend={(form) => merge.mutate(textOf(form, "through"))}>
        <p>{w.plan.mergeHelp(plan.branch, plan.repo)}</p>
        <Notices notices={plan.notices} />
        <Field label={w.plan.through}>
          <select name="through" defaultValue={whole ? "" : through.at(-1)}>
            {whole && <option value="">{w.plan.whole}</option>}
            {through.map((id) => (
              <option key={id} value={id}>
                {id} {titles.get(id)}
              </option>
            ))}
          </select>
        </Field>
        <Submit action={merge} label={w.plan.merge} />
      </Form>
    </Dialog>
  );
}
