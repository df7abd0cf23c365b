// What the scripted model must know of one provider's API.

import type { Action } from "./script.ts";

/** Every reply reports this usage, so that a test can tell what a turn should add up to. */
export const INPUT_TOKENS = 100;
export const OUTPUT_TOKENS = 10;

export type HistoryItem = { prompt: string } | { result: string } | "model";

export interface Dialect {
  /** Matches the path of a call that asks for a reply. */
  path: RegExp;
  /** A call that offers no tools is a side call. */
  read(body: unknown, path: string): { model: string; hasTools: boolean; history: HistoryItem[] };
  /** The server-sent events of a reply. `id` is unique to it. */
  reply(action: Action, id: string, model: string): object[];
  /** The body of an error that a script gave none for. */
  error(status: number): object;
}
