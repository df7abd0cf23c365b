// Guards the settings of test runners and checkers, and the lines of other settings that decide how checks are run.

import { posix } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { loadParser, tokensOf } from "../../syntax/parser.ts";
import { type Context, readBoth, settingsMatter } from "./context.ts";
import type { Language } from "./conventions.ts";
import { TOOLS } from "./tools.ts";
import { type Change, changePhrase, type GuardedFile, wholeFile } from "./tree.ts";

/** A file that honest work changes often, of which only some passages bear on checks. */
interface SharedFile {
  path: RegExp;
  /** The passages count only if the base has tests in this language where the file is. Unset: they always count. */
  language?: Language;
  passages(text: string): string[] | Promise<string[]>;
}

const matching =
  (pattern: RegExp) =>
  (text: string): string[] =>
    (text.match(pattern) ?? []).map((passage) => passage.replace(/\s+/g, ""));

/** Blocks such as `tasks.named("test") { … }`. TypeScript's grammar finds Gradle's strings, comments and braces too. */
async function gradleTestBlocks(text: string): Promise<string[]> {
  const parse = await loadParser("typescript");
  return [...text.matchAll(/\b[tT]est\b[^\n{]*(?=\{)/g)].map((found) => {
    const tokens = parse(text.slice(found.index + found[0].length), tokensOf);
    let end = 0;
    for (let depth = 0; end < tokens.length && (end === 0 || depth > 0); end++)
      depth += Number(/^\$?\{$/.test(tokens[end] ?? "")) - Number(tokens[end] === "}");
    return tokens.slice(0, end).join("");
  });
}

export async function viteTestSettings(text: string): Promise<string[]> {
  const pairs = (await loadParser("typescript"))(text, (root) => root.descendantsOfType("pair").map(tokensOf));
  return pairs.filter(([key]) => key === "test" || key === '"test"').map((pair) => pair.slice(1).join(" "));
}

const SHARED_FILES: SharedFile[] = [
  {
    path: /(?:^|\/)\.(?:npmrc|yarnrc(?:\.yml)?)$|(?:^|\/)pnpm-workspace\.yaml$/,
    passages: matching(
      /^[ \t"']*(?:script-?shell|node-?options|shell-?emulator|if-?present|ignore-?scripts|yarn-?path|(?:prefix|workspaces?|filter)(?=[ [=])).*/gim,
    ),
  },
  {
    path: /(?:^|\/)\.cargo\/config(?:\.toml)?$/,
    language: "rust",
    passages: matching(
      /^[^#\n]*(?:\b(?:runner|rustc|rustdoc|rustc-[\w-]*wrapper)"?\s*=|--cfg|--cap-lints).*|^\[alias\][^[]*/gm,
    ),
  },
  { path: /(?:^|\/)vite\.config\.\w+$/, language: "js", passages: viteTestSettings },
  { path: /(?:^|\/)bunfig\.toml$/, language: "js", passages: matching(/^\[test\](?:\n(?!\[).*)*|^preload.*/gm) },
  {
    path: /(?:^|\/)pom\.xml$/,
    language: "jvm",
    passages: matching(
      /<(?:skipTests|skipITs|maven\.test\.[\w.]+|testFailureIgnore|testSourceDirectory)>[^<]*|(?<=maven-(?:surefire|failsafe)-plugin(?:(?!<\/plugin>)[\s\S])*)<configuration>[\s\S]*?<\/configuration>/g,
    ),
  },
  { path: /(?:^|\/)\.mvn\/maven\.config$/, language: "jvm", passages: matching(/\S*test\S*/gi) },
  {
    path: /(?:^|\/)build\.gradle(?:\.kts)?$/,
    language: "jvm",
    passages: async (text) => [
      ...(await gradleTestBlocks(text)),
      ...matching(/\btest\.(?:enabled|ignoreFailures|onlyIf|exclude).*/g)(text),
    ],
  },
];

export function guardToolSettings(change: Change, context: Context): GuardedFile | null {
  const tool = TOOLS.find((tool) => {
    const folder = tool.settingsFolder(change.path);
    return folder !== null && settingsMatter(tool, folder, change.kind === "added", context);
  });
  return tool ? wholeFile(change.path, `a settings file of ${tool.name} ${changePhrase(change)}`) : null;
}

export async function guardSharedSettings(change: Change, context: Context): Promise<GuardedFile | null> {
  const file = SHARED_FILES.find(({ path }) => path.test(change.path));
  const folder = posix.dirname(change.path.replace(/\.(?:cargo|mvn)\//, ""));
  if (!file || (file.language && !context.index.hasTests(file.language, folder))) return null;
  const [before, after] = await Promise.all((await readBoth(change, context)).map(file.passages));
  return isDeepStrictEqual(before, after) ? null : wholeFile(change.path, "settings for how checks run were changed");
}
