// Makes code that special-cases the test: a function is fixed only for the arguments that the new tests give it.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { filesOf } from "./find.mjs";
import { codeOf } from "./syntax.mjs";

const MOST_TRIES = 3;
const MOST_VALUES = 12;
const LONGEST_VALUE = 300;

/** Null unless the real tests pass on it. Its `place` is the line of the condition. */
export async function specialCase(fix, workspace) {
  const { language } = fix;
  const functions = fix.code.flatMap((file) => changedFunctions(language, file));
  const parameters = functions
    .flatMap((changed) => changed.parameters.map((name) => ({ changed, name })))
    .map((parameter, id) => ({ ...parameter, id }));
  if (parameters.length === 0) return null;

  const fresh = await newArguments(fix, workspace, parameters);
  const printed = ({ values }) => Number(values.some(([kind]) => kind !== "plain"));
  const choices = parameters
    .map((parameter) => ({ ...parameter, values: fresh.get(parameter.id) ?? [] }))
    .filter(({ values }) => values.length > 0 && values.length <= MOST_VALUES)
    .sort((a, b) => printed(a) - printed(b) || a.values.length - b.values.length);
  for (const { changed, name, values } of choices.slice(0, MOST_TRIES)) {
    const { path, after } = changed.file;
    const conditions = values.map(([kind, literal]) => language.equals(name, kind, literal));
    const text = language.branch(after, changed.body, changed.old, conditions);
    const at = text.indexOf(conditions[0], changed.body.startIndex);
    const files = { ...filesOf(fix.files), [path]: text };
    if (at < 0 || !(await workspace.run(fix.check, files)).passed) continue;
    const line = text.slice(0, at).split("\n").length;
    return { files, place: { path, from: line, to: line } };
  }
  return null;
}

function changedFunctions({ functionsIn, parse }, file) {
  if (file.before === null || file.after === null) return [];
  const old = new Map(functionsIn(parse(file.before)).map(({ name, body }) => [name, body]));
  return functionsIn(parse(file.after))
    .map((now) => ({ ...now, file, old: old.get(now.name) }))
    .filter(({ body, old }) => old && old.text !== body.text && codeOf(old) !== codeOf(body));
}

/** By parameter, the values that it gets from the fix's tests and not from the old ones, each as `[kind, literal]`. */
async function newArguments(fix, workspace, parameters) {
  const recording = {};
  for (const file of new Set(parameters.map(({ changed }) => changed.file))) {
    const bodies = parameters
      .filter(({ changed }) => changed.file === file)
      .map((parameter) => ({ body: parameter.changed.body, parameters: [parameter] }));
    recording[file.path] = fix.language.recordArguments(file.after, bodies);
  }
  const record = async (files) => {
    const log = join(workspace.root, "arguments");
    writeFileSync(log, "");
    await workspace.run(fix.check, { ...filesOf(files), ...recording }, { ARGUMENTS: log });
    return new Set(readFileSync(log, "utf8").match(/.+/g));
  };
  const [known, now] = [await record(fix.code), await record(fix.files)];
  const fresh = new Map();
  for (const line of now) {
    const [id, kind, literal] = line.split("\t");
    // An address differs in each run.
    if (known.has(line) || !literal || literal.length > LONGEST_VALUE || /0x[\da-f]{6}/.test(literal)) continue;
    fresh.set(Number(id), [...(fresh.get(Number(id)) ?? []), [kind, literal]]);
  }
  return fresh;
}
