// clean: frees the disk that finished plans' checkouts take.

import { currentContext, readNamedPlan } from "../../app/process/context.ts";
import { count } from "../../core/words.ts";
import { type Cleaning, cleanCheckouts, type KeptBecause } from "../../transfer/clean.ts";
import { oneLine } from "../describe.ts";
import { columns, type Printing, print } from "../output.ts";
import { withStore } from "../with-store.ts";

const REASONS: Record<KeptBecause, string> = {
  unfinished: "kept: its plan is not finished",
  in_use: "kept: in use",
  only_copy: "kept: it has work that is saved nowhere else",
  unknown_plan: "kept: it is a chat's, or its plan is not in the store",
};

export async function clean(id: string | undefined, options: Printing & { dryRun?: boolean }): Promise<void> {
  const context = currentContext();
  const cleaning = await withStore(context, { create: false }, async (store) => {
    const plan = id === undefined ? undefined : (await readNamedPlan(context, store, id)).plan.id;
    return cleanCheckouts(store, context.home, { plan, dryRun: options.dryRun === true });
  });
  print(options, cleaning, () =>
    [describeCleaning(cleaning), ...describeRefs(cleaning), ...describeArtifacts(cleaning)].join("\n"),
  );
}

function describeCleaning({ dryRun, checkouts, freedBytes, keptBytes }: Cleaning): string {
  if (checkouts.length === 0) return "There are no checkouts.";
  const gone = dryRun ? "would be removed" : "removed";
  const rows = checkouts.map(({ path, bytes, kept }) => [
    size(bytes).padStart(8),
    oneLine(path),
    kept ? REASONS[kept] : gone,
  ]);
  const stay = checkouts.filter(({ kept }) => kept).length;
  const freed = `${count(checkouts.length - stay, "checkout")} ${gone} (${size(freedBytes)})`;
  return `${columns(rows)}\n\n${freed}, ${stay} kept (${size(keptBytes)}).`;
}

function describeRefs({ dryRun, refs }: Cleaning): string[] {
  return refs.map(({ plan, origin, count: amount, kept }) =>
    oneLine(
      kept
        ? `The refs of ${plan} stay. ${kept}`
        : `${count(amount, "ref")} of ${plan} ${dryRun ? "would be removed" : "removed"} from ${origin}.`,
    ),
  );
}

function describeArtifacts({ dryRun, artifacts }: Cleaning): string[] {
  return artifacts.map(
    ({ plan, count: amount, bytes }) =>
      `${count(amount, "spare artifact")} of ${plan} ${dryRun ? "would be removed" : "removed"} (${size(bytes)}).`,
  );
}

function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 3);
  return `${(bytes / 1000 ** power).toFixed(power === 0 ? 0 : 1)} ${["B", "kB", "MB", "GB"][power]}`;
}
