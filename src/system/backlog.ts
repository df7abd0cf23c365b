// Counts the agents' output that this process has read and not yet stored. When the store is slower than an agent, the
// agent is made to wait, so that memory stays bounded however much it prints.

const MOST_CHARACTERS = 2 << 20;

class Backlog {
  #characters = 0;
  #room: { made: Promise<void>; make(): void } | null = null;

  /** Null while there is room, and otherwise resolves when there is again. */
  get full(): Promise<void> | null {
    return this.#room?.made ?? null;
  }

  /** Counts that much until `stored` settles. */
  add(characters: number, stored: Promise<unknown>): void {
    const remove = (): void => this.#change(-characters);
    this.#change(characters);
    stored.then(remove, remove);
  }

  #change(by: number): void {
    this.#characters += by;
    if (this.#characters <= MOST_CHARACTERS) {
      this.#room?.make();
      this.#room = null;
    } else if (!this.#room) {
      let make = (): void => {};
      const made = new Promise<void>((resolve) => {
        make = resolve;
      });
      this.#room = { made, make };
    }
  }
}

export const backlog = new Backlog();
