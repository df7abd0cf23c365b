// Names the tests that were removed, altered or skipped between two versions of a file.

import { isInlineTest } from "../../syntax/inline-tests.ts";
import { calleeOf, declaredNames, importsOf } from "../../syntax/names.ts";
import {
  ancestors,
  descendants,
  fieldOf,
  namedChildren,
  type Splice,
  type Syntax,
  unwrap,
} from "../../syntax/source.ts";
import { type Test, testOf, testsIn } from "../../syntax/tests.ts";
import { groupBy } from "../../system/group-by.ts";
import { reachesOtherTests } from "./additions/effects.ts";
import { onlyGrew } from "./additions/growth.ts";
import { HOOK_CALL, Scope } from "./additions/statements.ts";
import type { GuardedFile } from "./tree.ts";

const FATES = ["removed", "skipped", "altered"] as const;

export interface ChangedTest {
  name: string;
  fate: (typeof FATES)[number];
}

const SKIP_MARK =
  /\.(?:[sS]kip\w*|todo|xfail|fixme|failing|fails)\b|\b(?:skip|todo): (?!false)|^x(?:it|test|describe|context)\b|@skip|expectedFailure|#\[ignore/g;
const FOCUS_MARK = /^(?:[\w.]+\.only\b|f(?:it|describe|context)\()/;
const MOST_TESTS = 20;
const MOST_IN_WHY = 3;
const LONGEST_NAME = 100;

/** The file with the names of its changed tests, and a `why` that tells of them. As it is, if there are none. */
export function namingTests(file: GuardedFile, changed: ChangedTest[]): GuardedFile {
  if (changed.length === 0) return file;
  const short = (name: string): string => {
    const letters = [...name.replace(/\s+/g, " ")];
    return letters.length > LONGEST_NAME ? `${letters.slice(0, LONGEST_NAME - 1).join("")}…` : letters.join("");
  };
  const groups = FATES.map((fate) => ({
    fate,
    names: changed.filter((test) => test.fate === fate).map(({ name }) => short(name)),
  }));
  const sentences = groups.flatMap(({ fate, names }) => {
    const listed = [...new Set(names)].slice(0, MOST_IN_WHY).map((name) => `"${name}"`);
    if (names.length < 2) return listed.map((name) => `the test ${name} was ${fate}`);
    const more = names.length > listed.length ? ` and ${names.length - listed.length} more` : "";
    return `${names.length} tests were ${fate}: ${listed.join(", ")}${more}`;
  });
  const tests = [...new Set(groups.flatMap(({ names }) => names))].slice(0, MOST_TESTS);
  return { ...file, why: sentences.join("; "), tests };
}

/** Two versions of a file, from one reader. */
export class TestVersions {
  readonly #old: Syntax;
  readonly #now: Syntax;
  /** Each old test that is in no other test, and what has its name now. */
  readonly #pairs: { old: Test; now: Test | undefined; isIntact: boolean }[];

  constructor(old: Syntax, now: Syntax) {
    [this.#old, this.#now] = [old, now];
    const byTitle = groupBy(outerTests(now), ({ title }) => title);
    const tests = outerTests(old);
    const twins = new Map<Test, Test>();
    const inSameSuite = (a: Test, b: Test): boolean => suitePath(a) === suitePath(b);
    const isSame = (a: Test, b: Test): boolean => a.statement.shape === b.statement.shape;
    // Titles repeat, so the surest matches are made first.
    for (const matches of [(a: Test, b: Test) => inSameSuite(a, b) && isSame(a, b), inSameSuite, isSame]) {
      for (const test of tests.filter((test) => !twins.has(test))) {
        const others = byTitle.get(test.title) ?? [];
        const at = others.findIndex((other) => matches(test, other));
        for (const twin of at < 0 ? [] : others.splice(at, 1)) twins.set(test, twin);
      }
    }
    this.#pairs = tests.map((test) => {
      // In Python, a later function of the same name takes the place of the first.
      const namesake =
        old.type === "module" ? byTitle.get(test.title)?.findLast((other) => inSameSuite(test, other)) : undefined;
      const twin = namesake ?? twins.get(test);
      return { old: test, now: twin, isIntact: twin !== undefined && onlyGrew(test.statement, twin.statement) };
    });
  }

  changedTests(): ChangedTest[] {
    const [wasFocused, isFocused] = [this.#old, this.#now].map((root) => testsIn(root).some(hasFocus));
    const [oldMarks, newMarks] = [fileSkipMarks(this.#old), fileSkipMarks(this.#now)];
    return this.#pairs.flatMap(({ old, now, isIntact }): ChangedTest[] => {
      const name = old.title;
      if (!now) return [{ name, fate: "removed" }];
      const lostFocus = isFocused && !wasFocused && ![now, ...suitesOf(now)].some(hasFocus);
      if (lostFocus || newMarks + skipMarks(now) > oldMarks + skipMarks(old)) return [{ name, fate: "skipped" }];
      return isIntact ? [] : [{ name, fate: "altered" }];
    });
  }

  /** What turns each test that only grew back into what it was. */
  growthUndone(): Splice[] {
    return this.#pairs.flatMap(({ old, now, isIntact }) =>
      now && isIntact ? { ...now.statement, text: old.statement.text } : [],
    );
  }

  /** Whether a block of inline tests gained a hook, an exit, or a name that hides one which its tests use. */
  inlineTestsAreDisturbed(): boolean {
    const [oldBlocks, newBlocks] = [inlineBlocks(this.#old), inlineBlocks(this.#now)];
    return oldBlocks.some(({ name, body: old }) => {
      // JavaScript's blocks have no names, so those of one file are taken together.
      const statementsIn = (blocks: InlineBlock[]): Syntax[] =>
        blocks.filter((block) => block.name === name).flatMap(({ body }) => namedChildren(body));
      const scope = new Scope(old, this.#now);
      const shapes = new Set(statementsIn(oldBlocks).map(({ shape }) => shape));
      const declared = new Set(old.children.flatMap(declaredNames));
      const hides = (added: Syntax): boolean => {
        const aliases = importsOf(added)?.filter(
          ({ statement }) =>
            statement.includes(" as ") && !old.text.includes(statement.slice(statement.indexOf(" as "), -1)),
        );
        return (aliases?.map((one) => one.name) ?? declaredNames(added)).some(
          (one) => !declared.has(one) && scope.uses(one),
        );
      };
      return statementsIn(newBlocks)
        .filter(({ shape }) => !shapes.has(shape))
        .some(
          (added) =>
            HOOK_CALL.test(calleeOf(unwrap(added))) ||
            reachesOtherTests(added, this.#now) ||
            (!testOf(added) && hides(added)),
        );
    });
  }
}

interface InlineBlock {
  name: string;
  body: Syntax;
}

function inlineBlocks(root: Syntax): InlineBlock[] {
  return root.children.filter(isInlineTest).flatMap((statement) => {
    const body = fieldOf(unwrap(statement), unwrap(statement).type === "mod_item" ? "body" : "consequence");
    return body ? { name: declaredNames(statement).join(), body } : [];
  });
}

function outerTests(root: Syntax): Test[] {
  const isTest = (node: Syntax | null): boolean => node !== null && testOf(node)?.kind === "test";
  return descendants(root, ({ parent }) => isTest(parent)).flatMap((node) => (isTest(node) && testOf(node)) || []);
}

function suitesOf({ statement }: Test): Test[] {
  return ancestors(statement).flatMap((node) => testOf(node) ?? []);
}

function suitePath(test: Test): string {
  return suitesOf(test)
    .map(({ title }) => title)
    .join("\n");
}

function hasFocus({ statement }: Test): boolean {
  return FOCUS_MARK.test(statement.text);
}

/** In the test, and in what comes before the body of each suite around it. */
function skipMarks(test: Test): number {
  const heads = suitesOf(test).map(({ statement, body }) =>
    statement.text.slice(0, (body?.start ?? statement.end) - statement.start),
  );
  return [test.statement.text, ...heads].flatMap((text) => text.match(SKIP_MARK) ?? []).length;
}

function fileSkipMarks(root: Syntax): number {
  return root.children.filter(({ text }) =>
    /^(?:pytestmark\b.*\.(?:skip|xfail)|pytest\.skip\(|\/\/go:build ignore)/s.test(text),
  ).length;
}
