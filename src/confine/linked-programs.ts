// Finds where the programs on a PATH lead, so that one which is a link into a temporary folder can still be run.

import { readdirSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { lstatOrNull } from "../system/files.ts";
import { realPath } from "../system/real-path.ts";

/** These hold thousands of programs, and none that leads there. */
const OF_THE_SYSTEM = /^(\/usr)?\/s?bin\/?$/;
const MOST_LINKS = 40;

/** Each path on the way from a link in one of the folders to its program. */
export function linkedPrograms(path = ""): string[] {
  const folders = new Set(path.split(":").filter((folder) => isAbsolute(folder) && !OF_THE_SYSTEM.test(folder)));
  return [...folders].flatMap((folder) => {
    try {
      const real = realPath(folder);
      const links = readdirSync(real, { withFileTypes: true }).filter((entry) => entry.isSymbolicLink());
      return links.flatMap(({ name }) => targetsOf(join(real, name), MOST_LINKS));
    } catch {
      return []; // missing, or not the user's to read
    }
  });
}

function targetsOf(link: string, most: number): string[] {
  const target = resolve(dirname(link), readlinkSync(link));
  return most > 1 && lstatOrNull(target)?.isSymbolicLink() ? [target, ...targetsOf(target, most - 1)] : [target];
}
