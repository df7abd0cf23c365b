// For each kind of steering, its fields and how they are read.

import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { GoalView, PlanView, Steer } from "../api/types.ts";
import type { DraftFields } from "../draft-fields.ts";
import { Field, Tick } from "../ui/fields.tsx";
import { textOf } from "../ui/form.tsx";
import { useWords, type Words } from "../words/index.ts";
import { isLive } from "./status-meaning.ts";

export type Kind = keyof Words["steer"]["kinds"];

type Drafted = { draft: DraftFields };
type OfPlan = Drafted & { plan: PlanView };
type OfGoal = OfPlan & { goal: GoalView };
type PlanForm = { Fields(props: OfPlan): ReactNode; read(form: FormData): Steer };
type GoalForm = { Fields?(props: OfGoal): ReactNode; read(form: FormData, goal: string): Steer };

const all = (form: FormData, name: string): string[] => form.getAll(name).map((value) => String(value).trim());

export const PLAN_FORMS: Partial<Record<Kind, PlanForm>> = {
  add: {
    Fields: ({ draft }) => <Outline name="goal" draft={draft} />,
    read: (form) => ({ kind: "add", goals: [readOutline(form, "goal")] }),
  },
  check: {
    Fields: PlanCheck,
    read: (form) =>
      textOf(form, "old")
        ? { kind: "check", command: String(form.get("old")).replaceAll("\r\n", "\n"), remove: true }
        : { kind: "check", command: textOf(form, "command") },
  },
};

export const GOAL_FORMS: Partial<Record<Kind, GoalForm>> = {
  reword: {
    Fields: Wording,
    read: (form, goal) => ({
      kind: "reword",
      goal,
      title: textOf(form, "title"),
      objective: textOf(form, "objective"),
      ...(form.has("unchanged") !== form.has("wasUnchanged") && { unchanged: form.has("unchanged") }),
    }),
  },
  criterion: {
    Fields: Criterion,
    read: (form, goal) => ({
      kind: "criterion",
      goal,
      id: textOf(form, "id") || undefined,
      ...(form.has("remove") ? { remove: true } : { text: textOf(form, "text"), check: textOf(form, "check") || null }),
    }),
  },
  split: {
    Fields: Parts,
    read: (form, goal) => ({
      kind: "split",
      goal,
      into: all(form, "part")
        .map((name) => readOutline(form, name))
        .filter(({ title }) => title),
    }),
  },
  reorder: {
    Fields: Order,
    read: (form, goal) => ({
      kind: "reorder",
      goals: [goal],
      after: form.has("first") ? undefined : all(form, "after"),
    }),
  },
  retry: { Fields: Fresh, read: (form, goal) => ({ kind: "retry", goal, fresh: !form.has("keep") }) },
  drop: { read: (_, goal) => ({ kind: "drop", goal }) },
  revise: { read: (_, goal) => ({ kind: "revise", goal }) },
};

function readOutline(form: FormData, name: string): Extract<Steer, { kind: "add" }>["goals"][number] {
  const checks = all(form, `${name}.check`);
  const criteria = all(form, `${name}.text`).map((text, at) => ({
    text: text || checks[at] || "",
    check: checks[at] || null,
  }));
  return {
    title: textOf(form, `${name}.title`),
    objective: textOf(form, `${name}.objective`),
    criteria: criteria.filter(({ text }) => text),
    after: null,
  };
}

interface RepeatProps extends Drafted {
  name: string;
  least: number;
  label: string;
  row(n: number): ReactNode;
}

function Repeat({ draft, name, least, label, row }: RepeatProps): ReactNode {
  const count = Number(draft.texts[name] ?? least);
  return (
    <>
      {Array.from({ length: count }, (_, index) => row(index + 1))}
      <button type="button" className="button plain" onClick={() => draft.set(name, String(count + 1))}>
        <Plus />
        {label}
      </button>
    </>
  );
}

function Outline({ draft, name, optional }: Drafted & { name: string; optional?: boolean }): ReactNode {
  const { steer } = useWords();
  return (
    <>
      <Field label={steer.goalTitle}>
        <input name={`${name}.title`} required={!optional} {...draft.bind(`${name}.title`)} />
      </Field>
      <Field label={steer.objective}>
        <textarea name={`${name}.objective`} rows={2} {...draft.bind(`${name}.objective`)} />
      </Field>
      <Repeat
        draft={draft}
        name={`${name}.criteria`}
        least={1}
        label={steer.addCriterion}
        row={(n) => (
          <div key={n} className="pair">
            <Field label={steer.criterion}>
              <input name={`${name}.text`} {...draft.bind(`${name}.text.${n}`)} />
            </Field>
            <Field label={steer.check}>
              <input
                name={`${name}.check`}
                className="mono"
                autoCapitalize="off"
                {...draft.bind(`${name}.check.${n}`)}
              />
            </Field>
          </div>
        )}
      />
    </>
  );
}

function Parts({ draft }: Drafted): ReactNode {
  const { steer } = useWords();
  return (
    <Repeat
      draft={draft}
      name="parts"
      least={2}
      label={steer.addPart}
      row={(n) => (
        <fieldset key={n} className="card stack tight">
          <legend>{steer.part(n)}</legend>
          <input type="hidden" name="part" value={n} />
          <Outline draft={draft} name={`${n}`} optional={n > 2} />
        </fieldset>
      )}
    />
  );
}

function PlanCheck({ plan, draft }: OfPlan): ReactNode {
  const { steer } = useWords();
  const [old, setOld] = useState("");
  return (
    <>
      <select name="old" aria-label={steer.kinds.check} value={old} onChange={({ target }) => setOld(target.value)}>
        <option value="">{steer.addCheck}</option>
        {plan.checks.map((check) => (
          <option key={check} value={check}>
            {steer.removeCheck(check)}
          </option>
        ))}
      </select>
      {!old && (
        <Field label={steer.command}>
          <input name="command" className="mono" autoCapitalize="off" required {...draft.bind("command")} />
        </Field>
      )}
    </>
  );
}

function Wording({ goal, draft }: OfGoal): ReactNode {
  const { steer, strength } = useWords();
  return (
    <>
      <Field label={steer.goalTitle}>
        <input name="title" {...draft.bind("title", goal.title)} required />
      </Field>
      <Field label={steer.objective}>
        <textarea name="objective" rows={5} {...draft.bind("objective", goal.objective)} />
      </Field>
      <Tick name="unchanged" label={strength.unchanged} defaultChecked={goal.unchanged} />
      {goal.unchanged && <input type="hidden" name="wasUnchanged" />}
    </>
  );
}

function Criterion({ goal, draft }: OfGoal): ReactNode {
  const { steer } = useWords();
  const old = goal.criteria.find((criterion) => criterion.id === draft.texts.id);
  const id = old?.id ?? "";
  return (
    <>
      <select
        name="id"
        aria-label={steer.kinds.criterion}
        value={id}
        onChange={({ target }) => draft.set("id", target.value)}
      >
        <option value="">{steer.addCriterion}</option>
        {goal.criteria.map((criterion) => (
          <option key={criterion.id} value={criterion.id}>
            {criterion.id} {criterion.text}
          </option>
        ))}
      </select>
      <div key={id} className="stack">
        <Field label={steer.criterion}>
          <textarea name="text" rows={2} {...draft.bind(`text.${id}`, old?.text)} required />
        </Field>
        <Field label={steer.check}>
          <textarea
            name="check"
            rows={1}
            className="mono"
            autoCapitalize="off"
            {...draft.bind(`check.${id}`, old?.check ?? "")}
          />
        </Field>
        {old && <Tick name="remove" label={steer.removeCriterion} />}
      </div>
    </>
  );
}

function Order({ plan, goal }: OfGoal): ReactNode {
  const { steer } = useWords();
  const [first, setFirst] = useState(false);
  const others = plan.goals.filter((other) => other.id !== goal.id && isLive(other));
  return (
    <>
      <Tick name="first" label={steer.first} checked={first} onChange={() => setFirst(!first)} />
      <fieldset className="card stack tight" disabled={first}>
        <legend>{steer.after}</legend>
        {others.map(({ id, title }) => (
          <Tick key={id} name="after" value={id} label={`${id} ${title}`} defaultChecked={goal.after.includes(id)} />
        ))}
      </fieldset>
    </>
  );
}

/** Only a goal that waits for the user can go on from where it is. */
function Fresh({ goal }: OfGoal): ReactNode {
  const { steer } = useWords();
  if (goal.status === "needs_you") return <Tick name="keep" label={steer.keep} defaultChecked />;
  return <p className="notice warn">{steer.fresh}</p>;
}
