// A bounded wait for an agent, which may never answer.

import { countdown } from "../system/time-limits.ts";

/** What `promise` gives, or null if it rejects or takes more than `seconds`. */
export function within<T>(seconds: number, promise: Promise<T>): Promise<T | null> {
  return new Promise((resolve) => {
    const limit = countdown(seconds, () => resolve(null));
    promise.then(resolve, () => resolve(null)).finally(limit.stop);
  });
}
