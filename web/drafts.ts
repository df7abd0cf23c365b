// What the user has written and not sent. It survives navigation, and its text survives a reload too.

import { Cell, oneEach, storedCell, useCell } from "./cell.ts";

export interface Picture {
  id: string;
  name: string;
  mimeType: string;
  /** Base64. */
  data: string;
}

export const draftText = oneEach((name) => storedCell("sessionStorage", `draft.${name}`));
export const draftPictures = oneEach(() => new Cell<Picture[]>([]));

export function useDraft(name: string): [string, (text: string) => void] {
  const cell = draftText(name);
  return [useCell(cell), cell.set];
}

/** Takes what was sent out of a draft, and leaves whatever was added meanwhile. */
export function clearSent(name: string, text: string, pictures: readonly Picture[] = []): void {
  const now = draftText(name).get();
  if (now.startsWith(text)) draftText(name).set(now.slice(text.length).trimStart());
  const held = draftPictures(name);
  held.set(held.get().filter((picture) => !pictures.includes(picture)));
}

export function urlOf({ mimeType, data }: Picture): string {
  return `data:${mimeType};base64,${data}`;
}

/** `crypto.randomUUID` is missing where the page is reached over plain HTTP at another address. */
export function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
