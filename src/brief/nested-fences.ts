// Plans quote Markdown files that have fences of their own, with no longer fence around them. By the rules of Markdown the
// first inner fence's end then ends the quote, and each later fence is inside out, which hides the tasks between them.

const FENCE = /^[ \t]*(`{3,})[ \t]*([^`\s]*)[^`]*$/;
const TASK = /^#{1,6} [*_]*(?:task|goal)\b/i;

/** The text at the same length, with such inner fences blanked. It is unchanged unless that hides no task. */
export function withoutInnerFences(text: string): string {
  if (!/```[ \t]*(?:markdown|md)\b/i.test(text)) return text;
  const lines = text.split("\n");
  const [strict, nested] = [scan(lines, false), scan(lines, true)];
  if (nested.isOpen || nested.tasks < strict.tasks) return text;
  return lines.map((line, index) => (nested.inner.has(index) ? line.replaceAll("`", "'") : line)).join("\n");
}

function scan(lines: string[], nesting: boolean): { inner: Set<number>; tasks: number; isOpen: boolean } {
  const inner = new Set<number>();
  let open: { length: number; nests: boolean; depth: number } | null = null;
  let tasks = 0;
  for (const [index, line] of lines.entries()) {
    const [, ticks = "", language = ""] = (line.length < 200 && FENCE.exec(line)) || [];
    if (!open) {
      if (ticks) open = { length: ticks.length, nests: nesting && /^(?:markdown|md)$/i.test(language), depth: 0 };
      else if (TASK.test(line)) tasks++;
    } else if (ticks.length < open.length) continue;
    else if (open.nests && (language || open.depth > 0)) {
      open.depth += language ? 1 : -1;
      inner.add(index);
    } else if (!language) open = null;
  }
  return { inner, tasks, isOpen: open !== null };
}
