// The dialog that sets a plan's budget. For a draft it also starts the work, and at a budget pause it resumes it.

import { type ReactNode, useState } from "react";
import { ApiError } from "../api/http.ts";
import { command } from "../api/queries.ts";
import type { PlanView } from "../api/types.ts";
import { useDraftFields } from "../draft-fields.ts";
import { FormDialog } from "../ui/dialog.tsx";
import { Field, Tick } from "../ui/fields.tsx";
import { textOf } from "../ui/form.tsx";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";

/** The limits in a few words. Empty if there are none. */
export function useLimits({ tokens, cost, until }: PlanView["budget"]): string {
  const w = useWords();
  const f = useFormat();
  return [f.usage({ tokens, cost }), until && w.budget.till(f.moment(until))].filter(Boolean).join(" · ");
}

/** A limit that is used up is offered with as much again. */
function offered(limit: number | null, spent: number | null): string {
  if (limit === null) return "";
  return String(spent !== null && spent >= limit ? Math.ceil(spent + limit) : limit);
}

export function BudgetDialog({ plan: live, onClose }: { plan: PlanView; onClose(): void }): ReactNode {
  const w = useWords();
  const f = useFormat();
  // Fixed when it opens, so that its button does what it said.
  const [{ id, budget, spent, draftId, pausedFor }] = useState(live);
  const [isLate] = useState(budget.until !== null && Date.parse(budget.until) <= Date.now());
  const [timeless, setTimeless] = useState(false);
  const fields = useDraftFields(`budget.${id}`);
  const verb = draftId ? "accept" : pausedFor === "budget" ? "resume" : "budget";
  const act = async (form: FormData): Promise<void> => {
    const number = (name: string): number | null => (textOf(form, name) ? Number(textOf(form, name)) : null);
    const asked = {
      maxTokens: number("maxTokens"),
      maxCost: number("maxCost"),
      maxTime: timeless ? null : textOf(form, "maxTime") || undefined,
      until: textOf(form, "until") || undefined,
      reserve: number("reserve") ?? 0,
    };
    const after = await command(id, verb, { budget: asked, draftId });
    if (verb === "resume" && after.pausedFor === "budget") throw new ApiError("OVER_BUDGET", "", 409);
    fields.remove(fields.texts);
  };
  const used = f.usage(live.spent);
  return (
    <FormDialog title={w.budget.title} verb={w.budget.verbs[verb]} act={act} onClose={onClose}>
      <p className="muted">
        {w.budget.help} {used && w.budget.used(used)}
      </p>
      <div className="pair">
        <Field label={w.budget.tokens}>
          <input
            name="maxTokens"
            type="number"
            min={1}
            placeholder={w.budget.none}
            {...fields.bind("maxTokens", offered(budget.tokens, spent.tokens))}
          />
        </Field>
        <Field label={w.budget.cost}>
          <input
            name="maxCost"
            type="number"
            min={0}
            step="any"
            placeholder={w.budget.none}
            {...fields.bind("maxCost", offered(budget.cost, spent.cost))}
          />
        </Field>
        <Field label={w.budget.time}>
          <input
            name="maxTime"
            placeholder="1h30m"
            disabled={timeless}
            {...fields.bind("maxTime", isLate ? "1h" : "")}
          />
        </Field>
        <Field label={w.budget.until}>
          <input name="until" placeholder="07:30" disabled={timeless} {...fields.bind("until")} />
        </Field>
      </div>
      {budget.until && (
        <Tick
          label={w.budget.liftTime(f.moment(budget.until))}
          checked={timeless}
          onChange={() => setTimeless(!timeless)}
        />
      )}
      <Field label={w.budget.reserve}>
        <input
          name="reserve"
          type="number"
          min={0}
          max={99}
          step="any"
          {...fields.bind("reserve", String(budget.reserve))}
        />
      </Field>
    </FormDialog>
  );
}
