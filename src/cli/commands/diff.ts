// diff: what a plan, or one of its goals, has changed.

import { rangeOf } from "../../app/views/details.ts";
import { mirrorWith } from "../../checkouts/local-clone.ts";
import { patchBetween } from "../../git/patch.ts";
import { stripControl, toJson } from "../../system/text.ts";
import { type Colors, colorsFor, type Printing, writeLong } from "../output.ts";
import { withPlan } from "../with-store.ts";

interface DiffOptions extends Printing {
  goal?: string;
  stat?: boolean;
}

export function diff(id: string | undefined, options: DiffOptions): Promise<void> {
  return withPlan(id, async ({ context, plan }) => {
    const range = rangeOf(plan, options.goal);
    const { from, to } = range;
    const mirror = await mirrorWith(context.home, plan.repo, [from, to]);
    if (!options.json && !options.stat && !process.stdout.isTTY) {
      process.stdout.write(await patchBetween(mirror.git, from, to));
      return;
    }
    const text = await mirror.diff(from, to, { stat: options.stat });
    if (options.json) await writeLong(`${toJson({ ...range, diff: text }, 2)}\n`);
    else await writeLong(process.stdout.isTTY ? paint(stripControl(text), colorsFor(process.stdout)) : text);
  });
}

function paint(text: string, colors: Colors): string {
  const colorOf = { "+": colors.green, "-": colors.red, "@": colors.cyan, d: colors.bold };
  return text.replace(/^[-+@d].*/gm, (line) => colorOf[line[0] as keyof typeof colorOf](line));
}
