// plan: makes a draft, replaces a plan with one, or changes one. It starts no work on any goal.

import { existsSync } from "node:fs";
import { preparePlan, replacePlan, storePlan } from "../../app/plans/create-plan.ts";
import { askedBy, type Context, currentContext, findPlan } from "../../app/process/context.ts";
import { hostFor } from "../../app/process/host.ts";
import { Failure } from "../../core/errors.ts";
import { ADD_CHECKS } from "../../core/plan/add-checks.ts";
import { isPlanning } from "../../core/plan/find-goals.ts";
import { requireDraft } from "../../core/plan/planning.ts";
import { requireUser } from "../../core/plan/user-only.ts";
import { viewPlan } from "../../core/views/status.ts";
import type { StoredPlan } from "../../store/plan-rows.ts";
import type { Store } from "../../store/store.ts";
import { endStraysOfTheDead } from "../../worker/holder.ts";
import { announce } from "../announce.ts";
import { readBrief } from "../brief-input.ts";
import { describeDraft, editDraft } from "../draft.ts";
import { Foreground } from "../foreground.ts";
import { EXIT_INTERRUPTED, EXIT_STOPPED_SHORT } from "../interruptible.ts";
import { offerChecks } from "../offer-checks.ts";
import { type Printing, print, progressStream } from "../output.ts";
import { withStore } from "../with-store.ts";

interface PlanOptions extends Printing {
  message?: string;
  plan?: string;
  replace?: boolean;
  edit?: boolean;
  change?: string;
  addChecks?: boolean;
}

export async function plan(file: string | undefined, options: PlanOptions): Promise<void> {
  const context = currentContext();
  const changing =
    options.edit ||
    options.change !== undefined ||
    (options.addChecks && file === undefined && options.message === undefined && !options.replace);
  if (options.change !== undefined && file !== undefined)
    throw new Failure("BAD_USAGE", "--change takes no brief. Name the draft with --plan.");
  if (options.edit && file !== undefined && !existsSync(file))
    throw new Failure("BAD_USAGE", `There is no file ${file} to edit. To name the draft, use --plan.`);
  if (options.plan !== undefined && !changing && !options.replace) {
    throw new Failure("BAD_USAGE", "--plan goes with --replace, --edit, --change or --add-checks.");
  }
  const read = changing ? null : await preparePlan(context, await readBrief(file, options.message));
  const prepared =
    read && (await offerChecks(read, progressStream(options), { ...options, interactive: false }))?.prepared;
  const foreground = new Foreground(options, { asksQuestions: false });

  const make = async (store: Store): Promise<StoredPlan> => {
    if (prepared && !options.replace) return { plan: await storePlan(context, store, prepared, true), revision: 1 };
    const { plan: old } = await findPlan(context, store, options.plan);
    if (!prepared) return change(context, store, old.id, options, file);
    const replaced = await replacePlan(context, store, old, prepared);
    await endStraysOfTheDead(store);
    return replaced;
  };
  await withStore(
    context,
    { create: !changing && !options.replace, keepWaiting: foreground.keepWaiting },
    async (store) => {
      const made = await make(store);
      announce(options, made.plan, hostFor(context, store), { dirty: prepared?.dirty });
      const { id } = made.plan;
      const now = isPlanning(made.plan)
        ? await foreground.drive(context, store, id, made.revision)
        : { ...made, driven: false };
      const view = viewPlan(now);
      if (view.status !== "draft") process.exitCode = foreground.interrupted ? EXIT_INTERRUPTED : EXIT_STOPPED_SHORT;
      print(options, view, describeDraft);
    },
  );
}

async function change(
  context: Context,
  store: Store,
  id: string,
  options: PlanOptions,
  file?: string,
): Promise<StoredPlan> {
  const { change: text } = options;
  if (text?.trim() === "") throw new Failure("BAD_USAGE", "--change is empty. Say what should change.");
  const by = askedBy(context, id);
  if (text !== undefined) return store.plans.commit(id, { type: "replan", text, by });
  if (options.addChecks) return store.plans.commit(id, { type: "replan", text: ADD_CHECKS, checksOnly: true, by });
  requireUser({ type: "redraft", by });
  const { plan: draft } = await store.plans.read(id);
  requireDraft(draft);
  await editDraft(context, store, draft, progressStream(options), file);
  return store.plans.read(id);
}
