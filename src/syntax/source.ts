// Reads a source file as a plain tree without layout or comments, so that two versions of it can be compared and edited.

import { type Grammar, loadParser, type Node } from "./parser.ts";

export interface Syntax {
  /** The grammar's name for it. A Rust item and the attributes above it make one node of type `attributed`. */
  type: string;
  /** What it is to its parent, such as `condition`. */
  field: string | null;
  /** False for keywords and operators. */
  named: boolean;
  text: string;
  start: number;
  end: number;
  parent: Syntax | null;
  children: Syntax[];
  /** The same for two nodes from one reader if, and only if, they are the same code. */
  shape: number;
}

/** Throws `Unparsable`. Bad syntax gives `ERROR` nodes. */
export type ReadSource = (text: string) => Syntax;

/** Puts `text` in place of a range. */
export interface Splice {
  start: number;
  end: number;
  text: string;
}

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.(?:[cm]?js|[jt]sx)$/, "tsx"],
  [/\.(?:[cm]?ts|vue|svelte)$/, "typescript"],
  [/\.py$/, "python"],
  [/\.rs$/, "rust"],
  [/\.go$/, "go"],
];
const PUNCTUATION = /^(?:[,;(){}[\]\n\0]|line_continuation|empty_statement)$/;
/** Comments that a compiler or a test runner obeys. */
const DIRECTIVE = /^\/\/(?:go:| \+build)|@(?:vitest|jest)-environment|@ts-(?:nocheck|ignore|expect-error)/;
/** In a Go example, this comment and those after it are what it must print. */
const EXAMPLE_OUTPUT = /^\/[/*]\s*(?:unordered )?output:/i;

export function grammarOf(path: string): Grammar | undefined {
  return GRAMMARS.find(([pattern]) => pattern.test(path))?.[1];
}

/** Null for a language that has no grammar here. */
export async function sourceReader(path: string): Promise<ReadSource | null> {
  const grammar = grammarOf(path);
  if (!grammar) return null;
  const parse = await loadParser(grammar);
  const shapes = new Map<string, number>();
  return (text) => parse(codeIn(path, text), (root) => copyTree(root, text, grammar, shapes));
}

/** Blanks out all but the scripts of a Vue or Svelte file, and keeps every position. */
export function codeIn(path: string, text: string): string {
  if (!/\.(?:vue|svelte)$/.test(path)) return text;
  return text.replace(/(?:^|<\/script>).*?(?:<script\b.*?>\s|$)/gs, (markup) => markup.replace(/./g, " "));
}

function copyTree(root: Node, source: string, grammar: Grammar, shapes: Map<string, number>): Syntax {
  const cursor = root.walk();
  const finish = (node: Omit<Syntax, "text" | "shape" | "parent">): Syntax => {
    const text = source.slice(node.start, node.end);
    const key = `${node.type} ${contentOf(node, text)}`;
    if (!shapes.has(key)) shapes.set(key, shapes.size);
    const made: Syntax = { ...node, text, parent: null, shape: shapes.get(key) ?? 0 };
    for (const child of made.children) child.parent = made;
    return made;
  };
  const attachAttributes = (children: Syntax[]): Syntax[] => {
    const above: Syntax[] = [];
    return children.flatMap((child) => {
      above.push(child);
      if (child.type === "attribute_item" && child !== children.at(-1)) return [];
      const [start, all] = [above[0]?.start ?? 0, above.splice(0)];
      return all.length === 1 ? child : finish({ ...child, type: "attributed", start, children: all });
    });
  };
  const copy = (): Syntax => {
    const { nodeType, currentFieldName: field, nodeIsNamed: named, startIndex: start, endIndex: end } = cursor;
    const type = start === end && cursor.nodeIsMissing ? "ERROR" : nodeType;
    const children: Syntax[] = [];
    if (!type.endsWith("comment") && cursor.gotoFirstChild()) {
      let inOutput = false;
      do {
        const child = copy();
        const isComment = child.type.endsWith("comment");
        inOutput ||= isComment && grammar === "go" && EXAMPLE_OUTPUT.test(child.text);
        const isLayout = isComment
          ? !inOutput && !DIRECTIVE.test(child.text)
          : PUNCTUATION.test(child.type) && type !== "token_tree";
        if (child.type === "statement_list") for (const statement of child.children) children.push(statement);
        else if (!isLayout) children.push(child);
      } while (cursor.gotoNextSibling());
      cursor.gotoParent();
    }
    return finish({
      type,
      field,
      named,
      start,
      end,
      children: grammar === "rust" ? attachAttributes(children) : children,
    });
  };
  try {
    return copy();
  } finally {
    cursor.delete();
  }
}

function contentOf({ type, children }: Pick<Syntax, "type" | "children">, text: string): string {
  if (type === "string") return text.replace(/^(\w*)['"]|['"]$/g, '$1"');
  if (/string_literal$/.test(type)) return text;
  if (children.length === 0) return /^[([{]\s*[)\]}]$/.test(text) ? "" : text;
  return children.map(({ field, shape }) => `${field ?? ""}${shape}`).join(" ");
}

export function fieldOf(node: Syntax | undefined, field: string): Syntax | undefined {
  return node?.children.find((child) => child.field === field);
}

export function namedChildren(node: Syntax | undefined): Syntax[] {
  return node?.children.filter(({ named }) => named) ?? [];
}

/** The node and all that is in it, in the order of the text, without the nodes that `skip` names or what they hold. */
export function descendants(node: Syntax, skip?: (node: Syntax) => boolean): Syntax[] {
  const found: Syntax[] = [];
  const ahead = [node];
  for (let next = ahead.pop(); next; next = ahead.pop()) {
    if (skip?.(next)) continue;
    found.push(next);
    for (const child of next.children.toReversed()) ahead.push(child);
  }
  return found;
}

/** Nearest first. */
export function ancestors(node: Syntax): Syntax[] {
  const found: Syntax[] = [];
  for (let above = node.parent; above; above = above.parent) found.push(above);
  return found;
}

/** A statement without its `export`, `await`, decorators or attributes. */
export function unwrap(node: Syntax): Syntax {
  const wraps = /^(?:(?:expression|export)_statement|await_expression|decorated_definition|attributed)$/.test(
    node.type,
  );
  const inner = wraps && !fieldOf(node, "source") ? namedChildren(node).at(-1) : undefined;
  return inner ? unwrap(inner) : node;
}

/** The decorators or attributes of a statement. */
export function marksOf(node: Syntax): Syntax[] {
  return node.children.filter(({ type }) => type === "decorator" || type === "attribute_item");
}

/** The splices must not overlap. Those at one place are made in the order given. */
export function applySplices(text: string, splices: Splice[]): string {
  let [result, done] = ["", 0];
  for (const splice of splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
    result += text.slice(done, splice.start) + splice.text;
    done = splice.end;
  }
  return result + text.slice(done);
}
