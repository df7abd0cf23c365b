// Finds a command that reaches, by a full path, into a checkout other than the one that it will run in.

import { existsSync } from "node:fs";
import { homedir, userInfo } from "node:os";
import { dirname, join, relative } from "node:path";
import { Failure } from "../core/errors.ts";
import type { Call } from "../core/goal/tool-schemas.ts";
import type { Repository } from "../core/plan/state.ts";
import { checksInCall, describeWrongTree, fullPathsIn } from "../core/proof/full-paths.ts";
import { fields } from "../git/git.ts";
import { userGit } from "../git/repository/read.ts";
import { isWithin } from "../system/files.ts";
import { realPath } from "../system/real-path.ts";
import { repositoryHere } from "./local-clone.ts";

/** Where commands are to run. */
export interface Scope {
  repo: Repository;
  settings: { folder?: string };
}

/** Why the first such command is refused, with the fix. Null if there is none. */
export async function findWrongTree(
  home: string,
  { repo, settings: { folder } }: Scope,
  commands: readonly string[],
): Promise<string | null> {
  const shell = { home: homedir(), user: userName(), exists: existsSync };
  const named = [...new Set(commands)].flatMap((command) =>
    fullPathsIn(command, shell).map(({ written, path }) => ({ command, written, path: realPath(path) })),
  );
  if (named.length === 0) return null;
  const roots = await workTreesOf((await repositoryHere(home, repo)).path);
  for (const { command, written, path } of named) {
    const inside = inOurCheckout(realPath(home), path) ?? (await inUsersCheckout(roots, path));
    if (inside === null) continue;
    const fromFolder = relative(join("/", folder ?? ""), join("/", inside));
    return describeWrongTree({ command, written, relative: fromFolder }, folder);
  }
  return null;
}

/** Throws BAD_CALL. */
export async function requireRightTreeInCall(home: string, scope: Scope, call: Call): Promise<void> {
  const why = await findWrongTree(home, scope, checksInCall(call));
  if (why) throw new Failure("BAD_CALL", `Nothing was recorded. Mend this and call again: ${why}`);
}

function userName(): string {
  try {
    return userInfo().username;
  } catch {
    return process.env.USER ?? ""; // a container's user may have no entry
  }
}

/** Innermost first, since one may lie in another. */
async function workTreesOf(root: string): Promise<string[]> {
  const rows = fields(await userGit(root)(["worktree", "list", "--porcelain", "-z"], { allow: [128] }));
  const listed = rows.flatMap((row) => /^worktree (.*)/s.exec(row)?.[1] ?? []);
  return [root, ...listed].map(realPath).sort((a, b) => b.length - a.length);
}

/** The path from the root of a checkout in steadyhand's home, such as the planner's. No file there is of use to a check. */
function inOurCheckout(home: string, path: string): string | null {
  const [area = "", _plan, name, ...rest] = relative(home, path).split("/");
  return ["checkouts", "opened"].includes(area) && name ? rest.join("/") : null;
}

/** The path from the work tree's root, unless it names what no commit has, such as a data set or a virtual environment. */
async function inUsersCheckout(roots: string[], path: string): Promise<string | null> {
  const root = roots.find((each) => isWithin(path, each));
  if (root === undefined) return null;
  const inside = relative(root, path);
  const git = userGit(root);
  const isTracked = async (name: string): Promise<boolean> => {
    if (name === "" || name === ".") return true;
    const args = ["ls-files", "--recurse-submodules", "--", `./${name}`];
    return (await git(args, { allow: [128], maxBytes: 4096 })).stdout !== "";
  };
  if (await isTracked(inside)) return inside;

  // A file that a goal is yet to write, in a tracked folder. In a repository that holds the home folder it can be anything.
  if (existsSync(path) || /[*?[\s]/.test(inside) || isWithin(realPath(homedir()), root)) return null;
  // With a slash too, since a rule for folders matches no path that is missing.
  const ignored = await git(["check-ignore", "--", `./${inside}`, `./${inside}/`], { allow: [1, 128] });
  let folder = dirname(inside);
  while (folder !== "." && !existsSync(join(root, folder))) folder = dirname(folder);
  return ignored.code === 1 && (await isTracked(folder)) ? inside : null;
}
