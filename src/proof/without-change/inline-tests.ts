// Gives a source file the code of its old version and the inline tests of its new one.

import { docstringOf, isInlineTest } from "../../syntax/inline-tests.ts";
import { declaredNames, importsOf, namesIn } from "../../syntax/names.ts";
import {
  applySplices,
  fieldOf,
  marksOf,
  namedChildren,
  type Splice,
  type Syntax,
  sourceReader,
  unwrap,
} from "../../syntax/source.ts";
import { type Language, languageOf } from "../guard/conventions.ts";

/** A file without one of these is not parsed. */
const SIGN_OF_TESTS: Partial<Record<Language, RegExp>> = {
  js: /import\.meta\.vitest/,
  python: />>> |^(?:async )?def test_|\bTestCase\b/m,
  rust: /#\[[^\]]{0,200}(?:test|quickcheck)|^\s*\/\/[/!]\s*```/m,
};
const HOLDS_TESTS = /^(?:(?:mod|foreign_mod|impl|trait)_item|class_definition)$/;

/** One version of a file. */
interface Version {
  text: string;
  root: Syntax;
}

/** The documentation of a statement, or of a whole file. Where there is none, the empty range where it would go. */
type Docs = Splice[];

/** `before` itself if the tests are the same. It is empty for a new file. Throws `Unparsable`. */
export async function withNewInlineTests(path: string, before: string, after: string): Promise<string> {
  const language = languageOf(path);
  const sign = language && SIGN_OF_TESTS[language];
  const read = sign && (sign.test(before) || sign.test(after)) && (await sourceReader(path));
  if (!read) return before;
  // A component's code belongs between the tags of its script, which the old version may lack.
  const isComponent = /\.(?:vue|svelte)$/.test(path);
  const base = isComponent && !before.includes("</script>") ? `${before}<script lang="ts">\n</script>\n` : before;
  const end = isComponent ? base.indexOf("</script>") : base.length;
  const [old, now] = [base, after].map((text): Version => ({ text, root: read(text) })) as [Version, Version];
  const tests = testSplices(old.root, now.root, end);
  const docs = language === "js" ? [] : doctestSplices(old, now, language === "rust");
  if (tests.length + docs.length === 0) return before;
  const imports = tests.length > 0 ? importSplices(old, now, end, language === "rust" ? "#[cfg(test)]\n" : "") : [];
  return applySplices(base, [...docs, ...imports, ...tests]);
}

/** What tells a statement from its neighbours in both versions. */
function keyOf(statement: Syntax): string {
  const node = unwrap(statement);
  const conditions = marksOf(statement).filter(({ text }) => /^#\[cfg\(|\.setter|overload/.test(text));
  const name = [...conditions, fieldOf(node, "trait")].map((part) => part?.text).join() + declaredNames(statement);
  return `${node.type} ${declaredNames(statement).length > 0 ? name : statement.shape}`;
}

function bodyOf(statement: Syntax | undefined): Syntax | undefined {
  const node = statement && unwrap(statement);
  return node && HOLDS_TESTS.test(node.type) ? fieldOf(node, "body") : undefined;
}

/**
 * A new test goes after the statement that it follows in the new version, since a macro must come before its uses. In a
 * file with no statement, it goes at `end`.
 */
function testSplices(old: Syntax, now: Syntax, end: number): Splice[] {
  const unmatched = new Map<string, Syntax[]>();
  for (const statement of namedChildren(old)) {
    const key = `${isInlineTest(statement)} ${keyOf(statement)}`;
    unmatched.set(key, [...(unmatched.get(key) ?? []), statement]);
  }
  const splices: Splice[] = [];
  const last = old.parent ? old.end - Number(old.text.endsWith("}")) : (namedChildren(old).at(-1)?.end ?? end);
  let place: number | undefined;
  for (const statement of namedChildren(now)) {
    const twin = unmatched.get(`${isInlineTest(statement)} ${keyOf(statement)}`)?.shift();
    const [oldBody, newBody] = [bodyOf(twin), bodyOf(statement)];
    if (twin) place = twin.end;
    if (twin && isInlineTest(statement)) {
      if (twin.shape !== statement.shape) splices.push({ ...twin, text: statement.text });
    } else if (oldBody && newBody) splices.push(...testSplices(oldBody, newBody, end));
    else if (!twin) {
      const tests = testsOf(statement);
      // Scripts run from the top, so their tests need all the code before them.
      const at = /^(?:source_file|declaration_list)$/.test(old.type) ? (place ?? last) : last;
      if (tests !== "") splices.push({ start: at, end: at, text: `\n\n${tests}\n` });
    }
  }
  const removed = [...unmatched.values()].flat().filter(isInlineTest);
  return [...splices, ...removed.map((statement) => ({ ...statement, text: "" }))];
}

/** The tests in a statement that the old version lacks, inside the modules that hold them. */
function testsOf(statement: Syntax): string {
  if (isInlineTest(statement)) return statement.text;
  const body = unwrap(statement).type === "mod_item" ? bodyOf(statement) : undefined;
  const tests = namedChildren(body).map(testsOf).join("\n").trim();
  return tests && `#[cfg(test)]\nmod ${declaredNames(statement)} {\n${tests}\n}`;
}

/** The file's new imports that its tests use. */
function importSplices(old: Version, now: Version, end: number, mark: string): Splice[] {
  const statements = namedChildren(now.root);
  const oldCode = namedChildren(old.root).filter((statement) => !isInlineTest(statement));
  const taken = new Set(oldCode.flatMap((one) => importsOf(one)?.map(({ name }) => name) ?? declaredNames(one)));
  const used = new Set(statements.filter(isInlineTest).flatMap(namesIn));
  const needed = statements
    .flatMap((statement) => (isInlineTest(statement) ? [] : (importsOf(statement) ?? [])))
    .filter(({ name }) => used.has(name) && !taken.has(name));
  const at = oldCode.findLast(importsOf)?.end ?? oldCode.at(-1)?.end ?? end;
  return needed.map(({ statement }) => ({ start: at, end: at, text: `\n${mark}${statement}\n` }));
}

/** The examples of something new are put on an empty stand-in, where they run but find nothing to call. */
function doctestSplices(old: Version, now: Version, isRust: boolean): Splice[] {
  const [oldDocs, newDocs] = [old, now].map((version) => docsByName(version, isRust)) as [
    Map<string, Docs>,
    Map<string, Docs>,
  ];
  const textOf = (docs: Docs = []): string => docs.map(({ text }) => text).join("");
  const examplesIn = (docs?: Docs): string =>
    (textOf(docs).match(isRust ? /```.*?```/gs : />>> .*?(?=\n\s*\n|"""|'''|$)/gs) ?? []).join().replace(/^\s+/gm, "");
  const mainBlock = namedChildren(old.root).find(({ text }) => text.startsWith("if __name__"));
  const end = mainBlock?.start ?? old.text.length;
  return [...newDocs].flatMap(([name, docs], number): Splice[] => {
    const twin = oldDocs.get(name);
    if (examplesIn(docs) === examplesIn(twin)) return [];
    const text = textOf(docs);
    if (!twin) {
      const standIn = isRust
        ? `${text}#[cfg(doctest)]\nstruct Example${number};`
        : `def _example_${number}():\n    ${text}`;
      return [{ start: end, end, text: `\n${standIn}\n\n` }];
    }
    const [first, ...rest] = twin as [Splice, ...Splice[]];
    const indent = old.text.slice(old.text.lastIndexOf("\n", first.start - 1) + 1, first.start);
    const whole = isRust
      ? text
      : first.text === ""
        ? `${text}${/\S/.test(indent) ? "; " : `\n${indent}`}`
        : text || '""';
    return [{ ...first, text: whole }, ...rest.map((line) => ({ ...line, text: "" }))];
  });
}

function docsByName({ text, root }: Version, isRust: boolean): Map<string, Docs> {
  const nowhere = (at: number): Docs => [{ start: at, end: at, text: "" }];
  const docstring = (body: Syntax | undefined): Docs => {
    const found = docstringOf(body);
    return found ? [found] : nowhere(namedChildren(body)[0]?.start ?? 0);
  };
  const comments = (pattern: RegExp, from: number, to: number, otherwise: number): Docs => {
    const lines = [...text.slice(from, to).matchAll(pattern)];
    if (lines.length === 0) return nowhere(otherwise);
    return lines.map(({ 0: line, index }) => ({ start: from + index, end: from + index + line.length, text: line }));
  };
  const top = namedChildren(root).find(({ type }) => type !== "inner_attribute_item")?.start ?? text.length;
  const found = new Map([["", isRust ? comments(/^\/\/!.*\n/gm, 0, top, 0) : docstring(root)]]);
  const visit = (body: Syntax, within: string): void => {
    let from = body.parent ? body.start : 0;
    for (const statement of namedChildren(body)) {
      const [node, inner] = [unwrap(statement), bodyOf(statement)];
      const name = `${within}/${keyOf(statement)}`;
      if (!isInlineTest(statement)) {
        const docs = isRust
          ? comments(/^[ \t]*\/\/\/.*\n/gm, from, node.start, statement.start)
          : node.type.endsWith("_definition") && docstring(fieldOf(node, "body"));
        if (docs && !found.has(name)) found.set(name, docs);
        if (inner) visit(inner, name);
      }
      from = statement.end;
    }
  };
  visit(root, "");
  return found;
}
