// The language of the page: the user's choice or, without one, the browser's.

import { storedCell, useCell } from "../cell.ts";
import { en } from "./en/index.ts";
import { zh } from "./zh/index.ts";

export type Words = typeof en;

export const language = storedCell("localStorage", "language");

export function useWords(): Words {
  return (useCell(language) || navigator.language).startsWith("zh") ? zh : en;
}

/** For a value from the server that this page may have no word for. */
export function wordFor(words: Record<string, string>, key: string, otherwise = key): string {
  return (Object.hasOwn(words, key) && words[key]) || otherwise;
}
