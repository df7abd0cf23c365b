// What an apply needs of each thing that follows the persona.

import type { Context } from "../app/context.ts";
import type { PersonaConfig } from "../config/persona.ts";
import type { Persona } from "../core/persona.ts";
import type { Answer, TargetName } from "../core/persona-apply.ts";
import type { ApplyRecord } from "./record.ts";

export interface Look {
  context: Context;
  config: PersonaConfig;
  persona: Persona;
  record: ApplyRecord;
}

export interface Round extends Look {
  /** The units that this apply has tried to restart, in this round or an earlier one. */
  restarted: Set<string>;
  /** Whether the persona has changed since this round read it. A restart for it would be wasted. */
  overtaken(): boolean;
  stop: AbortSignal | undefined;
}

export interface Target {
  name: TargetName;
  isOn(look: Look): boolean;
  /** A sentence for each thing that is not as the persona wants it. It changes nothing. */
  behind(look: Look): Promise<string[]>;
  /** A rejection counts as `failed`, with its message. */
  apply(round: Round): Promise<Answer>;
}

export const applied = (reason: string): Answer => ({ state: "applied", reason });
export const waiting = (reason: string): Answer => ({ state: "waiting", reason });
export const failed = (reason: string): Answer => ({ state: "failed", reason });
