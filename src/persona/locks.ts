// The persona's two kernel locks: one for writing it, and one that lets only one apply run at a time.

import { join } from "node:path";
import { Failure, isAbort } from "../core/errors.ts";
import { type Lock, takeLock, tryLock } from "../system/lock.ts";
import { withTimeLimit } from "../system/time-limits.ts";

const BUSY_SECONDS = 10;

/** What steadyhand keeps for itself about the persona. */
export function personaFolder(home: string): string {
  return join(home, "persona");
}

/** Null if it is still taken after `seconds`. */
async function within(path: string, seconds: number, stop?: AbortSignal): Promise<Lock | null> {
  try {
    return await withTimeLimit(seconds, stop, (signal) => takeLock(path, signal));
  } catch (error) {
    if (isAbort(error) && !stop?.aborted) return null;
    throw error;
  }
}

/** `work` awaits nothing, so the lock is never held for long. Throws PERSONA_BUSY or LOCK_FAILED before it runs. */
export async function asWriter<T>(home: string, work: () => T): Promise<T> {
  const lock = await within(join(personaFolder(home), "write.lock"), BUSY_SECONDS);
  if (!lock) {
    const message = `Another program has been writing the persona for ${BUSY_SECONDS} s, so nothing was changed.`;
    throw new Failure("PERSONA_BUSY", `${message} Try again when it has ended.`);
  }
  try {
    return work();
  } finally {
    lock.release();
  }
}

export interface LockWait {
  waitSeconds: number;
  stop?: AbortSignal;
  /** Called if another apply has the lock. */
  waiting?(): void;
}

export async function takeApplyLock(home: string, { waitSeconds, stop, waiting }: LockWait): Promise<Lock | null> {
  const path = join(personaFolder(home), "apply.lock");
  const free = tryLock(path);
  if (free || waitSeconds === 0) return free;
  waiting?.();
  return within(path, waitSeconds, stop);
}
