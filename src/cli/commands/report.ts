// report: the plan's proof as Markdown.

import { writeReport } from "../../app/views/report.ts";
import { viewPlan } from "../../core/views/status.ts";
import { stripControl } from "../../system/text.ts";
import { type Printing, print } from "../output.ts";
import { withPlan } from "../with-store.ts";

export function report(id: string | undefined, options: Printing): Promise<void> {
  return withPlan(id, async ({ context, store, plan, revision, driven }) => {
    const view = viewPlan({ plan, revision, driven });
    const markdown = stripControl(await writeReport({ ...context, store }, plan, view));
    print(options, { ...view, markdown }, () => markdown);
  });
}
