// What the user has written and not sent. It survives navigation and a reload, and goes once the server has it.

import { oneEach, storedCell, storedList, useCell } from "./cell.ts";

export const draftText = oneEach((name) => storedCell("sessionStorage", `draft.${name}`));

export function useDraft(name: string): [string, (text: string) => void] {
  const cell = draftText(name);
  return [useCell(cell), cell.set];
}

/** Takes what was sent out of a draft, and leaves whatever was added meanwhile. */
export function clearSent(name: string, text: string): void {
  const now = draftText(name).get();
  if (now.startsWith(text)) draftText(name).set(now.slice(text.length).trimStart());
}

/** What was posted from a draft, and may or may not have reached the server. It survives a reload too. */
export class Unconfirmed<Message extends { text: string }> {
  readonly #posted;

  constructor(draft: string) {
    this.#posted = storedList<{ key: string; message: Message }>(`posted.${draft}`);
  }

  /** Notes a message as posted. One that is posted again keeps its key, and so is taken once. */
  keyFor(message: Message): string {
    const all = this.#posted.get();
    const same = all.find((each) => JSON.stringify(each.message) === JSON.stringify(message));
    if (same) return same.key;
    const key = randomId();
    this.#posted.set([...all, { key, message }]);
    return key;
  }

  /** Removes and returns those of which it is now known whether the server has them. */
  settle(isKnown: (key: string, message: Message) => boolean): Message[] {
    const known = this.#posted.get().filter(({ key, message }) => isKnown(key, message));
    if (known.length > 0) this.#posted.set(this.#posted.get().filter((each) => !known.includes(each)));
    return known.map(({ message }) => message);
  }

  has(key: string): boolean {
    return this.#posted.get().some((each) => each.key === key);
  }

  all(): Message[] {
    return this.#posted.get().map(({ message }) => message);
  }
}

/** `crypto.randomUUID` is missing where the page is reached over plain HTTP at another address. */
export function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
