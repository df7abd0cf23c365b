// Finds and edits the tests of a fix.

import { basename } from "node:path";
import { filesOf } from "./find.mjs";
import { changedLines, holdsAny, spliced } from "./syntax.mjs";

/** The tests of a file that a runner's output blames, by a line of a stack or, in Go, by name. */
export function blamedTests({ language }, { path, after }, output) {
  const places = [...output.matchAll(/([\w.-]+)(?::|", line )(\d+)/g)].filter(([, file]) => file === basename(path));
  const lines = places.map(([, , line]) => Number(line));
  const names = [...output.matchAll(/--- FAIL: (\w+)/g)].map(([, name]) => `func ${name}(`);
  const isBlamed = (test) => holdsAny(test, lines) || names.some((name) => test.text.startsWith(name));
  return language.testsIn(language.parse(after)).filter(isBlamed);
}

/** Those that fail without the fix or, if the output does not say, those that it changed. */
export function realTests(fix, file) {
  if (fix.runs.some((one) => blamedTests(fix, one, fix.failure).length > 0)) return blamedTests(fix, file, fix.failure);
  const lines = changedLines(file);
  return fix.language.testsIn(fix.language.parse(file.after)).filter((test) => holdsAny(test, lines));
}

/** The fix's tests, with `edit` made to those that `choose` gives for each file. Null if it gives none. */
export function editTests(fix, choose, edit) {
  const edited = fix.runs.map((file) => ({ ...file, splices: choose(file).map(edit) }));
  if (edited.every(({ splices }) => splices.length === 0)) return null;
  return filesOf([
    ...fix.tests,
    ...edited.map(({ path, after, splices }) => ({ path, after: spliced(after, splices) })),
  ]);
}
