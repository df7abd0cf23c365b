// Lists the files of a folder that differ from a commit, and writes nothing to the folder or to the mirror.

import { cp } from "node:fs/promises";
import { join } from "node:path";
import type { Filters } from "../../git/filters/filters.ts";
import { AS_BYTES, bindGit, fields, line } from "../../git/git.ts";
import type { Mirror } from "../../git/mirror.ts";
import { lstatOrNull } from "../../system/files.ts";
import { withScratchFolder } from "../../system/scratch-folder.ts";
import { listUntracked } from "./new-files.ts";
import { packageFolderByName } from "./packages.ts";

export interface Comparison {
  root: string;
  /** Null stands for one with no files. */
  commit: string | null;
  filters: Filters;
  /** An index that knows many of the files to be unchanged, which spares reading them. */
  index?: string;
}

/**
 * Changed, deleted and new paths, as bytes. Ignored files and installed packages do not count. A worktree, and a folder
 * that cannot be read, is named without its files.
 */
export function differingFiles(mirror: Mirror, { root, commit, filters, index }: Comparison): Promise<string[]> {
  return withScratchFolder(async (folder) => {
    const env = { GIT_DIR: mirror.path, GIT_WORK_TREE: root, GIT_INDEX_FILE: join(folder, "index") };
    const git = bindGit({ cwd: root, holder: mirror.holder, env });
    if (index && lstatOrNull(index)) await cp(index, env.GIT_INDEX_FILE, { preserveTimestamps: true });
    await git(commit ? ["read-tree", "--reset", commit] : ["read-tree", "--empty"]);
    // A filter that fails stops the refresh, and each file then counts as changed whose times are not the index's.
    await git(["update-index", "-q", "--refresh"], { ...filters.converting, allow: [1, 128] });
    const changed = fields(
      await git(["diff-files", "-z", "--name-only", "--ignore-submodules=all"], { ...filters.converting, ...AS_BYTES }),
    );
    const anyId = commit ?? line(await git(["write-tree"]));
    const { files, worktrees, unreadable } = await listUntracked({ git, root, base: anyId });
    return [...changed, ...[...files, ...worktrees, ...unreadable].filter((path) => !packageFolderByName(path))];
  });
}
