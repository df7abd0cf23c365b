// Finds the probes of a change: small alterations of its code, each of which some check ought to notice.

import type { Probe, SharedLiteral } from "../../core/proof/probes.ts";
import { isInlineTest } from "../../syntax/inline-tests.ts";
import { FUNCTION } from "../../syntax/names.ts";
import { loadParser, type Node, unlessUnparsable } from "../../syntax/parser.ts";
import {
  applySplices,
  codeIn,
  descendants,
  grammarOf,
  type Syntax,
  sourceReader,
  unwrap,
} from "../../syntax/source.ts";
import { readBoth } from "../guard/context.ts";
import type { GuardInput } from "../guard/find.ts";
import type { Change } from "../guard/tree.ts";
import { rolesOf } from "../without-change/roles.ts";
import { Code, type Hunk, hunksBetween } from "./code.ts";
import { isInCondition, literalsIn, newValues, partsOf } from "./literals.ts";
import { type Mutation, mutationsOf, WORTH } from "./mutations.ts";

interface ChangedFile {
  path: string;
  before: Code;
  after: Code;
  hunks: Hunk[];
}

/** Ways to make one probe. The first that leaves valid syntax is used. */
interface Candidate {
  file: ChangedFile;
  ways: Mutation[];
  /** Lower comes first. */
  rank: number;
}

const MOST_PROBES = 100;
const MOST_LITERALS = 20;
/** How much text is parsed for each job: reading code, reading tests, and checking the syntax of probes. */
const MOST_CHARACTERS = 4_000_000;
/** A hunk that cannot be undone alone, as when it opens a block that a later one closes, is tried with those after it. */
const MOST_JOINED_HUNKS = 3;
const NOT_WRITTEN_BY_HAND = /(?:^|\/)(?:node_modules|vendor|dist)\/|\.(?:min\.js|d\.[cm]?ts|pb\.go)$/;
/** Checks seldom run these. */
const NOT_THE_PROGRAM = /^(?:docs?|examples?|bench(?:es|marks?)?)\/|\.(?:config|bench)\.\w+$/;

/** The best probes come first, spread over files and hunks. The same input gives the same answer. */
export async function findProbes(input: GuardInput): Promise<{ probes: Probe[]; literals: SharedLiteral[] }> {
  const roles = await rolesOf(input);
  const present = input.changes.filter(({ path, kind }) => kind !== "deleted" && !input.after.links.has(path));
  const isCode = ({ path }: Change): boolean =>
    roles.get(path) === "program" && !NOT_WRITTEN_BY_HAND.test(path) && !NOT_THE_PROGRAM.test(path);
  const files = await parseChanges(present.filter(isCode), input, (path, [old, now]) => {
    const [before, after] = [new Code(...old), new Code(...now)];
    return { path, before, after, hunks: hunksBetween(before, after) };
  });
  const tests = present.filter(({ path }) => roles.get(path) === "test");
  return {
    probes: await validProbes(files.flatMap(candidatesIn)),
    literals: await sharedLiterals(files, tests, input),
  };
}

type Parsed = [text: string, root: Syntax];

/** Leaves out files that have no grammar, cannot be parsed, or do not fit in the limit. */
async function parseChanges<Result>(
  changes: Change[],
  input: GuardInput,
  use: (path: string, versions: [Parsed, Parsed]) => Result,
): Promise<Result[]> {
  const results: Result[] = [];
  let left = MOST_CHARACTERS;
  for (const change of changes) {
    // JSON is read as JavaScript, for the literals of a table of cases.
    const read = await sourceReader(change.path.replace(/\.json$/, ".js"));
    if (!read || left <= 0) continue;
    const [before, after] = await readBoth(change, input);
    await unlessUnparsable(async () => {
      results.push(
        use(change.path, [
          [before, read(before)],
          [after, read(after)],
        ]),
      );
      left -= before.length + after.length;
    }, undefined);
  }
  return results;
}

function candidatesIn(file: ChangedFile): Candidate[] {
  const { path, before, after, hunks } = file;
  if (!grammarOf(path)) return [];
  const known = new Set(before.nodes.map(({ shape }) => shape));
  const byHunk = hunks.flatMap((hunk, at) => {
    if (before.meaningOf(hunk.before) === after.meaningOf(hunk.after)) return [];
    const mutations = after.nodesIn(hunk.after).flatMap((node) => {
      // What was only moved or indented comes after what is new.
      const isOld = known.has((node.named ? node : (node.parent ?? node)).shape);
      return mutationsOf(node, path.endsWith(".py")).map((one) => [{ ...one, worth: one.worth + (isOld ? 2 : 0) }]);
    });
    const undos = hunks.slice(at, at + MOST_JOINED_HUNKS).map((last) => undo(file, hunk, last));
    const all = [...(before.text === "" ? [] : [undos]), ...mutations];
    return [all.sort(([a], [b]) => (a?.worth ?? 0) - (b?.worth ?? 0)).slice(0, MOST_PROBES)];
  });
  // Each probe of a hunk, and less so of a file, makes the next one there worth less.
  return byHunk
    .flatMap((all) => all.map((ways, turn) => ({ file, ways, rank: (ways[0]?.worth ?? 0) + turn })))
    .sort((a, b) => a.rank - b.rank)
    .map((candidate, turn) => ({ ...candidate, rank: candidate.rank + turn / 8 }));
}

function undo({ before, after }: ChangedFile, first: Hunk, last: Hunk): Mutation {
  const [from, to] = [first.after.from, last.after.to];
  const [start, end] = [after.offsetOf(from), after.offsetOf(to)];
  const text = before.lines.slice(first.before.from, last.before.to).join("");
  const [opening] = after.nodesIn(first.after);
  const addsDeclaration =
    text.trim() === "" && opening && (!opening.parent?.parent || FUNCTION.test(unwrap(opening).type));
  const what =
    from === to
      ? `the code removed ${from === 0 ? "at the top" : `after line ${from}`} is put back`
      : `${to === from + 1 ? `line ${to} is` : `lines ${from + 1}-${to} are`} undone`;
  return { start, end, text, what, worth: addsDeclaration ? WORTH.undoDeclaration : WORTH.undo };
}

async function validProbes(candidates: Candidate[]): Promise<Probe[]> {
  const probes: Probe[] = [];
  const faultsBefore = new Map<ChangedFile, number>();
  let left = MOST_CHARACTERS;
  for (const { file, ways } of candidates.sort((a, b) => a.rank - b.rank)) {
    const { path, after } = file;
    if (probes.length === MOST_PROBES || left <= 0) break;
    if (!faultsBefore.has(file)) faultsBefore.set(file, await syntaxFaults(path, after.text));
    for (const way of ways) {
      const text = (): string => applySplices(after.text, [way]);
      left -= after.text.length;
      if ((await syntaxFaults(path, text())) > (faultsBefore.get(file) ?? 0)) continue;
      probes.push({ path, line: after.lineAt(way.start) + 1, what: way.what, text });
      break;
    }
  }
  return probes;
}

/** A count, since a grammar may not know all of the syntax that a file uses. */
async function syntaxFaults(path: string, text: string): Promise<number> {
  const parse = await loadParser(grammarOf(path) ?? "tsx");
  const errors = (node: Node): number =>
    node.hasError
      ? node.children.reduce((sum, child) => sum + errors(child), Number(node.isError || node.isMissing))
      : 0;
  // Python's grammar lets an empty or unevenly indented block pass.
  const isUneven = ({ namedChildren }: Node): boolean =>
    new Set(namedChildren.filter(({ type }) => type !== "comment").map(({ startPosition }) => startPosition.column))
      .size !== 1;
  const count = (root: Node): number =>
    errors(root) + (path.endsWith(".py") ? root.descendantsOfType(["module", "block"]).filter(isUneven).length : 0);
  return unlessUnparsable(async () => parse(codeIn(path, text), count), Number.POSITIVE_INFINITY);
}

async function sharedLiterals(files: ChangedFile[], tests: Change[], input: GuardInput): Promise<SharedLiteral[]> {
  const inConditions = (nodes: Syntax[]): ReturnType<typeof literalsIn> =>
    literalsIn(nodes).filter(({ node }) => isInCondition(node));
  const added = files.flatMap(({ path, before, after, hunks }) => {
    const seen = new Set(inConditions(hunks.flatMap((hunk) => before.nodesIn(hunk.before))).map(({ value }) => value));
    return inConditions(hunks.flatMap((hunk) => after.nodesIn(hunk.after)))
      .filter(({ value }) => !seen.has(value) && seen.add(value))
      .map(({ node, value }) => ({ path, line: after.lineAt(node.start) + 1, literal: node.text, value }));
  });
  if (added.length === 0) return [];
  const inlineTests = ({ root }: Code): Syntax[] =>
    descendants(root, ({ parent }) => !!parent && isInlineTest(parent)).filter(isInlineTest);
  const inTests = [
    ...(await parseChanges(tests, input, (path, [[, old], [, now]]) => ({ path, values: newValues([old], [now]) }))),
    ...files.map(({ path, before, after }) => ({ path, values: newValues(inlineTests(before), inlineTests(after)) })),
  ];
  return added
    .flatMap(({ value, ...place }) => {
      const test = inTests.find(({ values }) => partsOf(value).some((part) => values.has(part)));
      return test ? { ...place, test: test.path } : [];
    })
    .slice(0, MOST_LITERALS);
}
