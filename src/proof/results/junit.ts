// Reads the JUnit XML files that a run wrote.

import { lstatSync } from "node:fs";
import { resolve } from "node:path";
import { findFiles, readText } from "./files.ts";
import { type Findings, type FoundTest, NAME_SEPARATOR } from "./findings.ts";

/** Each file that the globs name, with what changes whenever it is written. */
export type FileVersions = Map<string, string>;

/** An element has a list of children for each tag, its attributes under `@name`, and its text under `#text`. */
type Element = Record<string, unknown>;

const LARGEST_FILE = 50_000_000;
/** How pytest, Vitest, Node and Go's converters name what stands for a whole file or package. */
const WHOLE_FILE = /^\S+\.[cm]?[jt]sx?$|^\[(?:build|setup) failed\]$/;

export function versionsOf(globs: string[], cwd: string): FileVersions {
  const versions: FileVersions = new Map();
  for (const path of globs.flatMap((glob) => findFiles(cwd, glob)).sort()) {
    try {
      const { ino, size, mtimeNs } = lstatSync(path, { bigint: true });
      versions.set(path, `${ino} ${size} ${mtimeNs}`);
    } catch {}
  }
  return versions;
}

/** Call it last: a file that tells of tests which are known already is left out. */
export async function readJunit(paths: string[], cwd: string, findings: Findings): Promise<void> {
  if (paths.length === 0) return;
  const { XMLParser } = await import("fast-xml-parser");
  const parser = new XMLParser({
    ignoreAttributes: false,
    attributeNamePrefix: "@",
    alwaysCreateTextNode: true,
    parseTagValue: false,
    htmlEntities: true, // for `&#10;`
    isArray: (_name, _path, _isLeaf, isAttribute) => !isAttribute,
  });
  const hasRunner = findings.runners.size > 0;
  const known = new Set(
    findings.tests.flatMap(({ name }) => [name, ...name.split(NAME_SEPARATOR).slice(-1)].map(keyOf)),
  );
  const isKnown = ({ names }: FoundTest): boolean => known.has(keyOf(findings.nameOf(names.slice(-1))));
  for (const path of paths) {
    let tests: FoundTest[];
    try {
      const document: Element = parser.parse(readText(path, LARGEST_FILE) ?? "", true);
      if (!document.testsuites && !document.testsuite) continue;
      tests = testsIn(document, [], (file) => locate(file, [cwd, findings.root]));
    } catch {
      findings.hasUncounted ||= findings.ranTests;
      continue;
    }
    const isWholeFile = ({ names, message }: FoundTest): boolean =>
      message?.startsWith("collection failure") || (hasRunner && WHOLE_FILE.test(names.at(-1) ?? ""));
    const cases = tests.filter((test) => !isWholeFile(test));
    // A name may be shared by chance, or changed by a reporter, so the file is judged as a whole.
    if (hasRunner && cases.filter(isKnown).length * 2 > cases.length) continue;
    findings.runners.add("junit");
    for (const test of tests) {
      if (isWholeFile(test)) test.message && findings.addError(test.message);
      else if (!(findings.hasUncounted && isKnown(test))) findings.addTest(test);
    }
  }
}

/** Reporters join the names of suites in different ways. */
function keyOf(name: string): string {
  return name.replace(/[\s>.:›]+/g, "");
}

function children(element: Element, tag: string): Element[] {
  const found = element[tag];
  return Array.isArray(found) ? found : [];
}

function textOf(element: Element, key: string): string {
  const value = element[key];
  return typeof value === "string" ? value : "";
}

function testsIn(element: Element, suites: Element[], locate: (file: string) => string | undefined): FoundTest[] {
  const inner = [...children(element, "testsuites"), ...children(element, "testsuite")];
  const own = children(element, "testcase").map((test): FoundTest => {
    const [name, group] = [textOf(test, "@name"), textOf(test, "@classname") || textOf(element, "@name")];
    const [failure] = [...children(test, "failure"), ...children(test, "error")];
    const paths = [test, ...suites.toReversed()].map((one) => textOf(one, "@file"));
    const [summary, details] = failure ? [textOf(failure, "@message"), textOf(failure, "#text")] : ["", ""];
    return {
      names: group && group !== name ? [group, name] : [name],
      file: [...paths, group].filter(Boolean).map(locate).find(Boolean),
      status: failure ? "failed" : test.skipped ? "skipped" : "passed",
      message: details.startsWith(summary) ? details : `${summary}\n${details}`,
    };
  });
  return [...own, ...inner.flatMap((suite) => testsIn(suite, [...suites, suite], locate))];
}

function locate(file: string, folders: string[]): string | undefined {
  return folders.map((folder) => resolve(folder, file)).find(isFile);
}

function isFile(path: string): boolean {
  try {
    return lstatSync(path).isFile();
  } catch {
    return false;
  }
}
