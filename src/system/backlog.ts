// Counts the agents' output that this process has read and not yet stored. When the store is slower than an agent, the
// agent is made to wait, so that memory stays bounded however much it prints.

const MOST_CHARACTERS = 2 << 20;

class Backlog {
  #characters = 0;
  readonly #waiting: (() => void)[] = [];

  /** Null while under the limit. Otherwise a promise that resolves once it is under again. */
  get full(): Promise<void> | null {
    return this.#characters > MOST_CHARACTERS ? new Promise((resolve) => this.#waiting.push(resolve)) : null;
  }

  /** Counts that much until `stored` settles. */
  add(characters: number, stored: Promise<unknown>): void {
    const remove = (): void => {
      this.#characters -= characters;
      if (this.#characters <= MOST_CHARACTERS) for (const resolve of this.#waiting.splice(0)) resolve();
    };
    this.#characters += characters;
    stored.then(remove, remove);
  }
}

export const backlog = new Backlog();
