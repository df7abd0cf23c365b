// What the user can do to a plan as a whole. Only the actions that its status lists are shown.

import { Gauge, GitMerge, Pause, Play, RefreshCw, SlidersHorizontal, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { command, useAction, usePlanHere } from "../api/queries.ts";
import type { PlanView } from "../api/types.ts";
import { Dialog, FormDialog } from "../ui/dialog.tsx";
import { Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { BudgetDialog } from "./budget.tsx";
import { MergeDialog } from "./merge.tsx";
import { mergeState } from "./status-meaning.ts";
import { SteerDialog } from "./steer.tsx";
import { SyncDialog } from "./sync.tsx";

type Shown = "steer" | "cancel" | "merge" | "budget" | { syncWith: string } | null;

export function Controls({ plan }: { plan: PlanView }): ReactNode {
  const w = useWords();
  const [shown, setShown] = useState<Shown>(null);
  const close = (): void => setShown(null);
  const action = useAction((verb: "accept" | "pause" | "resume") => command(plan.id, verb, { draftId: plan.draftId }));
  const here = usePlanHere(plan.id).data;
  const { status, actions } = plan;
  const isMerged = mergeState({ ...plan, ...here }) === "merged";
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
        <button type="button" className="button" onClick={() => setShown("budget")}>
          <Gauge />
          {w.budget.title}
        </button>
      )}
      {here && plan.notices.some(({ kind }) => kind === "moved") && (
        <button type="button" className="button" onClick={() => setShown({ syncWith: here.follows ?? "" })}>
          <RefreshCw />
          {w.sync.title}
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
          // Only a new budget sets a plan going that has used up its own.
          onClick={() => (plan.pausedFor === "budget" ? setShown("budget") : action.mutate(verb))}
        >
          {verb === "pause" ? <Pause /> : <Play />}
          {w.plan[verb]}
        </button>
      ))}
      {actions.includes("merge") && (
        <button
          type="button"
          className={status === "done" && !isMerged ? "button primary" : "button"}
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
      {shown === "budget" && <BudgetDialog plan={plan} onClose={close} />}
      {shown === "merge" && <MergeDialog plan={plan} onSync={(syncWith) => setShown({ syncWith })} onClose={close} />}
      {shown && typeof shown === "object" && <SyncDialog plan={plan} from={shown.syncWith} onClose={close} />}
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
