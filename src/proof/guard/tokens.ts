// Reads Rust or JavaScript as nested tokens, so that code can be compared whatever its layout and comments.

/** What stands between a pair of brackets. */
export interface Group {
  open: string;
  tokens: Token[];
}

export type Token = string | Group;

const COMMENT = String.raw`\/\/.*|\/\*[\s\S]*?\*\/`;
const WORD_OR_SIGN = String.raw`[\w$]+|\S`;
const LITERALS = {
  rust: String.raw`[bc]?r(#*)"[\s\S]*?"\1|"(?:\\[\s\S]|[^"\\])*"|'(?:\\.[^']*|[^'\\])'`,
  js: String.raw`(["'\x60])(?:\\[\s\S]|(?!\1)[^\\])*\1|(?<=[(,=:] ?)\/(?:\\.|[^/\\\n])+\/`,
};

export function parseCode(text: string, language: keyof typeof LITERALS): Token[] {
  const top: Token[] = [];
  const enclosing: Token[][] = [];
  let current = top;
  for (const [token] of text.matchAll(new RegExp(`${COMMENT}|${LITERALS[language]}|${WORD_OR_SIGN}`, "gu"))) {
    if (/^\/[/*]/.test(token)) continue;
    if (/^[([{]$/.test(token)) {
      const group: Group = { open: token, tokens: [] };
      current.push(group);
      enclosing.push(current);
      current = group.tokens;
    } else if (/^[)\]}]$/.test(token)) current = enclosing.pop() ?? top;
    else current.push(language === "js" ? token.replace(/^'(.*)'$/s, '"$1"') : token);
  }
  return top;
}

/** One line that is the same for two pieces of code if they differ only as a formatter would make them. */
export function flatten(tokens: Token[]): string {
  return tokens
    .filter((token) => token !== "," && token !== ";")
    .map((token) => (typeof token === "string" ? token : `${token.open} ${flatten(token.tokens)} )`))
    .join(" ");
}

export function isGroup(token: Token | undefined, open: string): token is Group {
  return typeof token === "object" && token.open === open;
}
