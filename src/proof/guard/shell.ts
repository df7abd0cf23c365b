// Splits shell text into its simple commands. It runs nothing, and takes every branch.

import { type ParseEntry, parse } from "shell-quote";

export interface Command {
  /** Variables are left as `${name}`, and globs as written. */
  words: string[];
  /** Files given as standard input, by `<` or by `cat … |`. */
  input: string[];
}

/** A nested list is a subshell: its `cd` does not last. */
export type Script = (Command | Script)[];

const HERE_DOCUMENT = /<<-?[ \t]*(["']?)(\w+)\b\1(.*)\n[\s\S]*?^[ \t]*\2$/gm;
/** Quotes come first, so that what follows is matched only outside them. */
const LAYOUT = /'[^']*'|"(?:\\[\s\S]|[^"\\])*"|\\[\s\S]|(?<!\S)#.*|#|\n|(?<!\S)\d(?=[<>])/g;

export function parseShell(text: string): Script {
  const tokens = tokenize(text).reverse();
  // A `case` pattern ends with a `)` that closes nothing. Reading goes on after it.
  const script: Script = [];
  while (tokens.length > 0) script.push(...readUntilClosed(tokens));
  return script;
}

/** Leaves unknown variables as they are, unless they have a default. */
export function expand(word: string, variables: ReadonlyMap<string, string>): string {
  return word.replace(
    /\$\{(\w+)(?::?[-=]([^}]*))?\}/g,
    (whole: string, name: string, fallback?: string) => variables.get(name) ?? fallback ?? whole,
  );
}

/** shell-quote reads one line: it takes a line break for a space, and any `#` for a comment that never ends. */
export function tokenize(text: string): ParseEntry[] {
  const line = text
    .replaceAll("\r\n", "\n")
    .replace(HERE_DOCUMENT, "$3")
    .replace(LAYOUT, (piece: string, at: number, whole: string) => {
      if (piece === "\n") return " ; ";
      if (piece === "#" && /\S/.test(whole.charAt(at - 1))) return "\\#";
      return piece === "\\\n" || /^[#\d]/.test(piece) ? "" : piece;
    })
    .replace(/`([^`]*)`/g, "$($1)");
  const variable = (name: string): string => (name ? `\${${name}}` : "$");
  try {
    return parse(line, variable);
  } catch {
    return parse(line.replace(/\$+\{/g, "{"), variable); // a broken substitution hides no other command
  }
}

/** Null for an operator. */
export function wordIn(token: ParseEntry): string | null {
  if (typeof token === "string") return token;
  return "pattern" in token ? token.pattern : null;
}

/** Takes tokens from the end of `tokens`. */
function readUntilClosed(tokens: ParseEntry[]): Script {
  const script: Script = [];
  let command: Command = { words: [], input: [] };
  let redirection = "";
  for (let token = tokens.pop(); token !== undefined; token = tokens.pop()) {
    const word = wordIn(token);
    if (word !== null) {
      if (redirection === "<") command.input.push(word);
      if (!redirection) command.words.push(word);
      redirection = "";
      for (const [, quoted = ""] of word.matchAll(/\$\(((?:[^()]|\([^()]*\))*)\)/g)) script.push(parseShell(quoted));
      continue;
    }
    const { op } = token as { op?: string };
    if (op === ")") break;
    if (op?.endsWith("(")) script.push(readUntilClosed(tokens));
    else if (op && /[<>]/.test(op)) redirection = op;
    else {
      script.push(command);
      command = { words: [], input: op === "|" && command.words[0] === "cat" ? command.words.slice(1) : [] };
    }
  }
  return [...script, command];
}
