// Runs setup on files that no agent has touched, and works out the record of what it made.
//
// A setup such as `npm ci && npm run build` is run in two steps, so that a later commit with the same dependencies
// keeps the packages and only builds again.

import { folderOf } from "../system/files.ts";
import { CompactInventory } from "./compact-inventory.ts";
import { type Installed, isPackagesFolder, reuseOf, reuseWithin, type Sources, whatWasMade } from "./installed.ts";
import { type Inventory, takeInventory } from "./inventory.ts";
import { onlyInstallsPackages, stepsOf } from "./setup-conditions.ts";

export interface CleanSetup<R> {
  root: string;
  sources: Sources;
  command: string;
  /** The folder as it is now. */
  before: Inventory;
  /** The packages that are there already, from the first step of this same command. */
  partial: Installed | null;
  run(command: string): Promise<R>;
}

export interface SetupRun<R> {
  result: R;
  after: Inventory;
  record: Pick<Installed, "created" | "replaced" | "reuse" | "packages">;
}

export async function runCleanSetup<R extends { ok: boolean }>(setup: CleanSetup<R>): Promise<SetupRun<R>> {
  const { root, sources, command, before, partial, run } = setup;
  const steps = stepsOf(command);
  if (!steps) return recorded(setup, await run(command));
  if (partial) return recorded(setup, await run(steps.rest), partial.packages);

  const installing = await run(steps.install);
  if (!installing.ok) return recorded(setup, installing);
  const made = whatWasMade(before, await takeInventory(root), sources);
  const reuse = await reuseOf(root, steps.install, made, sources);
  // Packages outside the checkout cannot be vouched for: another checkout's `pip install -e .` may have replaced them.
  const lasts = reuse.scope === "dependencies" && made.created.some(([path]) => isPackagesFolder(path));
  const packages = lasts ? { command: steps.install, reuse, created: CompactInventory.of(made.created) } : undefined;
  return recorded(setup, await run(steps.rest), packages);
}

/** `packages` are what the first step installed, if that can serve other commits. */
async function recorded<R>(
  { root, sources, command, before }: CleanSetup<R>,
  result: R,
  packages?: Installed["packages"],
): Promise<SetupRun<R>> {
  const after = await takeInventory(root);
  const installed = new Map(packages?.created);
  const unprepared = new Map([...before].filter(([path]) => !installed.has(path)));
  const made = whatWasMade(unprepared, after, sources);
  const added = made.created.filter(([path]) => !installed.has(path));
  const areIntact = [...installed].every(([path, stamp]) => after.get(path) === stamp);
  // What a build writes among the packages looks like an install, but is made from the source.
  const wroteAmongPackages = !areIntact || added.some(([path]) => installed.has(folderOf(path)));
  const reuse =
    wroteAmongPackages && !onlyInstallsPackages(stepsOf(command)?.rest ?? null)
      ? reuseWithin("tree", command, sources)
      : await reuseOf(root, command, made, sources);
  const record = { created: CompactInventory.of(made.created), replaced: made.replaced, reuse };
  return { result, after, record: areIntact ? { ...record, packages } : record };
}
