// What the gateway has brought for one channel or thread, and whether it may have missed something.

import type { APIMessage } from "discord.js";

const RETRY_MS = 60_000;

export class Inbox {
  readonly messages: APIMessage[] = [];
  /** How often messages may have been missed, and how many of those times the history has made up for. */
  gaps = 1;
  filled = 0;
  /** The history was refused a moment ago. */
  refused = false;
  readonly #wake: () => void;

  constructor(wake: () => void) {
    this.#wake = wake;
  }

  hear(message: APIMessage): void {
    this.messages.push(message);
    this.#wake();
  }

  catchUp(): void {
    this.gaps++;
    this.#wake();
  }

  tryLater(): void {
    this.refused = true;
    setTimeout(() => {
      this.refused = false;
      this.#wake();
    }, RETRY_MS).unref();
  }
}
