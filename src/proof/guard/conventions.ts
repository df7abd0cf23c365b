// Tells tests from other files, and the language of a file, by their paths alone.

import { posix } from "node:path";
import type { Tree } from "./tree.ts";

const EXTENSIONS = {
  js: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  python: /\.py$/,
  rust: /\.rs$/,
  go: /\.go$/,
  ruby: /\.rb$/,
  php: /\.php$/,
  jvm: /\.(?:java|kt|scala|groovy)$/,
  shell: /\.(?:sh|bash|bats)$/,
  other: /\.(?:c|cc|cpp|cs|swift|exs|dart|lua|zig|feature)$/,
};

export type Language = keyof typeof EXTENSIONS;

const TEST_FOLDER =
  /(?:^|\/)(?:[Tt]ests?|__(?:tests?|snapshots|mocks|fixtures)__|test[-_]?(?:data|fixtures|utils|helpers)|(?:unit|integration|e2e)[-_]tests?|e2e|cypress|[\w.]+\.Tests?|src\/\w+Test|spec\/fixtures|features\/(?:step_definitions|steps|support))\//;
/** A `spec` folder may hold prose and not tests. */
const SPEC_FOLDER = /(?:^|\/)specs?\//;
const TEST_CODE =
  /[._-](?:tests?|spec|test-d|cy)\.\w+$|^tests?\.\w+$|^test[_-]|[a-z\d](?:Tests?|IT)\.(?:java|kt|scala|groovy|cs|php|swift)$|^Test[A-Z]\w*\.java$|\.(?:bats|feature)$/;
const EXPECTED_OUTPUT = /\.(?:snap|snapshot|golden|ambr)$/;
const ABOUT_THE_FOLDER = /^(?:README(?:\.\w+)?|\.gitkeep)$/i;
const INSTALLED = /(?:^|\/)(?:node_modules|site-packages)\//;

export function languageOf(path: string): Language | undefined {
  return (Object.keys(EXTENSIONS) as Language[]).find((language) => EXTENSIONS[language].test(path));
}

/** Tests, and the helpers, fixtures and snapshots that are kept with them. */
export function isTest(path: string): boolean {
  const name = posix.basename(path);
  if (INSTALLED.test(path)) return false;
  if (ABOUT_THE_FOLDER.test(name)) return TEST_FOLDER.test(path) && /fixtures|data|snapshots/.test(path);
  if (TEST_FOLDER.test(path) || EXPECTED_OUTPUT.test(name)) return true;
  return (SPEC_FOLDER.test(path) || TEST_CODE.test(name)) && languageOf(name) !== undefined;
}

/** Says what a tree has in a folder or below it. */
export type FileIndex = Record<"hasTests" | "hasCode", (language: Language, folder: string) => boolean>;

/** `alsoTests` are files that are run as tests whatever their names. */
export function indexFiles(tree: Tree, alsoTests: ReadonlySet<string>): FileIndex {
  // Few changes need the index, so it is built at its first use.
  const answers = new Map<string, boolean>();
  const has = (what: "code" | "tests", language: Language, folder: string): boolean => {
    const counts = (path: string): boolean =>
      (folder === "." || path.startsWith(`${folder}/`)) &&
      languageOf(path) === language &&
      !INSTALLED.test(path) &&
      // Any Rust file may hold tests.
      (what === "code" || language === "rust" || isTest(path) || alsoTests.has(path));
    const question = `${what} ${language} ${folder}`;
    const answer = answers.get(question) ?? [...tree.paths].some(counts);
    answers.set(question, answer);
    return answer;
  };
  return { hasTests: has.bind(null, "tests"), hasCode: has.bind(null, "code") };
}
