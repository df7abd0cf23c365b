// What an apply needs of each thing that follows the persona.

import type { Context } from "../app/process/context.ts";
import type { PersonaConfig } from "../config/persona.ts";
import { Failure, messageOf } from "../core/errors.ts";
import type { ApplyRecord } from "./record.ts";
import type { Answer, TargetName } from "./rules/apply.ts";
import type { Persona } from "./rules/persona.ts";

/** Enough to tell how a target stands. */
export interface TargetContext {
  context: Context;
  config: PersonaConfig;
  persona: Persona;
  record: ApplyRecord;
}

/** One pass of an apply over every target. */
export interface Round extends TargetContext {
  /** The units that this apply has tried to restart, in this round or an earlier one. */
  restarted: Set<string>;
  /** Whether the persona has changed since this round read it. A restart for it would be wasted. */
  overtaken(): boolean;
  stop: AbortSignal | undefined;
}

export interface Target {
  name: TargetName;
  isOn(given: TargetContext): boolean;
  /** A sentence for each thing that is not as the persona wants it. It changes nothing. */
  differences(given: TargetContext): Promise<string[]>;
  /** A rejection counts as `failed`, with its message. */
  apply(round: Round): Promise<Answer>;
}

export const applied = (reason: string): Answer => ({ state: "applied", reason });
export const waiting = (reason: string): Answer => ({ state: "waiting", reason });
export const failed = (reason: string): Answer => ({ state: "failed", reason });

export function notWritten(path: string, error: unknown): Answer {
  return failed(error instanceof Failure ? error.message : `${path} could not be written (${messageOf(error)}).`);
}
