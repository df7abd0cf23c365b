// Writes a plan's commits as a git bundle: all that lies between its base and its tip or a goal's snapshot.

import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { outsideCommitsOf } from "../core/goal/commits.ts";
import type { Plan } from "../core/plan/state.ts";
import { git } from "../git/git.ts";
import { writeGitDir, writeRef } from "../git/git-dir.ts";
import type { Mirror } from "../git/mirror.ts";
import { readIfThere } from "../system/files.ts";
import { withScratchFolder } from "../system/scratch-folder.ts";

/** Each ref of the bundle, with its commit. Empty while there is no work. */
export function bundledRefs({ base, tip, goals }: Plan): [string, string][] {
  const snapshots = goals.flatMap(({ id, snapshot }): [string, string][] =>
    snapshot && snapshot.commit !== base ? [[`refs/goals/${id}`, snapshot.commit]] : [],
  );
  const outside = goals.flatMap(outsideCommitsOf).map((commit): [string, string] => [`refs/outside/${commit}`, commit]);
  const work = [...snapshots, ...outside.filter(([, commit]) => commit !== base)];
  return tip === base ? work : [["refs/heads/plan", tip], ...work];
}

export function writeBundle(mirror: Mirror, plan: Plan, path: string): Promise<void> {
  // A bundle is made from refs. These must name one revision while the plan moves on, so they get a repository apart.
  return withScratchFolder(async (scratch) => {
    await writeGitDir(scratch, plan.base, "plan", { core: { bare: "true" } });
    await writeFile(join(scratch, "objects/info/alternates"), `${join(mirror.path, "objects")}\n`);
    const shallow = await readIfThere(join(mirror.path, "shallow"));
    if (shallow) await writeFile(join(scratch, "shallow"), shallow);
    for (const [ref, commit] of bundledRefs(plan)) await writeRef(scratch, ref, commit);
    const args = ["bundle", "create", "--quiet", path, "--glob=refs/*", `^${plan.base}`];
    await git(args, { cwd: scratch, env: { GIT_DIR: scratch } });
  });
}
