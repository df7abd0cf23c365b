// A diff for `git apply`: with binary files, and with text in whatever encoding it has.

import type { Git } from "./git.ts";

export async function patchBetween(git: Git, from: string, to: string): Promise<Buffer> {
  const args = ["diff-tree", "-r", "--find-renames", "--binary", from, to, "--"];
  return Buffer.from((await git(args, { encoding: "latin1" })).stdout, "latin1");
}
