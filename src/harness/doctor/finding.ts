// What one of doctor's checks found.

export type Finding =
  | { status: "ok"; message: string; fix?: never; mend?: never }
  /** `fix` says what to do. `mend` does it, where that is safe. */
  | { status: "warning" | "failure"; message: string; fix: string; mend?: () => unknown };

/** Ends the `fix` of a finding that has a `mend`. */
export const FIX = "`steadyhand doctor --fix` does.";

export function ok(message: string): Finding {
  return { status: "ok", message };
}

export function warning(message: string, fix: string, mend?: () => unknown): Finding {
  return { status: "warning", message, fix, mend };
}

export function failure(message: string, fix: string, mend?: () => unknown): Finding {
  return { status: "failure", message, fix, mend };
}
