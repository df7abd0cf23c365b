// The dialog that changes a plan or one of its goals. It offers only the changes that their status lists.

import { type ReactNode, useState } from "react";
import { command } from "../api/queries.ts";
import type { GoalView, PlanView } from "../api/types.ts";
import { useDraftFields } from "../draft-fields.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { textOf } from "../ui/form.tsx";
import { useWords } from "../words/index.ts";
import { GOAL_FORMS, type Kind, PLAN_FORMS } from "./steer-forms.tsx";

export function SteerDialog(props: { plan: PlanView; goal?: GoalView; onClose(): void }): ReactNode {
  const { plan, onClose } = props;
  const w = useWords();
  // Fixed when it opens, so that a goal which moves on does not take the form away under the user's hands.
  const [goal] = useState(props.goal);
  const [kinds] = useState<Kind[]>(goal ? goal.steers : [...plan.steers, "note"]);
  const name = `steer.${plan.id}.${goal?.id ?? ""}`;
  const common = useDraftFields(name);
  const kind = kinds.find((each) => each === common.texts.kind) ?? kinds[0] ?? "note";
  const draft = useDraftFields(`${name}.${kind}`);
  const ofGoal = goal && GOAL_FORMS[kind];
  const ofPlan = PLAN_FORMS[kind];
  const act = async (form: FormData): Promise<void> => {
    const reason = textOf(form, "reason");
    const steer = ofGoal ? ofGoal.read(form, goal.id) : ofPlan?.read(form);
    await (steer ? command(plan.id, "steer", { steer, reason }) : command(plan.id, "note", { text: reason }));
    draft.remove(draft.texts);
    common.remove(common.texts);
  };
  const why = kind === "note" ? w.steer.note : kind === "revise" ? w.draft.whatChanges : w.steer.reason;
  return (
    <FormDialog
      title={`${w.steer.title} ${goal?.id ?? ""}`}
      verb={w.steer.apply}
      danger={kind === "drop"}
      act={act}
      onClose={onClose}
    >
      <Field label={w.steer.change}>
        <select value={kind} onChange={({ target }) => common.set("kind", target.value)}>
          {kinds.map((each) => (
            <option key={each} value={each}>
              {w.steer.kinds[each]}
            </option>
          ))}
        </select>
      </Field>
      {ofGoal?.Fields && goal && <ofGoal.Fields plan={plan} goal={goal} draft={draft} />}
      {ofPlan && <ofPlan.Fields plan={plan} draft={draft} />}
      <Field label={why}>
        <textarea name="reason" rows={2} required {...common.bind("reason")} />
      </Field>
    </FormDialog>
  );
}
