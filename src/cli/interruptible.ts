// Lets a command that starts processes end them when it is interrupted.

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const EXIT_STOPPED_SHORT = 3;
export const EXIT_INTERRUPTED = 130;

/** On a signal, `work` is aborted and awaited, and the exit code is set. */
export async function interruptible(
  work: (signal: AbortSignal) => Promise<void>,
  spares: (name: NodeJS.Signals) => boolean = () => false,
): Promise<void> {
  const controller = new AbortController();
  // Whatever a second signal cuts short is recovered like any crash.
  const abort = (name: NodeJS.Signals): void => {
    if (controller.signal.aborted) process.exit(EXIT_INTERRUPTED);
    if (!spares(name)) controller.abort();
  };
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

/** As `interruptible`, but the first of `gentle` only asks `work` to drain. */
export function drainable(
  gentle: NodeJS.Signals[],
  onDrain: () => void,
  work: (stop: AbortSignal, drain: AbortSignal) => Promise<void>,
): Promise<void> {
  const drain = new AbortController();
  const spares = (name: NodeJS.Signals): boolean => {
    if (!gentle.includes(name) || (drain.signal.aborted && name !== "SIGUSR2")) return false;
    if (!drain.signal.aborted) onDrain();
    drain.abort();
    return true;
  };
  process.on("SIGUSR2", spares);
  return interruptible((stop) => work(stop, drain.signal), spares);
}
