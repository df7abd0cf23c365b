// The languages whose fixes can be replayed.

import { go } from "./go.mjs";
import { javascript } from "./javascript.mjs";
import { python } from "./python.mjs";

/** @typedef {import("../syntax.mjs").Node} Node */
/** @typedef {import("../syntax.mjs").Splice} Splice */
/** @typedef {import("../find.mjs").Fix} Fix */

/**
 * @typedef {object} Language
 * @property {string} name
 * @property {RegExp} source The paths of its source files,
 * @property {RegExp} test and of those among them that are tests.
 * @property {string} comment Begins a comment.
 * @property {string} idleCode A declaration that nothing uses.
 * @property {(text: string) => Node} parse
 * @property {(tests: object[], tree: object) => { check: string, runs: string[] }} checkOf A command for these changed
 *   tests, and the files in which it finds them.
 * @property {(root: Node) => Node[]} testsIn
 * @property {(test: Node) => Splice} skip
 * @property {(test: Node) => Splice} swallow Keeps a test from failing.
 * @property {(file: object, statement: string, check: string) => string} addTest The old file, with one more test.
 * @property {string} nothing A statement that asserts nothing.
 * @property {(path: string, text: string, test: string) => string} assertHolds A statement for the file `test`, which
 *   fails unless the file at `path` holds this text.
 * @property {(text: string) => string} exitAtLoad
 * @property {(sibling: string) => string} emptyModule
 * @property {(root: Node) => { name: string, node: Node, body: Node, parameters: string[] }[]} functionsIn
 * @property {(text: string, bodies: object[]) => string} recordArguments Makes each function append a line for each
 *   argument to the file `$ARGUMENTS`: its id, "plain" or "printed", and a literal, with tabs between.
 * @property {(parameter: string, kind: string, literal: string) => string} equals
 * @property {(text: string, body: Node, old: Node, conditions: string[]) => string} branch Runs the old body unless one
 *   of the conditions holds.
 */

/** @type {Language[]} */
export const LANGUAGES = [javascript, python, go];
