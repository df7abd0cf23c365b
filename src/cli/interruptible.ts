// Lets a command that starts processes end them when it is interrupted.

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const EXIT_STOPPED_SHORT = 3;
export const EXIT_INTERRUPTED = 130;

/** On a signal, `work` is aborted and awaited, and the exit code is set. */
export async function interruptible(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  for (const name of SIGNALS) process.once(name, abort);
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    process.exitCode = EXIT_INTERRUPTED;
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}
