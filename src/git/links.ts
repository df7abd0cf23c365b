// Reads the symbolic links of a commit.

import type { Git } from "./git.ts";
import { entriesOfMode, LINK_MODE } from "./listing.ts";
import { listTree } from "./trees.ts";

/** Each link's path, with its target as it is written. */
export async function readLinks(git: Git, commit: string): Promise<Map<string, string>> {
  const links = entriesOfMode(await listTree(git, commit), LINK_MODE);
  if (links.length === 0) return new Map();
  const input = links.map(([, { id }]) => `${id}\n`).join("");
  const { stdout } = await git(["cat-file", "--batch=%(objectsize)"], { input, encoding: "latin1" });
  let end = -1;
  return new Map(
    links.map(([path]) => {
      const start = stdout.indexOf("\n", end + 1) + 1;
      end = start + Number(stdout.slice(end + 1, start));
      return [path, Buffer.from(stdout.slice(start, end), "latin1").toString()];
    }),
  );
}
