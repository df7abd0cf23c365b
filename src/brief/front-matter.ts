// Reads past the YAML or TOML front matter that note apps and site generators put on top, and takes its title.

import type { Source } from "./source.ts";

/** Front matter starts with a key, perhaps under comments. Any other `---` on the first line is a horizontal rule. */
const FRONT_MATTER =
  /^\s*(?:---|\+\+\+)[ \t]*\n(?:#.*\n|\n)*[\w"'][\w"' .-]*[:=][\s\S]*?\n(?:---|\+\+\+|\.\.\.)[ \t]*(?:\n|$)/;

/** `end` is where the Markdown starts. */
export function readFrontMatter(source: Source): { title: string; end: number } {
  const matter = FRONT_MATTER.exec(source.text)?.[0] ?? "";
  if (/^#+\s*(goal|task)[ \d]*:/im.test(matter)) return { title: "", end: 0 };
  const check = matter.search(/^checks?[ \t]*[:=]/im);
  if (check >= 0) {
    throw source.refusal(check, "a check in front matter would not run. Write Check: `the command` below it.");
  }
  return { title: unquote(/^title[ \t]*[:=](.*)/im.exec(matter)?.[1]?.trim() ?? ""), end: matter.length };
}

/** Empty for a value that goes on over several lines. */
function unquote(value: string): string {
  const double = /^"((?:[^"\\]|\\.)*)"/.exec(value)?.[1];
  const single = /^'((?:[^']|'')*)'/.exec(value)?.[1];
  const plain = /^[>|]/.test(value) ? "" : value.replace(/(^|\s)#.*/, "");
  return (double?.replace(/\\(["\\])/g, "$1") ?? single?.replaceAll("''", "'") ?? plain).trim();
}
