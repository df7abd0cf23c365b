// report: the plan's proof as Markdown.

import { linksToCopies } from "../../app/views/artifacts.ts";
import { withItem } from "../../app/views/items.ts";
import { writeReport } from "../../app/views/report.ts";
import { viewPlan } from "../../core/views/status.ts";
import { withMovedBranches } from "../../delivery/moved-branches.ts";
import { stripControl } from "../../system/text.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export function report(id: string | undefined, options: Printing): Promise<void> {
  return withPlan(id, async ({ context, store, plan, revision, driven }) => {
    const view = await withMovedBranches(await withItem(store, viewPlan({ plan, revision, driven })), plan);
    const links = await linksToCopies(store, context.home, plan);
    const markdown = stripControl(await writeReport({ ...context, store }, plan, view, links));
    print(options, { ...view, markdown }, () => markdown);
  });
}
