// Makes text that agents or outsiders wrote safe to post: it pings nobody, closes no issue and hides nothing.

import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { JOINER, withoutClosing, withoutPings } from "../core/references.ts";

export function defuseTitle(title: string): string {
  return withoutPings(withoutClosing(title));
}

/** Code is left as it is, so that it can be copied. Only a closing word changes there too, since a squash makes it prose. */
export function defuse(markdown: string): string {
  let text = withoutClosing(markdown).replace(/<!--(?=\s*\/?steadyhand)/g, `<${JOINER}!--`);
  // Without its HTML, a text may have other code spans than it had.
  for (let before = ""; text !== before; ) {
    before = text;
    text = replaceOutside(text, isCode, (prose) =>
      prose
        .replace(/&(?=#|commat;|num;|excl;)/g, "&amp;")
        .replace(/<(?=[A-Za-z/!?])/g, "&lt;")
        .replace(/@(?!\u2060|\s)|(?<!&amp;)#(?=\d)|!(?=\d)/g, `$&${JOINER}`),
    );
  }
  return text;
}

/** In a table, a bar ends a code span. */
function isCode(node: Nodes): boolean {
  return node.type === "code" || (node.type === "inlineCode" && !node.value.includes("|"));
}

/** What a reader of the page does not see, and so has not agreed to: comments, unused links, and characters that take no room. */
export function withoutHiddenText(markdown: string): string {
  const visible = withoutInvisible(markdown);
  return replaceOutside(withoutUnusedLinks(visible), isCode, (prose) => prose.replace(/<!--[\s\S]*?(-->|$)/g, ""));
}

export function withoutInvisible(text: string): string {
  return text.replace(/[\u{e0000}-\u{e007f}\u200b\u2060-\u2064]/gu, "");
}

/** Such as `[//]: # (a note)`. */
function withoutUnusedLinks(markdown: string): string {
  const all = (node: Nodes): Nodes[] => [node, ...("children" in node ? node.children.flatMap(all) : [])];
  const nodes = all(fromMarkdown(markdown));
  const used = new Set(nodes.flatMap((node) => ("referenceType" in node ? node.identifier : [])));
  // Only the first of a name is used.
  const unused = nodes.filter((node) => node.type === "definition" && !used.delete(node.identifier));
  return unused.reduceRight(
    (text, { position }) => text.slice(0, position?.start.offset) + text.slice(position?.end.offset),
    markdown,
  );
}

function replaceOutside(markdown: string, isKept: (node: Nodes) => boolean, replace: (text: string) => string): string {
  const kept = (node: Nodes): Nodes[] =>
    isKept(node) ? [node] : "children" in node ? node.children.flatMap(kept) : [];
  let [result, done] = ["", 0];
  for (const { position } of kept(fromMarkdown(markdown))) {
    const [start, end] = [position?.start.offset ?? done, position?.end.offset ?? done];
    result += replace(markdown.slice(done, start)) + markdown.slice(start, end);
    done = end;
  }
  return result + replace(markdown.slice(done));
}
