// Requests to the server. Whatever goes wrong comes back as an ApiError with a code.

import type { BadField } from "../../src/core/faults.ts";
import { Cell } from "../cell.ts";
import type { Sent } from "../drafts.ts";
import { holdClicks } from "../ui/clicks.ts";
import { answered, keyFor } from "./keys.ts";

const READ_TIMEOUT_MS = 20_000;

export const signedOut = new Cell(false);

/** What the server tells of a failure beside its code and message. */
interface Details {
  activeTurnId?: string;
  fields?: BadField[];
}

export class ApiError extends Error {
  readonly code: string;
  /** 0 if no answer came. */
  readonly status: number;
  readonly activeTurnId: string | null;
  readonly fields: BadField[];

  constructor(code: string, message = "", status = 0, { activeTurnId, fields = [] }: Details = {}) {
    super(message);
    this.code = code;
    this.status = status;
    this.activeTurnId = activeTurnId ?? null;
    this.fields = fields;
  }

  /** The same request may well work later. */
  get transient(): boolean {
    return this.status === 0 || this.status >= 500;
  }
}

export function asApiError(error: unknown): ApiError {
  return error instanceof ApiError ? error : new ApiError("INTERNAL", String(error));
}

/** One second after the first failure, and doubling up to ten. */
export function retryDelay(failures: number): number {
  return Math.min(1000 * 2 ** (failures - 1), 10_000);
}

async function request<T>(route: string, init: RequestInit): Promise<T> {
  let response: Response;
  let body: unknown;
  try {
    response = await fetch(`/api${route}`, { ...init, cache: "no-store" });
    body = JSON.parse((await response.text()) || "null");
  } catch {
    // An answer that is not JSON is that of a tunnel or a proxy, which could not reach the server either.
    throw new ApiError("OFFLINE");
  }
  if (response.ok) return body as T;
  if (response.status === 401) signedOut.set(true);
  const error = (body as { error?: Details & { code?: string; message?: string } } | null)?.error;
  throw new ApiError(error?.code ?? "INTERNAL", error?.message, response.status, error);
}

export function read<T>(route: string, signal?: AbortSignal): Promise<T> {
  const timeout = AbortSignal.timeout(READ_TIMEOUT_MS);
  return request(route, { signal: signal ? AbortSignal.any([signal, timeout]) : timeout });
}

type Method = "POST" | "PUT" | "DELETE";

/** For a request that has a body and changes nothing. */
export function send<T>(route: string, body: object, method: Method = "POST"): Promise<T> {
  return request(route, { method, headers: { "content-type": "application/json" }, body: JSON.stringify(body) });
}

/**
 * Asks for a change. Asking again before the server is known to have answered makes no second one.
 * `from` has the drafts that it was made from, for when its reply is lost.
 */
export async function post<T>(
  route: string,
  body: object = {},
  method: Method = "POST",
  from: Sent[] = [],
): Promise<T> {
  const key = keyFor(route, JSON.stringify([method, body]), from);
  holdClicks();
  try {
    const answer = await send<T>(route, { key, ...body }, method);
    answered(route, key);
    return answer;
  } catch (error) {
    if (!asApiError(error).transient) answered(route, key);
    throw error;
  } finally {
    holdClicks();
  }
}
