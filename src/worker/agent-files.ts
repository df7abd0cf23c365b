// Finds the user's own instructions and settings for agents in a project: those that no commit brings into a checkout.

import { join, posix } from "node:path";
import { PRESETS } from "../agents/presets/index.ts";
import { userGit } from "../git/repository/read.ts";
import { lstatOrNull, parentsOf } from "../system/files.ts";

/** From the repository's root. They are looked for there, and in each folder on the way to `folder`. */
export async function findAgentFiles(root: string, folder: string = ""): Promise<string[]> {
  const folders = ["", ...parentsOf(folder), folder];
  const present = (kind: "local" | "shared"): string[] => {
    const names = Object.values(PRESETS).flatMap(({ projectFiles }) => projectFiles[kind]);
    const paths = folders.flatMap((one) => names.map((name) => posix.join(one, name)));
    return [...new Set(paths)].filter((path) => lstatOrNull(join(root, path)));
  };
  const untracked = async (paths: string[], ...flags: string[]): Promise<string[]> => {
    if (paths.length === 0) return [];
    const literal = paths.map((path) => `:(literal)${path}`);
    const { stdout } = await userGit(root)(["ls-files", "-z", "--others", ...flags, "--", ...literal]);
    return stdout.split("\0").filter((path) => paths.includes(path));
  };
  // A shared file that is not ignored is only yet to be committed, and is as much left behind as any other change.
  return (
    await Promise.all([untracked(present("local")), untracked(present("shared"), "--ignored", "--exclude-standard")])
  ).flat();
}
