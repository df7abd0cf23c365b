// The failures that steadyhand reports. Codes are stable; a message says what happened, to what, and the fix.

/** Each code with the exit code that the CLI gives it: 2 for bad input or usage, 1 for any other failure. */
const EXIT_CODES = {
  BAD_USAGE: 2,
  BAD_BRIEF: 2,
  BAD_CONFIG: 2,
  BAD_CALL: 2,
  BAD_IMPORT: 2,
  NO_REPOSITORY: 2,
  NO_COMMIT: 2,
  NO_AGENT: 2,
  NO_PLAN: 2,
  NO_GOAL: 2,
  NO_QUESTION: 2,
  WRONG_STATE: 2,
  KEY_REUSED: 2,
  USER_ONLY: 2,
  FILE_EXISTS: 2,
  PLAN_EXISTS: 2,
  BAD_STEER: 2,
  NO_SESSION: 2,
  NOT_FOUND: 2,
  TOO_LARGE: 2,
  UNAUTHORIZED: 2,
  FORBIDDEN: 2,
  BAD_PERSONA: 2,
  NO_PERSONA: 2,
  NO_ORIGIN: 2,
  NO_FORGE: 2,
  DRAFT_CHANGED: 1,
  PERSONA_CHANGED: 1,
  PERSONA_BUSY: 1,
  SERVICE_FAILED: 1,
  NOTIFY_FAILED: 1,
  DISCORD_FAILED: 1,
  TURN_RUNNING: 1,
  TURN_NOT_RUNNING: 1,
  LISTEN_FAILED: 1,
  BAD_HARNESS_FILE: 2,
  INSTALL_FAILED: 1,
  QUEUE_FULL: 1,
  AGENT_UNAVAILABLE: 1,
  EXPORT_FAILED: 1,
  MERGE_CONFLICT: 1,
  MERGE_BLOCKED: 1,
  CHECKS_FAILED: 1,
  PULL_REQUEST_FAILED: 1,
  FORGE_FAILED: 1,
  WORKER_FAILED: 1,
  AGENT_INSTALL_FAILED: 1,
  SETUP_FAILED: 1,
  SIGNING_FAILED: 1,
  CANNOT_CONFINE: 1,
  CONFINED: 1,
  GIT_FAILED: 1,
  GIT_UNSUPPORTED: 1,
  LEASE_HELD: 1,
  LEASE_LOST: 1,
  STALE_RESULT: 1,
  LOCK_FAILED: 1,
  STORE_BUSY: 1,
  STORE_UNREACHABLE: 1,
  STORE_FULL: 1,
  STORE_READ_ONLY: 1,
  STORE_DAMAGED: 1,
  STORE_UNSUPPORTED: 1,
  STORE_TOO_NEW: 1,
  STORE_MISMATCH: 1,
  INTERNAL: 1,
} as const;

export type ErrorCode = keyof typeof EXIT_CODES;

export class Failure extends Error {
  readonly code: ErrorCode;
  /** What a program needs to act on it, beside the code. */
  readonly details: Record<string, unknown>;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions & { details?: Record<string, unknown> }) {
    super(message, options);
    this.details = options?.details ?? {};
    this.code = code;
  }

  get exitCode(): 1 | 2 {
    return EXIT_CODES[this.code];
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function asFailure(error: unknown): Failure {
  return error instanceof Failure ? error : new Failure("INTERNAL", messageOf(error), { cause: error });
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is Failure {
  return error instanceof Failure && codes.includes(error.code);
}

export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === "AbortError";
}
