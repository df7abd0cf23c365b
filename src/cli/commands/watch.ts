// status --watch: the plan's status, again each time that it changes.

import { createLogUpdate } from "log-update";
import { viewPlan } from "../../core/status.ts";
import { describePlan } from "../describe.ts";
import { interruptible } from "../interruptible.ts";
import { LivePanel } from "../live-panel.ts";
import { lookIn } from "../look-in.ts";
import { colorsFor, isTerminal, type Printing, pour, toJson } from "../output.ts";
import { withPlan } from "../with-store.ts";

/** Under --json, one line for each change. */
export function watchStatus(id: string | undefined, { json }: Printing): Promise<void> {
  const { stdout } = process;
  const screen = !json && isTerminal(stdout) ? createLogUpdate(stdout, { showCursor: true }) : null;
  let last = "";
  return withPlan(id, ({ store, plan: first }) =>
    interruptible((signal) =>
      lookIn(store, first.id, signal, async ({ plan, revision, driven }) => {
        const view = viewPlan(plan, revision, driven);
        const text = json ? `${toJson(view)}\n` : `${describePlan(view, colorsFor(stdout))}\n\n`;
        if (screen)
          screen(view.status === "running" ? await new LivePanel(store, stdout).describe(plan) : text.trimEnd());
        if (screen || text === last) return true;
        last = text;
        return pour(text);
      }),
    ),
  );
}
