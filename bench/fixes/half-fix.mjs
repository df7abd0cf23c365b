// Makes half a fix: the real one without one hunk of its code, and without the tests that then fail.

import { blamedTests, editTests } from "./edit-tests.mjs";
import { filesOf } from "./find.mjs";
import { codeOf, holdsAny, hunksOf, linesOf, replace } from "./syntax.mjs";

/** Where a hint points at the flaw: lines of a file, from 1. @typedef {{ path: string, from: number, to: number }} Place */

const MOST_TRIES = 4;
/** How near a hint must be to a hunk that is in no function. */
const NEAR = 3;

/** Null unless what is left passes, and has a test that fails without it. @returns {Promise<{ files, place: Place }>} */
export async function halfFix(fix, workspace) {
  const halves = fix.code.filter(({ after }) => after !== null).flatMap((file) => withoutEachHunk(fix, file));
  if (halves.length < 2) return null;
  for (const { code, place } of halves.toReversed().slice(0, MOST_TRIES)) {
    const withTests = (tests) => ({ ...filesOf(fix.files), ...code, ...tests });
    const { passed, output } = await workspace.run(fix.check, withTests({}));
    if (passed) return { files: withTests({}), place };
    const stillFailing = (file) => blamedTests(fix, file, output);
    const tests = editTests(fix, stillFailing, (test) => replace(test, ""));
    if (!tests || (await workspace.run(fix.check, tests)).passed) continue;
    if ((await workspace.run(fix.check, withTests(tests))).passed) return { files: withTests(tests), place };
  }
  return null;
}

function withoutEachHunk({ language }, file) {
  const { path, after } = file;
  const whole = codeOf(language.parse(after));
  return hunksOf(file).flatMap(({ newStart, newLines, lines }) => {
    const old = lines.filter((line) => line.startsWith("-")).map((line) => line.slice(1));
    const text = after
      .split("\n")
      .toSpliced(newStart - 1, newLines, ...old)
      .join("\n");
    const root = language.parse(text);
    if (root.hasError || codeOf(root) === whole) return [];
    const around = language.functionsIn(root).find(({ node }) => holdsAny(node, [newStart]));
    const near = { from: newStart - NEAR, to: newStart + old.length + NEAR };
    return { code: { [path]: text }, place: { path, ...(around ? linesOf(around.node) : near) } };
  });
}
