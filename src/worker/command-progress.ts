// Tells the store of a setup or a check: its last line while it runs, and its time when it has ended.

import type { CommandRun } from "../store/command-runs.ts";
import type { Uses } from "./context.ts";

export type ProgressContext = Uses<"holder"> & Partial<Uses<"store" | "fence">>;

/** A command that ends sooner is written only once. */
const TICK_MS = 500;
/** A silent command is still written now and then, so that its time is known if its worker dies. */
const SILENT_TICKS = 60;
const LONGEST_LINE = 300;

/** `work` gets the function to give its masked output to. Only work under a plan's lease is recorded. */
export async function withProgress<T>(
  { store, fence, holder }: ProgressContext,
  plan: string,
  what: Pick<CommandRun, "kind" | "command">,
  work: (onOutput: (text: string) => void) => Promise<T>,
): Promise<T> {
  if (!store || !fence) return work(() => {});
  const begun = performance.now();
  let tail = "";
  let written: { position: number; lastLine: string } | undefined;
  let writing: Promise<void> | null = null;
  let ticks = 0;

  const write = async (ended: boolean): Promise<void> => {
    const lastLine = tail.trimEnd().split("\n").at(-1)?.trim() ?? "";
    if (!ended && lastLine === written?.lastLine && ++ticks % SILENT_TICKS !== 0) return;
    const run = { ...what, lastLine, ended, durationMs: Math.round(performance.now() - begun) };
    try {
      if (written) await store.runs.update(plan, written.position, run);
      written = { position: written?.position ?? (await store.runs.add(plan, fence, holder, run)), lastLine };
    } catch {} // a store that fails, or a lease that is lost, is for the command's result to meet
  };
  const timer = setInterval(() => {
    writing ??= write(false).finally(() => {
      writing = null;
    });
  }, TICK_MS);
  try {
    return await work((text) => {
      tail = (tail + text).slice(-LONGEST_LINE).replace(/^[\udc00-\udfff]/, "");
    });
  } finally {
    clearInterval(timer);
    await writing;
    await write(true);
  }
}
