// What the user has written and not sent. It survives navigation, and its text survives a reload too.

import { Cell, oneEach, storedCell, useCell } from "./cell.ts";

export interface DraftImage {
  id: string;
  name: string;
  mimeType: string;
  /** Base64. */
  data: string;
}

export const draftText = oneEach((name) => storedCell("sessionStorage", `draft.${name}`));
export const draftImages = oneEach(() => new Cell<DraftImage[]>([]));

export function useDraft(name: string): [string, (text: string) => void] {
  const cell = draftText(name);
  return [useCell(cell), cell.set];
}

/** Takes what was sent out of a draft, and leaves whatever was added meanwhile. */
export function clearSent(name: string, text: string, images: readonly DraftImage[] = []): void {
  const now = draftText(name).get();
  if (now.startsWith(text)) draftText(name).set(now.slice(text.length).trimStart());
  const held = draftImages(name);
  held.set(held.get().filter((image) => !images.includes(image)));
}

export function urlOf({ mimeType, data }: DraftImage): string {
  return `data:${mimeType};base64,${data}`;
}

/** `crypto.randomUUID` is missing where the page is reached over plain HTTP at another address. */
export function randomId(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join("-");
}
