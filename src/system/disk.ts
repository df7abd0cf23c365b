// Gives a disk that is full or read-only a plain error, whichever file it was met on.

import { Failure } from "../core/errors.ts";

export const FREE_SPACE =
  "What was committed is intact. Free some space and try again. Once a little is free, `steadyhand clean` frees more.";

/** Any other error is returned as it is. */
export function explainDisk(error: unknown): unknown {
  if (!(error instanceof Error) || !("code" in error)) return error;
  const options = { cause: error };
  if (error.code === "ENOSPC" || error.code === "EDQUOT") {
    return new Failure("STORE_FULL", `The disk is full (${error.message}). ${FREE_SPACE}`, options);
  }
  if (error.code !== "EROFS") return error;
  return new Failure("STORE_READ_ONLY", `The disk is read-only (${error.message}). Make it writable.`, options);
}
