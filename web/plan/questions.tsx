// What only the user can settle: a question, and a goal that an owner suggests.

import { Check } from "lucide-react";
import type { ReactNode } from "react";
import { command, useAction } from "../api/queries.ts";
import type { PlanView, QuestionView } from "../api/types.ts";
import { useDraft } from "../drafts.ts";
import { Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Markdown } from "../ui/markdown.tsx";
import { Problem } from "../ui/states.tsx";
import { Status } from "../ui/status.tsx";
import { useWords } from "../words/index.ts";

export function Question({ plan, question }: { plan: string; question: QuestionView }): ReactNode {
  const w = useWords();
  const [text, setText] = useDraft(`answer.${plan}.${question.goal}`);
  const goal = question.goal ?? undefined;
  const acceptable = question.kind === "accept";
  const aboutAgents = question.kind === "agents";
  const answer = useAction(async (accept: boolean) => {
    if (aboutAgents) return command(plan, "resume");
    await command(plan, "answer", accept ? { goal, text: text.trim() || "yes", accept } : { goal, text });
    setText("");
  });
  return (
    <Form
      className="card asking stack"
      aria-label={`${w.question.title} ${goal ?? ""}`}
      disabled={answer.isPending}
      onSend={() => answer.mutate(false)}
    >
      <div className="row">
        <Status state="needs_you" />
        {goal && <span className="tag">{goal}</span>}
      </div>
      <Markdown text={question.text} />
      {!aboutAgents && (
        <Field label={w.question.yours}>
          <textarea rows={2} required value={text} onChange={({ target }) => setText(target.value)} />
        </Field>
      )}
      <Problem error={answer.error} />
      <div className="row end">
        <button type="submit" className={acceptable ? "button" : "button primary"} disabled={answer.isPending}>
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
