// Keeps the start and the end of a command's output, and splits it into lines, in bounded memory.

const HEAD = 8 * 1024;
const TAIL = 24 * 1024;
/** The rest of a longer line is dropped. It is well past what is kept of a test's message, so no secret is cut in two. */
const LONGEST_LINE = 16 * 1024;
/** What a workspace tool puts before each line: `packages/a test: `, `web:test: `, `[web] `. */
const WORKSPACE_PREFIX = /^(?:\S{1,200}[ :]test[\w:-]*: |\[[a-z\d@][^\]\s]*\]:? )/;

/** Takes text that is cut anywhere, and gives `read` each line as the program that wrote it did. */
export function splitIntoLines(read: (line: string) => void): { push(text: string): void; end(): void } {
  let unfinished = "";
  const give = (line: string): void => read(line.slice(0, LONGEST_LINE).replace(WORKSPACE_PREFIX, ""));
  return {
    push(text: string): void {
      const lines = (unfinished + text).split("\n");
      unfinished = (lines.pop() ?? "").slice(0, LONGEST_LINE);
      lines.forEach(give);
    },
    end: () => give(unfinished),
  };
}

export class BoundedOutput {
  #head = "";
  #tail = "";
  #total = 0;

  add(text: string): void {
    const room = HEAD - this.#head.length;
    this.#head += text.slice(0, room);
    this.#tail = (this.#tail + text.slice(room)).slice(-TAIL);
    this.#total += text.length;
  }

  /** What was kept, with a note in place of what was cut. */
  text(): string {
    if (this.#total <= HEAD + TAIL) return this.#head + this.#tail;
    // A cut may fall between the halves of one character.
    const start = this.#head.replace(/[\ud800-\udbff]$/, "");
    const end = this.#tail.replace(/^[\udc00-\udfff]/, "");
    return `${start}\n[… ${this.#total - start.length - end.length} characters cut …]\n${end}`;
  }
}
