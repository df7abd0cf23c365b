// What is mutated, and which tests are to notice. Only tests that run in their own process can see a mutant.

import { readdirSync } from "node:fs";
import { join } from "node:path";
import picomatch from "picomatch";

/** Not the two long random walks at the top of test/core, which would cost each survivor several seconds. */
const CORE_TESTS = [
  "test/core/*/*.test.ts",
  "test/core/!(attached-property|turn-bound).test.ts",
  "test/{discord,notify}/rules/*.test.ts",
  "test/app/rules.test.ts",
  "test/delivery/{forge-text,item-rules}.test.ts",
  "test/limits/capacity.test.ts",
  "test/notify/times.test.ts",
  "test/steering/rules.test.ts",
];

/** Tests that judge no mutant, by their first words. */
export const LEFT_OUT = [
  // It replaces a module's export, which a bundle does not allow.
  "a change that logs nothing is stored",
  // These take from half a second to several, and nearly every survivor would have to wait for them.
  "each listed action is accepted",
  "the steers, messages and merges that are offered",
  "a plan that %s offers no steer",
  "no check, however malformed, makes the guard fail",
  "a script is followed before and after",
  "settings that take too long to parse",
  "a lost test is found in a",
  "a huge change gives a bounded list",
  "in a large repository, few files are read",
];

/**
 * Each group is one run of Stryker, and a part's score is that of its groups together. A file belongs to the first
 * group that names it, and only that group's tests can kill its mutants.
 */
export const GROUPS = [
  {
    name: "proof/rules",
    sources: ["src/core/proof/*.ts", "src/worker/checks/{perform-runs,prove-goal}.ts"],
    tests: CORE_TESTS,
  },
  {
    name: "proof/guard",
    sources: ["src/proof/guard/**/*.ts"],
    tests: ["test/proof/{guard,without-change}/*.test.ts"],
  },
  {
    name: "proof/without-change",
    sources: ["src/proof/without-change/*.ts"],
    tests: ["test/proof/without-change/*.test.ts"],
  },
  { name: "proof/probes", sources: ["src/proof/probes/*.ts"], tests: ["test/proof/probes/*.test.ts"] },
  {
    name: "proof/output",
    sources: ["src/proof/{cut-short,no-tests,output,secret-patterns}.ts"],
    tests: ["test/proof/!(run*).test.ts"],
  },
  { name: "proof/artifacts", sources: ["src/proof/artifacts/*.ts"], tests: ["test/proof/artifacts/*.test.ts"] },
  // Not collect.test.ts, which starts real test runners.
  { name: "proof/results", sources: ["src/proof/results/*.ts"], tests: ["test/proof/results/!(collect).test.ts"] },
  { name: "proof/run", sources: ["src/proof/**/*.ts"], tests: ["test/proof/run*.test.ts"] },
  {
    name: "confinement",
    sources: ["src/confine/*.ts"],
    tests: ["test/confine/rules/*.test.ts", "test/confine/{seatbelt,ssh-settings}.test.ts"],
  },
  {
    name: "snapshots/parts",
    sources: ["src/checkouts/saving/{omissions,packages,without-secrets}.ts"],
    tests: ["test/repositories/saving-parts.test.ts"],
  },
  {
    name: "snapshots/user",
    sources: ["src/checkouts/saving/{attached,opened}-*.ts"],
    tests: ["test/repositories/saving-user*.test.ts"],
  },
  // letter-case.ts acts only on a file system that folds case, which these tests do not have.
  {
    name: "snapshots/owner",
    sources: ["src/checkouts/saving/!(letter-case).ts"],
    tests: ["test/repositories/saving-owner*.test.ts"],
  },
  {
    name: "core/items",
    sources: ["src/core/items/*.ts", "src/core/views/item.ts"],
    tests: ["test/core/items/*.test.ts", "test/delivery/{forge-text,item-rules}.test.ts"],
  },
  { name: "core/plan", sources: ["src/core/plan/*.ts"], tests: CORE_TESTS },
  { name: "core/goal", sources: ["src/core/goal/*.ts"], tests: CORE_TESTS },
  // Its property takes seconds, which the rest of the core is spared.
  {
    name: "core/split",
    sources: ["src/discord/rules/split.ts"],
    tests: ["test/discord/split.test.ts", "test/discord/rules/*.test.ts"],
  },
  { name: "core/rest", sources: ["src/core/**/*.ts", "src/{discord,notify}/rules/*.ts"], tests: CORE_TESTS },
  { name: "persona", sources: ["src/{persona,service}/rules/*.ts"], tests: ["test/persona/rules*.test.ts"] },
  { name: "store", sources: ["src/store/*.ts"], tests: ["test/store/{suite,file}/*.test.ts"] },
  {
    name: "pruning",
    sources: ["src/harness/{reconcile,entries,allowed-paths,manifest,transaction,disk}.ts"],
    tests: ["test/harness/pruning*.test.ts"],
  },
];

export const groupOf = (source) => GROUPS.find(({ sources }) => picomatch.isMatch(source, sources));
export const partOf = ({ name }) => name.split("/")[0];

/** The files that match, from the current folder. A pattern that matches none has outlived its files. */
export function matching(patterns) {
  const below = (folder) =>
    readdirSync(folder, { withFileTypes: true })
      .filter(({ name }) => name !== "node_modules")
      .flatMap((entry) => (entry.isDirectory() ? below(join(folder, entry.name)) : [join(folder, entry.name)]));
  const files = ["src", "test"].flatMap(below);
  const found = patterns.flatMap((pattern) => {
    const matches = picomatch(pattern);
    const own = files.filter((path) => matches(path));
    if (own.length === 0) throw new Error(`No file matches ${pattern}, which test/mutation/parts.mjs names.`);
    return own;
  });
  return [...new Set(found)];
}
