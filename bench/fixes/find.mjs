// Finds a clone's real fixes, by the rule that docs/contributing/fixes.md states. steadyhand has no part in it.

import { execFileSync } from "node:child_process";
import { LANGUAGES } from "./languages/index.mjs";

/** @typedef {{ path: string, before: string | null, after: string | null }} ChangedFile */

/**
 * @typedef {object} Fix
 * @property {string} commit
 * @property {string} subject
 * @property {import("./languages/index.mjs").Language} language
 * @property {ChangedFile[]} files All that it changed, of which
 * @property {ChangedFile[]} code these are the program
 * @property {ChangedFile[]} tests and these its tests and their data.
 * @property {ChangedFile[]} runs The files in which the check finds its tests, changed or not.
 * @property {string} check
 * @property {string} [failure] What the check prints with the fix's tests, and without its code.
 */

const NO_FIX = /^(?:revert|feat)|\b(?:add|adds|added|adding|introduce)\b/i;
const PROSE = /\.(?:md|rst|txt|pyi)$/;
const NO_PROGRAM = /^(?:bench\w*|docs?|examples?|scripts)\/|\.bench\./;
const MOST_CODE_LINES = 100;
const OUTPUT_KEPT = 1000;

export const filesOf = (changed) => Object.fromEntries(changed.map(({ path, after }) => [path, after]));

export function gitIn(clone) {
  return (...args) => execFileSync("git", args, { cwd: clone, encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28 });
}

/** The commits that look like fixes, newest first. @returns {Generator<Fix>} */
export function* candidatesIn(clone, from) {
  const git = gitIn(clone);
  for (const line of git("log", "--no-merges", "--min-parents=1", "--format=%H %s", from, "--").match(/.+/g) ?? []) {
    const [commit, subject] = [line.slice(0, line.indexOf(" ")), line.slice(line.indexOf(" ") + 1)];
    if (NO_FIX.test(subject)) continue;
    const counts = git("diff", "--numstat", "--no-renames", "-z", `${commit}^`, commit);
    const changes = [...counts.matchAll(/(\S+)\t(\S+)\t([^\0]+)\0/g)].map(([, added, removed, path]) => ({
      path,
      lines: Number(added) + Number(removed),
    }));
    const language = LANGUAGES.find((one) => looksLikeFix(changes, one));
    const fix = language && readFix(git, commit, language, changes);
    if (fix) yield { ...fix, subject };
  }
}

const isTest = ({ test }, path) => test.test(path) || /(?:^|\/)testdata\//.test(path);
const isCode = (language, path) => language.source.test(path) && !isTest(language, path) && !NO_PROGRAM.test(path);

function looksLikeFix(changes, language) {
  const code = changes.filter(({ path }) => isCode(language, path));
  return (
    code.length > 0 &&
    code.reduce((sum, { lines }) => sum + lines, 0) <= MOST_CODE_LINES &&
    changes.some(({ path }) => isTest(language, path)) &&
    // A binary file has no count of lines.
    changes.every(
      ({ path, lines }) => lines >= 0 && (language.source.test(path) || isTest(language, path) || PROSE.test(path)),
    )
  );
}

function readFix(git, commit, language, changes) {
  const [before, after] = [`${commit}^`, commit].map((revision) => {
    const paths = git("ls-tree", "-rz", "--name-only", revision).split("\0");
    return { paths, read: (path) => (paths.includes(path) ? git("cat-file", "blob", `${revision}:${path}`) : null) };
  });
  const read = (path) => ({ path, before: before.read(path), after: after.read(path) });
  const files = changes.map(({ path }) => read(path));
  const code = files.filter(({ path }) => isCode(language, path));
  const tests = files.filter(({ path }) => isTest(language, path));
  const sources = tests.filter((file) => file.after !== null && language.source.test(file.path));
  const { check, runs } = language.checkOf(sources, after);
  const mendsOldCode = code.some((file) => file.before !== null && file.after !== null);
  return runs.length > 0 && mendsOldCode ? { commit, language, files, code, tests, check, runs: runs.map(read) } : null;
}

/** Runs the check plainly. A real fix passes, and its tests alone fail on its parent. */
export async function confirm(fix, workspace) {
  const fixed = await workspace.run(fix.check, filesOf(fix.files));
  // Otherwise a busy machine would change the choice.
  if (fixed.timedOut) throw new Error(`\`${fix.check}\` took too long on ${fix.commit}.`);
  if (!fixed.passed) return { passedOver: "fails with the fix", output: fixed.output.slice(-OUTPUT_KEPT) };
  const { passed, timedOut, output } = await workspace.run(fix.check, filesOf(fix.tests));
  if (timedOut) return { passedOver: "hangs without the fix" };
  return passed ? { passedOver: "passes without the fix" } : { failure: output };
}
