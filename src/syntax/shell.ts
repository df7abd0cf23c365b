// Splits shell text into its simple commands. It runs nothing, and takes every branch.

import { loadParser, type Node, Unparsable } from "./parser.ts";

export interface Command {
  /** Unquoted, with any `if` or `do` before them. A variable is left as `${name}`, and a substitution as `$()`. */
  words: string[];
  /** Files given as standard input, by `<` or by `cat … |`. */
  input: string[];
  /** Files that output is redirected to. */
  output: string[];
}

/** A nested list is a subshell: its `cd` does not last. */
export type Script = (Command | Script)[];

const SUBSHELL = /^(?:subshell|command_substitution|process_substitution)$/;
/** Nodes in which an operator or a line break does not end the command. */
const UNSPLIT = /^(?:string|array|test_command|binary_expression|heredoc_body)$|expansion$/;
/** The grammar reads the backticks between two substitutions as one token. */
const SEPARATOR = /^(?:[;&|]+|[()]|``)$/;
/** A comment, or a line with control characters, as binary data has. */
const NOT_CODE = /^[ \t]*#|[^\P{Cc}\t\r]/u;
const ROUGH_WORD = /([<>]*)[ \t|]*((?:"[^"]*"|'[^']*'|[^\s<>]){1,4096})/g;
const DEEPEST_SUBSHELL = 20;

/**
 * The grammar fails on some valid shell, and may then hide any later command. Such text is read in two more ways, and
 * the result has all three readings: it may repeat a command, or hold one that a shell would not run.
 */
export async function parseShell(text: string): Promise<Script> {
  const source = text.replaceAll("\r\n", "\n");
  const parse = await loadParser("bash");
  const lines = source.replaceAll("\\\n", "").split("\n");
  const readLine = (line: string): Script => parse(line, (root) => readScript([root], line));
  try {
    return parse(source, (root) => {
      const script = readScript([root], source);
      return root.hasError ? [script, lines.flatMap(readLine), splitAtOperators(lines)] : script;
    });
  } catch (error) {
    if (error instanceof Unparsable) return splitAtOperators(lines);
    throw error;
  }
}

/** Needs no grammar. Every operator ends a command, even inside quotes, so no quote can hide what follows it. */
function splitAtOperators(lines: string[]): Script {
  const script: Script = [];
  const subshells: Script[] = [];
  const code = lines.filter((line) => !NOT_CODE.test(line)).join("\n");
  for (const [piece] of code.matchAll(/[()]|(?:>[&|]|[^\n;&|()`]){1,65536}/g)) {
    const current = subshells.at(-1) ?? script;
    if (piece === ")") subshells.pop();
    else if (piece !== "(") current.push(splitAtSpaces(piece));
    else if (subshells.length < DEEPEST_SUBSHELL) {
      const subshell: Script = [];
      current.push(subshell);
      subshells.push(subshell);
    }
  }
  return script;
}

function splitAtSpaces(text: string): Command {
  const command: Command = { words: [], input: [], output: [] };
  for (const [, redirect = "", word = ""] of text.replace(/\d?>&\S*|\b\d(?=>)/g, "").matchAll(ROUGH_WORD)) {
    const list = redirect === "" ? command.words : redirect.startsWith(">") ? command.output : command.input;
    list.push(word.replace(/["'\\]/g, "").replace(/\$(\w+)/g, (_, name) => `\${${name}}`));
  }
  return command;
}

/**
 * Goes by the order of the nodes and not by their `command` parents, which the grammar gets wrong in places: it can
 * join the line after a pipeline to it, and it gives the redirection in `a && b > c` to the whole list.
 */
function readScript(nodes: Node[], source: string): Script {
  const script: Script = [];
  let command: Command = { words: [], input: [], output: [] };
  let lastWordIn: string[] | null = null;
  let nextWordIn = command.words;
  let end = 0;
  const endCommand = (input: string[] = []): void => {
    script.push(command);
    command = { words: [], input, output: [] };
    [lastWordIn, nextWordIn] = [null, command.words];
  };
  for (const node of nodes.flatMap(piecesOf)) {
    const gap = source.slice(end, node.startIndex).replaceAll("\\\n", "");
    end = node.endIndex;
    if (gap.includes("\n") || node.text.startsWith("\n")) endCommand();
    script.push(...subshellsIn(node).map((subshell) => readScript(subshell.children.slice(1, -1), source)));
    if (/^(?:comment|file_descriptor|heredoc_body|heredoc_end|subshell)$/.test(node.type)) continue;
    if (SEPARATOR.test(node.type)) {
      endCommand(node.type === "|" && command.words[0] === "cat" ? command.words.slice(1) : []);
    } else if (/^&?[<>]/.test(node.type)) {
      const writes = /^&?>[>|]?$/.test(node.type);
      [lastWordIn, nextWordIn] = [null, writes ? command.output : node.type === "<" ? command.input : []];
    } else if (lastWordIn && gap === "") {
      lastWordIn.push(lastWordIn.pop() + unquote(node));
    } else {
      nextWordIn.push(unquote(node));
      [lastWordIn, nextWordIn] = [nextWordIn, command.words];
    }
  }
  return [...script, command];
}

/** The operators and the parts of words in a node, in order. */
function piecesOf(node: Node): Node[] {
  const isWhole = node.childCount === 0 || SUBSHELL.test(node.type) || UNSPLIT.test(node.type);
  return isWhole || node.firstChild?.type === "((" ? [node] : node.children.flatMap(piecesOf);
}

function subshellsIn(node: Node): Node[] {
  return SUBSHELL.test(node.type) ? [node] : node.namedChildren.flatMap(subshellsIn);
}

function unquote({ type, text, children, startIndex }: Node): string {
  if (SUBSHELL.test(type)) return "$()";
  if (type === "simple_expansion") return text.replace(/\$(.*)/s, (_, name) => `\${${name}}`);
  if (type === "raw_string" || type === "ansi_c_string") return text.slice(text.indexOf("'") + 1, -1);
  if (type !== "string") return text.replace(/^\n+|\\(.)/gs, "$1");
  let inside = text;
  for (const child of children.filter((child) => child.childCount > 0).reverse())
    inside =
      inside.slice(0, child.startIndex - startIndex) + unquote(child) + inside.slice(child.endIndex - startIndex);
  return inside.slice(1, -1).replace(/\\(?:\n|([$`"\\]))/g, "$1");
}
