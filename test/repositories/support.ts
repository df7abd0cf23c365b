// What the tests of real repositories share.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { until } from "../support/world.ts";

export const ALONE = { reviewer: null };

export const briefFor = (check = "test -f hello.txt") => `# Work\n\n## Goal: Work\n\nCheck: \`${check}\`\n`;

/** For a goal whose work no check looks at. */
export const HOLDS = "Check: `true`\nBehaviour: unchanged\n";
export const ANY_WORK = `# Work\n\n## Goal: Work\n\n${HOLDS}`;

/** The paths that the plan's branch changes. */
export const landed = (w, { branch }) => w.git("diff", "--name-only", "main", branch).split("\n").filter(Boolean);

export const noticesOf = ({ notices }, kind = "left_out") => notices.filter((notice) => notice.kind === kind);

/** The copy of a file that a notice says is kept, or null. */
export function keptCopy({ text }, path) {
  const file = join(/kept in (\S+)$/.exec(text)?.[1] ?? "/nowhere", path);
  return existsSync(file) ? readFileSync(file, "utf8") : null;
}

/** Every object of a repository, whether or not a ref leads to it. */
export const allObjects = (w, path = w.repo) => w.git("-C", path, "cat-file", "--batch-all-objects", "--batch");

/** Runs two goals from one base, whose owners wait at gates named after them. G1 lands first. Gives the status. */
export async function runSideBySide(w) {
  const run = w.startRun(`## Goal: One\n\n${HOLDS}\n## Goal: Two\n\nAfter: none\n\n${HOLDS}`);
  await w.reached("G2");
  w.open("G1");
  await until(async () => (await w.kinds()).includes("goal.landed"));
  w.open("G2");
  return (await run.result).json;
}
