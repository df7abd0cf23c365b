// What is mutated, and which tests are to notice. Only tests that run in their own process can see a mutant.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";

/** A file belongs to the first part that names it, and only that part's tests can kill its mutants. */
export const PARTS = [
  {
    name: "persona",
    sources: ["src/{persona,service}/rules/*.ts"],
    tests: ["test/persona/rules*.test.ts"],
  },
  // Its property takes seconds, which the rest of the core is spared.
  {
    name: "core",
    sources: ["src/discord/rules/split.ts"],
    tests: ["test/discord/split.test.ts", "test/discord/rules/*.test.ts"],
  },
  {
    name: "core",
    sources: ["src/core/**/*.ts", "src/{discord,notify}/rules/*.ts"],
    tests: [
      // Not the two long random walks at the top of test/core, which would cost each survivor several seconds.
      "test/core/*/*.test.ts",
      "test/{discord,notify}/rules/*.test.ts",
      "test/limits/capacity.test.ts",
      "test/notify/times.test.ts",
      "test/steering/rules.test.ts",
    ],
  },
  {
    name: "store",
    sources: ["src/store/*.ts"],
    tests: ["test/store/suite/*.test.ts", "test/store/file/*.test.ts"],
  },
  {
    name: "pruning",
    sources: ["src/harness/{reconcile,entries,allowed-paths,manifest,transaction,disk}.ts"],
    tests: ["test/harness/pruning*.test.ts"],
  },
];

export const partOf = (source) => PARTS.find(({ sources }) => picomatch.isMatch(source, sources));

/** The files that match, from the current folder. */
export function matching(patterns) {
  const below = (folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => name !== "node_modules")
      .flatMap((entry) => (entry.isDirectory() ? below(join(folder, entry.name)) : [join(folder, entry.name)]));
  const matches = picomatch(patterns);
  return ["src", "test"].flatMap(below).filter((path) => matches(path));
}
