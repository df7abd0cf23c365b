// Tells tests from other files, and the language of a file, by their paths alone.

import { posix } from "node:path";
import { foldersUpFrom, type Tree } from "./tree.ts";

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
/** Holds specifications in prose as often as it holds tests. */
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
export interface Census {
  hasTests(language: Language, folder: string): boolean;
  hasCode(language: Language, folder: string): boolean;
}

/** `alsoTests` are files that are run as tests whatever their names. */
export function takeCensus(tree: Tree, alsoTests: ReadonlySet<string>): Census {
  const code = new Set<string>();
  const tests = new Set<string>();
  for (const path of tree.paths) {
    const language = languageOf(path);
    if (!language || INSTALLED.test(path)) continue;
    // Any Rust file may hold tests.
    const holdsTests = language === "rust" || isTest(path) || alsoTests.has(path);
    for (const folder of foldersUpFrom(posix.dirname(path))) {
      code.add(`${language} ${folder}`);
      if (holdsTests) tests.add(`${language} ${folder}`);
    }
  }
  return {
    hasTests: (language, folder) => tests.has(`${language} ${folder}`),
    hasCode: (language, folder) => code.has(`${language} ${folder}`),
  };
}
