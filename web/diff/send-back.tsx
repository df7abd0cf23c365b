// Sends all of the user's comments to a goal's owner, as one revision.

import { Undo2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { command } from "../api/queries.ts";
import type { Changes, GoalView, PlanView } from "../api/types.ts";
import { clearSent, useDraft } from "../drafts.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field } from "../ui/fields.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { useWords } from "../words/index.ts";
import { asRevision, type Comment, type CommentActions, isOn } from "./comments.ts";

type Way = { kind: "revise" | "say" } | { kind: "answer"; questionId: string };

interface Props {
  plan: PlanView;
  changes: Changes;
  comments: Comment[];
  actions: CommentActions;
}

/** How the goal takes a revision now, by what its status offers. */
function wayTo(plan: PlanView, goal: GoalView): Way | null {
  if (goal.steers.includes("revise")) return { kind: "revise" };
  const question = plan.questions.find((one) => one.goal === goal.id);
  if (question) return { kind: "answer", questionId: question.id };
  return goal.takesMessages ? { kind: "say" } : null;
}

function send(plan: string, goal: string, way: Way, text: string): Promise<PlanView> {
  if (way.kind === "revise") return command(plan, "steer", { steer: { kind: "revise", goal }, reason: text });
  // A queued message goes to the owner, whichever role is at work, and the goal does not land before it.
  return way.kind === "answer"
    ? command(plan, "answer", { goal, text, questionId: way.questionId })
    : command(plan, "say", { goal, text, delivery: "queue" });
}

export function SendBack({ comments, ...rest }: Props): ReactNode {
  const w = useWords().diff;
  const { plan, changes } = rest;
  const written = comments.filter(({ text }) => text.trim() !== "");
  const meant = ({ id }: GoalView): boolean =>
    changes.goal === null ? changes.files.some(({ goals }) => goals.includes(id)) : id === changes.goal;
  const goals = plan.goals.filter((goal) => meant(goal) && wayTo(plan, goal));
  if (written.length === 0) return null;
  if (goals.length === 0) return <span className="muted small clip">{w.cannotSend}</span>;
  return <SendButton {...rest} comments={written} goals={goals} />;
}

/** It goes with the last comment, and takes its dialog along. */
function SendButton(props: Props & { goals: GoalView[] }): ReactNode {
  const label = useWords().diff.sendBack(props.comments.length);
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="button primary" aria-label={label} onClick={() => setOpen(true)}>
        <Undo2 />
        <span className="roomy">{label}</span>
        <span className="cramped">{props.comments.length}</span>
      </button>
      {open && <SendDialog {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function SendDialog({
  plan,
  changes,
  comments,
  actions,
  goals,
  onClose,
}: Props & { goals: GoalView[]; onClose(): void }): ReactNode {
  const w = useWords().diff;
  const draft = `revision.${plan.id}.${changes.goal ?? ""}`;
  const [overall, setOverall] = useDraft(draft);
  const [chosen, choose] = useState(() => likeliest(changes, comments, goals)?.id);
  const goal = goals.find(({ id }) => id === chosen) ?? goals[0];
  // Fixed when the dialog opens, so that a try after a lost reply is the same request, though the goal has moved on.
  const [ways] = useState(() => new Map(goals.map((one) => [one.id, wayTo(plan, one)])));
  const way = goal && (ways.get(goal.id) ?? wayTo(plan, goal));
  if (!goal || !way) return null;
  const act = async (): Promise<void> => {
    await send(plan.id, goal.id, way, asRevision(overall.trim() || w.heading, comments));
    actions.remove(comments);
    clearSent(draft, overall);
  };
  return (
    <FormDialog title={w.sendBack(comments.length)} className="large" verb={w.send} act={act} onClose={onClose}>
      {goals.length > 1 && (
        <Field label={w.goal}>
          <select value={goal.id} onChange={({ target }) => choose(target.value)}>
            {goals.map(({ id, title }) => (
              <option key={id} value={id}>
                {id} {title}
              </option>
            ))}
          </select>
        </Field>
      )}
      <p>{w.ways[way.kind](goal.id)}</p>
      {comments.some((comment) => !isOn(comment, changes)) && <p className="notice warn">{w.someEarlier}</p>}
      <Field label={w.overall}>
        <textarea rows={2} value={overall} onChange={({ target }) => setOverall(target.value)} />
      </Field>
      <Markdown className="card" text={asRevision("", comments)} />
    </FormDialog>
  );
}

/** The goal that was the last to change the files of most of the comments. */
function likeliest({ files }: Changes, comments: Comment[], goals: GoalView[]): GoalView | undefined {
  const authors = comments.map(({ path }) =>
    files.find((file) => [file.path, file.oldPath].includes(path))?.goals.at(-1),
  );
  const votes = ({ id }: GoalView): number => authors.filter((author) => author === id).length;
  return goals.toSorted((one, other) => votes(other) - votes(one))[0];
}
