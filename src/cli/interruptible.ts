// Lets a command that starts processes end them when it is interrupted.

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const EXIT_STOPPED_SHORT = 3;
export const EXIT_INTERRUPTED = 130;

/** On a signal, `work` is aborted and awaited, and the exit code is set. */
export async function interruptible(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const controller = new AbortController();
  // Whatever a second signal cuts short is recovered like any crash.
  const abort = (): void => (controller.signal.aborted ? process.exit(EXIT_INTERRUPTED) : controller.abort());
  // Not `once`: while a file is being replaced, its library ends the process on a signal that nobody else listens for.
  for (const name of SIGNALS) process.on(name, abort);
  try {
    await work(controller.signal);
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    process.exitCode = EXIT_INTERRUPTED;
  } finally {
    for (const name of SIGNALS) process.off(name, abort);
  }
}
