// What only the user can settle: a question, and a goal that an owner suggests.

import { useIsMutating } from "@tanstack/react-query";
import { Check } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { command, useAction, useLedger } from "../api/queries.ts";
import type { PlanView, QuestionView } from "../api/types.ts";
import { type DraftFields, useDraftFields } from "../draft-fields.ts";
import { goalPath } from "../paths.ts";
import { Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";
import { Leftover } from "./leftover.tsx";

/** Each is kept under its question's goal and id. */
const useAnswers = (plan: string): DraftFields => useDraftFields(`answers.${plan}`);
const nameOf = ({ goal, id }: QuestionView): string => `${goal ?? ""} ${id}`;
const goalIn = (name: string): string | null => name.split(" ")[0] || null;

/** Another question gets a new form, so that neither the focus nor an error passes on to it. */
export function Question({ plan, question }: { plan: string; question: QuestionView }): ReactNode {
  return <AnswerForm key={question.id} plan={plan} question={question} />;
}

function AnswerForm({ plan, question }: { plan: string; question: QuestionView }): ReactNode {
  const w = useWords();
  const answers = useAnswers(plan);
  const name = nameOf(question);
  const field = answers.bind(name);
  const { goal } = question;
  const acceptable = question.kind === "accept";
  const aboutAgents = question.kind === "agents";
  const answer = useAction(async (accept: boolean) => {
    const text = accept ? field.value.trim() || "yes" : field.value;
    await command(plan, "answer", { goal, questionId: question.id, text, accept });
    answers.remove({ [name]: field.value });
  });
  const retry = useAction(() => command(plan, "resume"));
  const action = aboutAgents ? retry : answer;
  return (
    <Form
      className="card asking stack"
      aria-label={`${w.question.title} ${goal ?? ""}`}
      disabled={action.isPending}
      onSend={() => (aboutAgents ? retry.mutate() : answer.mutate(false))}
    >
      <div className="row">
        <Status state="needs_you" />
        {goal && (
          <Link href={goalPath(plan, goal)} className="tag">
            {goal}
          </Link>
        )}
      </div>
      <Markdown text={question.text} />
      {!aboutAgents && (
        <>
          <LeftoverAnswers plan={plan} isShown={(of) => of === goal} open={name} />
          <Field label={w.question.yours}>
            <textarea name="text" rows={2} required {...field} />
          </Field>
        </>
      )}
      <Problem error={action.error} />
      <div className="row end">
        <button type="submit" className={acceptable ? "button" : "button primary"} disabled={action.isPending}>
          {aboutAgents ? w.agents.reset : w.question.answer}
        </button>
        {acceptable && (
          <button
            type="button"
            className="button primary"
            disabled={answer.isPending}
            onClick={() => answer.mutate(true)}
          >
            <Check />
            {w.question.accept}
          </button>
        )}
      </div>
    </Form>
  );
}

interface LeftoverProps {
  plan: string;
  isShown(goal: string | null): boolean;
  /** The name of the answer to the question that is open now. */
  open?: string;
}

/** Answers that were typed for questions which are no longer open. */
export function LeftoverAnswers({ plan, isShown, open }: LeftoverProps): ReactNode {
  const { texts } = useAnswers(plan);
  // A question closes a moment before the reply to its answer comes.
  const isSending = useIsMutating() > 0;
  const names = Object.keys(texts).filter((name) => name !== open && isShown(goalIn(name)));
  return !isSending && names.map((name) => <LeftoverAnswer key={name} plan={plan} name={name} open={open} />);
}

function LeftoverAnswer({ plan, name, open }: { plan: string; name: string; open?: string }): ReactNode {
  const w = useWords();
  const { texts, set } = useAnswers(plan);
  const text = texts[name] ?? "";
  const ledger = useLedger(plan, goalIn(name)).data;
  // It may have arrived though its reply did not.
  const wasSent = ledger?.some(({ kind, data }) => kind === "question.answered" && data.answer === text);
  const discard = (): void => set(name, undefined);
  useEffect(() => {
    if (wasSent) discard();
  });
  if (!ledger || wasSent) return null;
  const use = (into: string): void => {
    set(into, [texts[into], text].filter(Boolean).join("\n\n"));
    discard();
  };
  return (
    <Leftover label={w.question.leftover} text={text} onDiscard={discard}>
      {open && (
        <button type="button" className="button" onClick={() => use(open)}>
          {w.question.use}
        </button>
      )}
    </Leftover>
  );
}

interface SuggestionProps {
  plan: string;
  suggestion: PlanView["suggestions"][number];
}

export function Suggestion({ plan, suggestion }: SuggestionProps): ReactNode {
  const w = useWords();
  const { id, from, title, objective, criteria } = suggestion;
  const decide = useAction((adopt: boolean) =>
    command(plan, "steer", {
      steer: adopt ? { kind: "adopt", suggestion: id } : { kind: "drop", goal: id },
      reason: w.question.decided,
    }),
  );
  return (
    <article className="card stack tight">
      <p className="muted small">{w.question.suggests(from)}</p>
      <strong>{title}</strong>
      <Markdown text={objective} />
      {criteria.map(({ text, check }) => (
        <div key={`${text} ${check}`} className="criterion">
          <Status state="pending" bare />
          <Markdown text={text} />
          {check && <code>{check}</code>}
        </div>
      ))}
      <Problem error={decide.error} />
      <div className="row end">
        <button type="button" className="button" disabled={decide.isPending} onClick={() => decide.mutate(false)}>
          {w.question.decline}
        </button>
        <button
          type="button"
          className="button primary"
          disabled={decide.isPending}
          onClick={() => decide.mutate(true)}
        >
          {w.question.adopt}
        </button>
      </div>
    </article>
  );
}
