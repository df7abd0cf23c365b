// The dialog that merges a plan. It names the goals and the branch, before and after.

import { type ReactNode, useState } from "react";
import { asApiError, post } from "../api/http.ts";
import { refreshPlan, useAction, useMergePreview } from "../api/queries.ts";
import type { MergePreview, MergeResult, PlanView } from "../api/types.ts";
import { clearSent, useDraft } from "../drafts.ts";
import { planPath } from "../paths.ts";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Form, Submit } from "../ui/form.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Notices } from "../ui/notices.tsx";
import { Await } from "../ui/states.tsx";
import { shortCommit } from "../words/format.ts";
import { useWords } from "../words/index.ts";

const STYLES = ["merge", "squash", "rebase"] as const;
type Style = (typeof STYLES)[number];

/** An agent can mend these, once the plan has the user's branch. */
const MENDED_BY_SYNC = ["MERGE_CONFLICT", "CHECKS_FAILED"];

interface Props {
  plan: PlanView;
  onSync(branch: string): void;
  onClose(): void;
}

export function MergeDialog({ plan, onSync, onClose }: Props): ReactNode {
  const w = useWords();
  const { whole, through: landed } = plan.mergeable;
  // Fixed when it opens, so that a goal which lands meanwhile is not merged unseen.
  const [through, setThrough] = useState(whole ? "" : (landed.at(-1) ?? ""));
  const [style, setStyle] = useState<Style>("merge");
  const draft = `merge.${plan.id}`;
  const [message, setMessage] = useDraft(draft);
  const preview = useMergePreview(plan.id, through);
  const merge = useAction(async ({ into }: MergePreview) => {
    const result = await post<MergeResult>(`${planPath(plan.id)}/merge`, {
      into,
      through: through || undefined,
      ...(style !== "merge" && { [style]: true }),
      ...(style === "squash" && message.trim() && { message }),
    }).finally(() => refreshPlan(plan.id));
    if (style === "squash") clearSent(draft, message);
    return result;
  });
  if (merge.data) return <Merged plan={plan} result={merge.data} onClose={onClose} />;
  const shown = preview.isPlaceholderData || preview.isError ? undefined : preview.data;
  const syncWith = merge.error && MENDED_BY_SYNC.includes(asApiError(merge.error).code) && merge.variables.into;
  const titles = new Map(plan.goals.map(({ id, title }) => [id, title]));
  return (
    <Dialog title={w.plan.merge} onClose={onClose}>
      <Form className="stack" disabled={merge.isPending} onSend={() => shown && merge.mutate(shown)}>
        <div className="pair">
          <Field label={w.plan.through}>
            <select name="through" value={through} onChange={({ target }) => setThrough(target.value)}>
              {(whole || !through) && <option value="">{w.plan.whole}</option>}
              {landed.map((id) => (
                <option key={id} value={id}>
                  {id} {titles.get(id)}
                </option>
              ))}
            </select>
          </Field>
          <Field label={w.merge.style}>
            <select value={style} onChange={({ target }) => setStyle(target.value as Style)}>
              {STYLES.map((each) => (
                <option key={each} value={each}>
                  {w.merge.styles[each]}
                </option>
              ))}
            </select>
          </Field>
        </div>
        {style === "squash" && (
          <Field label={w.merge.message}>
            <textarea name="message" rows={2} value={message} onChange={({ target }) => setMessage(target.value)} />
          </Field>
        )}
        <Await query={preview}>
          {({ into, goals, outdated }) => (
            <>
              <Goals plan={plan} taken={goals} heading={w.merge.takes(plan.branch, into, plan.repo)} />
              {outdated.length > 0 && <p className="notice warn">{w.merge.outdated(outdated.join(", "))}</p>}
            </>
          )}
        </Await>
        <Notices notices={plan.notices} />
        {preview.data && (
          <Submit action={{ error: merge.error, isPending: merge.isPending || !shown }} label={w.plan.merge}>
            {syncWith && plan.status !== "cancelled" && (
              <button type="button" className="button" onClick={() => onSync(syncWith)}>
                {w.sync.with(syncWith)}
              </button>
            )}
          </Submit>
        )}
      </Form>
    </Dialog>
  );
}

function Merged({ plan, result, onClose }: { plan: PlanView; result: MergeResult; onClose(): void }): ReactNode {
  const w = useWords();
  const { into, commit, before, through, goals, warnings } = result;
  const now = through === null ? w.plan.mergedInto : w.merge.partMerged;
  const heading = commit === before ? w.plan.mergedBefore(into) : now(into, shortCommit(commit));
  return (
    <Dialog key="merged" title={w.plan.merged} onClose={onClose}>
      <div className="stack">
        <Goals plan={plan} taken={goals} heading={heading} />
        {warnings.map((warning) => (
          <Markdown key={warning} className="notice warn" text={warning} />
        ))}
      </div>
    </Dialog>
  );
}

/** The goals that a merge takes, and those that it leaves out. */
function Goals({ plan, taken, heading }: { plan: PlanView; taken: string[]; heading: string }): ReactNode {
  const w = useWords();
  const { whole } = plan.mergeable;
  // A goal that was imported as done never landed here, yet its work is in the whole plan.
  const isAll = whole && plan.mergeable.through.every((id) => taken.includes(id));
  const inside = plan.goals.filter(({ id, status }) => taken.includes(id) || (isAll && status === "done"));
  const outside = plan.goals.filter((goal) => !inside.includes(goal) && goal.status !== "superseded");
  const lists = [
    { label: heading, goals: inside },
    { label: w.merge.leftOut, goals: outside },
  ];
  return lists.map(
    ({ label, goals }) =>
      (goals.length > 0 || label === heading) && (
        <div key={label} className="stack tight merge-goals">
          <p>{label}</p>
          <ul aria-label={label}>
            {goals.map(({ id, title }) => (
              <li key={id}>
                <span className="tag">{id}</span> {title}
              </li>
            ))}
          </ul>
        </div>
      ),
  );
}
