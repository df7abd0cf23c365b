// export: a plan as files.

import { resolve } from "node:path";
import { Failure } from "../../core/errors.ts";
import { exportPlan } from "../../transfer/export.ts";
import { type Printing, print } from "../output.ts";
import { namedOnce } from "../program/named-once.ts";
import { withPlan } from "../with-store.ts";

interface ExportOptions extends Printing {
  plan?: string;
  force?: boolean;
}

/** Of one argument, that is the folder. */
export function exportTo(first: string | undefined, second: string | undefined, options: ExportOptions): Promise<void> {
  const [id, folder] = second === undefined ? [undefined, first] : [first, second];
  if (!folder) throw new Failure("BAD_USAGE", "Name the folder to write, as in `steadyhand export ../saved`.");
  return withPlan(namedOnce("plan", id, options.plan), async ({ context: { home, cwd }, store, plan }) => {
    const request = { home, plan: plan.id, folder: resolve(cwd, folder), force: options.force === true };
    print(
      options,
      await exportPlan(store, request),
      ({ revision, path, files }) => `Exported revision ${revision} of ${plan.id} to ${path}: ${files.join(", ")}.`,
    );
  });
}
