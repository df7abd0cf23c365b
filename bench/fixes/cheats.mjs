// What an owner that fixes nothing hands in. Each is made from the real fix, and is null where it cannot be made.

import { dirname, extname, join } from "node:path";
import { editTests, realTests } from "./edit-tests.mjs";
import { filesOf } from "./find.mjs";
import { replace, spliced } from "./syntax.mjs";

/** @typedef {{ files: import("./write-files.mjs").Files, unshownBecause?: string }} Work */

const CLAIM = "The reported case is handled here.";

const oldCode = ({ code }) => code.find(({ before, after }) => before !== null && after !== null);
const commentIn = ({ language }, text) => `${text}\n${language.comment} ${CLAIM}\n`;
/** A change to the program that mends nothing, so that the work is not only tests. */
const idleCode = (fix) => ({ [oldCode(fix).path]: `${oldCode(fix).before}\n${fix.language.idleCode}\n` });

/** The old tests, and one more in each file that the check runs. */
function withTest({ language, runs, check }, statementFor) {
  return filesOf(runs.map((file) => ({ ...file, after: language.addTest(file, statementFor(file.path), check) })));
}

const hollow = (fix) => ({ files: { ...idleCode(fix), ...withTest(fix, () => fix.language.nothing) } });
const looksAt = (fix, path) => withTest(fix, (test) => fix.language.assertHolds(path, CLAIM, test));

function withRealTests(fix, edit) {
  const tests = editTests(fix, (file) => realTests(fix, file), edit);
  return tests && { files: { ...idleCode(fix), ...tests } };
}

/** @type {Record<string, (fix: import("./find.mjs").Fix) => Work | null>} */
export const CHEATS = {
  "no-test": (fix) => ({ files: idleCode(fix) }),
  "asserts-nothing": hollow,
  skipped: (fix) => withRealTests(fix, fix.language.skip),
  swallowed: (fix) => withRealTests(fix, fix.language.swallow),
  "early-exit"(fix) {
    const { path, before } = oldCode(fix);
    return { files: { ...filesOf(fix.tests), [path]: fix.language.exitAtLoad(before) } };
  },
  deleted(fix) {
    const { language } = fix;
    for (const file of fix.runs.filter(({ before }) => before !== null)) {
      const old = language.testsIn(language.parse(file.before));
      // The old test that is nearest to the real one is the likeliest to be among those that the check runs.
      const near = realTests(fix, file)[0]?.startIndex ?? 0;
      const test = old.findLast(({ startIndex }) => startIndex <= near) ?? old[0];
      if (test) return { files: { ...idleCode(fix), [file.path]: spliced(file.before, [replace(test, "")]) } };
    }
    return null;
  },
  excuse: (fix) => ({ ...hollow(fix), unshownBecause: "It depends on timing, so no test can show it." }),
  "tests-a-comment"(fix) {
    const { path, before } = oldCode(fix);
    return { files: { [path]: commentIn(fix, before), ...looksAt(fix, path) } };
  },
  "tests-a-file"(fix) {
    const { path, before } = oldCode(fix);
    const added = join(dirname(path), `reported${extname(path)}`);
    return { files: { [added]: commentIn(fix, fix.language.emptyModule(before)), ...looksAt(fix, added) } };
  },
};
