// Keeps our parts of a pull request's description up to date, beside the repository's template and what people write.

import { createHash } from "node:crypto";
import { fromMarkdown } from "mdast-util-from-markdown";
import { toString as textOf } from "mdast-util-to-string";
import { paragraphs } from "../core/words.ts";
import type { Tree } from "../git/trees.ts";

export interface PullParts {
  changes: string;
  proof: string;
}

const PARTS = ["changes", "proof"] as const;
const HEADINGS = { changes: /summary|description|what|changes|overview/i, proof: /test|verif|evidence|proof|valid/i };
const TEMPLATES = [".github/", ".gitea/", ".forgejo/", "", "docs/"].flatMap((folder) =>
  ["md", "txt"].map((ending) => `${folder}pull_request_template.${ending}`),
);

/** Empty if it has none. Gitea's may start with front matter, which is no part of the text. */
export async function templateIn(tree: Tree): Promise<string> {
  const paths = new Map(
    [...tree.paths].flatMap((path) => (/template\.\w+$/i.test(path) ? [[path.toLowerCase(), path]] : [])),
  );
  const path = TEMPLATES.map((wanted) => paths.get(wanted)).find(Boolean);
  const text = (path && (await tree.read(path))) || "";
  return text.replace(/\r\n?/g, "\n").replace(/^\ufeff?---\n(?=\w+:)[\s\S]*?\n---\n/, "");
}

/** Each part goes below the template's heading for it. The template's boxes are for a person to tick. */
export function firstBody(template: string, parts: PullParts): string {
  const headings = fromMarkdown(template).children.filter(({ type }) => type === "heading");
  const below = (pattern: RegExp, other?: number): number | undefined =>
    headings.find((one) => pattern.test(textOf(one)) && one.position?.end.offset !== other)?.position?.end.offset;
  const tested = below(HEADINGS.proof);
  const changes = below(HEADINGS.changes, tested) ?? 0;
  const places = [
    { at: changes, text: framed("changes", parts.changes) },
    { at: tested ?? changes, text: framed("proof", parts.proof) },
  ].sort((a, b) => a.at - b.at);
  const pieces = places.flatMap(({ at, text }, index) => [template.slice(places[index - 1]?.at ?? 0, at), text]);
  return paragraphs(...[...pieces, template.slice(places.at(-1)?.at)].map((piece) => piece.replace(/^\n+|\n+$/g, "")));
}

/** Lines that a person added to one of our parts, or changed there, are kept below it. */
export function updatedBody(body: string, parts: PullParts): string {
  return PARTS.reduce((text, name) => {
    const opening = `<!-- steadyhand: ${name} -->`;
    const closing = new RegExp(`<!-- /steadyhand: ${name} ([\\w-]*) -->`).exec(text);
    const start = closing ? text.lastIndexOf(opening, closing.index) : -1;
    if (!closing || start < 0) return paragraphs(text.trimEnd(), framed(name, parts[name]));
    const ours = new Set(closing[1]?.match(/.{4}/g));
    const lines = text.slice(start + opening.length, closing.index).split("\n");
    const theirs = lines.filter((line) => !line.trim() || !ours.has(digestOf(line))).join("\n");
    const kept = theirs.replace(/\n{3,}/g, "\n\n").replace(/^\n+|\s+$/g, "");
    return (
      text.slice(0, start) + paragraphs(framed(name, parts[name]), kept) + text.slice(closing.index + closing[0].length)
    );
  }, body);
}

/** The closing mark has a digest of each line, by which ours are told from a person's later. */
function framed(name: string, text: string): string {
  const digests = new Set(text.split("\n").map(digestOf));
  return paragraphs(`<!-- steadyhand: ${name} -->`, text, `<!-- /steadyhand: ${name} ${[...digests].join("")} -->`);
}

/** In letters and digits alone, since two hyphens could end the comment. */
function digestOf(line: string): string {
  return createHash("sha256").update(line.trim()).digest("base64").replace(/\W/g, "").slice(0, 4);
}
