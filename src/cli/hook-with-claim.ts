// The part of a hook that needs the store.

import { writeFileSync } from "node:fs";
import { currentContext } from "../app/process/context.ts";
import { readEvent, writeAnswer } from "../attached/hook-formats.ts";
import { answerHook } from "../attached/hooks.ts";
import { openStore } from "../store/store.ts";
import { openSqlite } from "../system/sqlite.ts";

export async function runHook(harness: string, input: string, takeTime: () => void): Promise<void> {
  const context = currentContext();
  const event = readEvent(JSON.parse(input));
  const store = await openStore(context.home, { create: false });
  const answer = await answerHook({ context, store, event, takeTime });
  takeTime();
  // Not through `process.stdout`, which is slow to set up.
  if (answer) writeFileSync(1, `${JSON.stringify(writeAnswer(harness, event, answer))}\n`);
  await store.close();
}

/** For `doctor`: this file and the store's driver load, so a real event would get this far too. */
export function answerProbe(probe: string): string {
  openSqlite(":memory:", {}).close();
  return probe;
}
