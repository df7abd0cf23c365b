// How much a plan has changed, without what it has brought in from the user's branch.

import { mirrorWith } from "../../checkouts/local-clone.ts";
import { Failure } from "../../core/errors.ts";
import { lastLandedSync, syncedBase } from "../../core/goal/sync-state.ts";
import type { Plan } from "../../core/plan/state.ts";
import { code, count, shortCommit, thousands } from "../../core/words.ts";

/** Empty if the plan adds no commit. The report is still of use where the commits cannot be had, so that is only said. */
export async function describeChangeSize(home: string, plan: Plan): Promise<string> {
  const [base, { repo, tip }] = [syncedBase(plan), plan];
  if (tip === base) return "";
  try {
    const { git } = await mirrorWith(home, repo, [base, tip]);
    const { stdout } = await git(["diff-tree", "-r", "--find-renames", "--numstat", base, tip]);
    const files = stdout.split("\n").flatMap((line) => (line ? [line.split("\t")] : []));
    // A binary file has a dash for each figure.
    const sum = (column: number): string =>
      thousands(files.reduce((all, file) => all + (Number(file[column]) || 0), 0));
    const sync = lastLandedSync(plan);
    const subject = sync ? `Compared with ${code(sync.branch)} at ${code(shortCommit(base))}, it` : "It";
    return `${subject} changes ${count(files.length, "file")}: +${sum(0)} −${sum(1)} lines.`;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return "The size of its change is unknown, since its commits cannot be read on this machine.";
  }
}
