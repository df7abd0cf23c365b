// status --watch: the plan's status, again each time that it changes.

import { storedStatus } from "../../app/views/stored-status.ts";
import type { Plan } from "../../core/plan/state.ts";
import type { PlanView } from "../../core/views/status.ts";
import { currentBranchIfMerged } from "../../delivery/merged-into.ts";
import { withMovedBranches } from "../../delivery/moved-branches.ts";
import type { Store } from "../../store/store.ts";
import { observePlan } from "../../store/watch.ts";
import { toJson } from "../../system/text.ts";
import { describePlan, describeUndeliveredLines, oneLine, paintStatus } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { describePanel } from "../live-panel.ts";
import { colorsFor, fitTo, isTerminal, type Printing, writeLong } from "../output.ts";
import { createPanel } from "../panel.ts";
import { withPlan } from "../with-store.ts";

/** Under --json, one line for each change. */
export function watchStatus(id: string | undefined, { json }: Printing): Promise<void> {
  const { stdout } = process;
  const screen = !json && isTerminal(stdout) ? createPanel(stdout) : null;
  let last = "";
  return withPlan(id, ({ store, plan: first }) =>
    interruptible((signal) =>
      observePlan(store.plans, first.id, signal, async (reading) => {
        const { plan } = reading;
        // Elsewhere the status is printed at each change, which a command's time and output would flood.
        const stored = await storedStatus(store, reading, { running: screen !== null });
        // The panel of a running plan has no notices, and is drawn too often to ask git each time.
        const view = screen && stored.status === "running" ? stored : await withMovedBranches(stored, plan);
        const text = json
          ? `${toJson(view)}\n`
          : `${describePlan(view, colorsFor(stdout), await currentBranchIfMerged(plan))}\n\n`;
        if (screen)
          screen.draw(
            fitTo(stdout, view.status === "running" ? await describeAtWork(store, plan, view) : text.trimEnd()),
          );
        if (screen || text === last) return true;
        last = text;
        return writeLong(text);
      }),
    ),
  );
}

/** Short enough for one screen, with whatever waits for the user while the other goals go on. */
async function describeAtWork(store: Store, plan: Plan, view: PlanView): Promise<string> {
  const colors = colorsFor(process.stdout);
  return [
    `${colors.bold(oneLine(view.title))} (${view.id}): ${paintStatus(colors, view.status)}`,
    await describePanel(store, process.stdout, plan, view.running ?? []),
    ...view.questions.map(({ text }) => colors.yellow(oneLine(text.split("\n")[0] ?? ""))),
    ...(view.questions.length > 0 ? [`\`steadyhand status ${view.id}\` says how to answer.`] : []),
    ...describeUndeliveredLines(view, colors),
  ].join("\n");
}
