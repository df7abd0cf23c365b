// Policies and folders that are written out in a test. Nothing here is run confined.

import { lstatSync, mkdirSync, readdirSync, readlinkSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Access, outermostFirst, type Policy } from "../../../src/confine/policy.ts";
import { scratchFolder } from "../../system/support.ts";

/** An entry is a file, a folder if it ends in "/", or "link -> target". */
export function make(root: string, ...entries: string[]): string {
  for (const entry of entries) {
    const [name, target] = entry.split(" -> ");
    const path = join(root, name);
    mkdirSync(name.endsWith("/") ? path : dirname(path), { recursive: true });
    if (target) symlinkSync(target, path);
    else if (!name.endsWith("/")) writeFileSync(path, "");
  }
  return root;
}

export const folderWith = (...entries: string[]): string => make(realpathSync(scratchFolder()), ...entries);

/** In the form that `make` takes, with `root` left out of targets. */
export function entriesIn(folder: string, root = folder): string[] {
  return readdirSync(folder)
    .sort()
    .flatMap((name) => {
      const [path, stats] = [join(folder, name), lstatSync(join(folder, name))];
      if (stats.isSymbolicLink()) return `${name} -> ${readlinkSync(path).replace(`${root}/`, "")}`;
      return stats.isDirectory() ? [`${name}/`, ...entriesIn(path, root).map((one) => `${name}/${one}`)] : name;
    });
}

/** A path that is not full is from `root`. */
export function policyIn(root: string, rules: Record<string, Access>, more: Partial<Policy> = {}): Policy {
  const full = (path: string): string => (path.startsWith("/") ? path : join(root, path));
  const { extendable = [], toMake = [], needed = [], withheld = [] } = more;
  return {
    rules: outermostFirst(Object.entries(rules).map(([path, access]) => [full(path), access])),
    extendable: extendable.map(full),
    toMake: toMake.map(full),
    needed: needed.map(full),
    withheld,
    privateFolder: join(root, "private"),
  };
}
