// The Markdown that the reference is made of.

export const code = (text) => `\`${text}\``;
export const blocks = (...parts) => parts.flat(Infinity).filter(Boolean).join("\n\n");

/** Text written for a terminal, which Markdown must not take for tags, emphasis or mathematics. */
export function plain(text = "") {
  return text.replace(/`[^`]*`|[<*$]/g, (found) => (found.length > 1 ? found : `\\${found}`));
}

export function sentence(text) {
  return plain(text.replace(/^[a-z]/, (first) => first.toUpperCase()).replace(/(?<![.?])$/, "."));
}

export function table(heads, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replaceAll("|", "\\|")).join(" | ")} |`;
  return rows.length > 0 && [heads, heads.map(() => "---"), ...rows].map(line).join("\n");
}
