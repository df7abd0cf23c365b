// Keeps the start and the end of a command's output, in bounded memory.

const HEAD = 8 * 1024;
const TAIL = 24 * 1024;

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
