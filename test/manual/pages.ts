// The manual, and the texts that harnesses get, as parsed Markdown. A new page is found by itself.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { parse } from "shell-quote";

export const ROOT = join(import.meta.dirname, "../..");

export function filesUnder(folder: string, ending: string): string[] {
  const names = readdirSync(join(ROOT, folder), { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(ending)).map((name) => join(folder, name));
}

export const MANUAL = ["README.md", "CHANGELOG.md", "CONTRIBUTING.md", ...filesUnder("docs", ".md")];
export const PAGES = [...MANUAL, ...filesUnder("assets", ".md")];

const flatten = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(flatten) : [])];

const parsed = new Map<string, Nodes[]>();

export function nodesOf(page: string): Nodes[] {
  const nodes = parsed.get(page) ?? flatten(fromMarkdown(readFileSync(join(ROOT, page), "utf8")));
  parsed.set(page, nodes);
  return nodes;
}

export function blocksOf(page: string, ...languages: string[]): string[] {
  return nodesOf(page).flatMap((node) =>
    node.type === "code" && languages.includes(node.lang ?? "") ? node.value : [],
  );
}

/** The links and pictures of a page that lead into this project, each with the file that it names. */
export function linksOf(page: string): { url: string; target: string; anchor: string | undefined }[] {
  const urls = nodesOf(page).flatMap((node) => ("url" in node && !/^\w+:/.test(node.url) ? node.url : []));
  return urls.map((url) => {
    const [path, anchor] = url.split("#");
    return { url, target: path ? join(dirname(page), path) : page, anchor };
  });
}

/** The arguments of each steadyhand command in some lines of shell. */
export function commandsIn(script: string): string[][] {
  const lines = script.replaceAll("\\\n", " ").split("\n");
  const substituted = [...script.matchAll(/\$\((steadyhand [^)]*)\)/g)].map(([, inner]) => inner);
  return [...lines, ...substituted].flatMap((line) => {
    const commands: string[][] = [[]];
    for (const word of parse(line.replace(/^\$ /, "").replace(/ 2>/g, " >"), (name) => `$${name}`)) {
      if (typeof word === "string") commands.at(-1)?.push(word);
      else if ("pattern" in word) commands.at(-1)?.push(word.pattern);
      else commands.push([]);
    }
    return commands
      .map((words) => words.slice(words.findIndex((word) => !/^\w+=/.test(word))))
      .flatMap(([program, ...args]) => (program === "steadyhand" ? [args] : []));
  });
}
