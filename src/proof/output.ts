// Keeps the start and the end of a command's output, in bounded memory.

const HEAD = 8 * 1024;
const TAIL = 24 * 1024;

export interface BoundedOutput {
  add(text: string): void;
  /** What was kept, with a note in place of what was cut. */
  text(): string;
}

export function createBoundedOutput(): BoundedOutput {
  let head = "";
  let tail = "";
  let total = 0;
  return {
    add(text: string): void {
      const room = HEAD - head.length;
      head += text.slice(0, room);
      tail = (tail + text.slice(room)).slice(-TAIL);
      total += text.length;
    },
    text(): string {
      if (total <= HEAD + TAIL) return head + tail;
      // A cut may fall between the halves of one character.
      const start = head.replace(/[\ud800-\udbff]$/, "");
      const end = tail.replace(/^[\udc00-\udfff]/, "");
      return `${start}\n[… ${total - start.length - end.length} characters cut …]\n${end}`;
    },
  };
}
