// Brings every target to the persona, one apply at a time, and tells how each stands.

import type { Context } from "../app/process/context.ts";
import { loadHomeConfig } from "../config/load.ts";
import { type PersonaConfig, persona as settings } from "../config/persona.ts";
import { readPersonaFile } from "../config/persona-file.ts";
import { hasCode, messageOf } from "../core/errors.ts";
import { harnesses } from "./harnesses.ts";
import { hermes } from "./hermes.ts";
import { asWriter, type LockWait, takeApplyLock } from "./locks.ts";
import { ApplyRecord } from "./record.ts";
import {
  type Applied,
  afterRound,
  conclude,
  ROUNDS,
  type TargetAnswer,
  type TargetStatus,
  targetStatusOf,
} from "./rules/apply.ts";
import type { Persona } from "./rules/persona.ts";
import { t3 } from "./t3.ts";
import { failed, type Round, type Target, type TargetContext } from "./target.ts";
import { noPersona, viewPersona } from "./write.ts";

const own: Target = {
  name: "steadyhand",
  isOn: () => true,
  differences: async () => [],
  apply: async () => ({ state: "in_place", reason: "Owners and chats read the persona at each turn." }),
};

const targetsOf = (given: TargetContext): Target[] =>
  [own, harnesses, hermes, t3].filter((target) => target.isOn(given));

export function personaConfig(home: string): PersonaConfig {
  return loadHomeConfig(home).persona ?? settings.parse({});
}

function targetContextOf(context: Context, persona: Persona): TargetContext {
  return { context, persona, config: personaConfig(context.home), record: new ApplyRecord(context.home) };
}

/** It changes nothing, and takes no lock. A target that cannot be looked at is outdated. */
export async function targetStatuses(context: Context, persona: Persona | null): Promise<TargetStatus[]> {
  if (!persona) return [];
  const given = targetContextOf(context, persona);
  return Promise.all(
    targetsOf(given).map(async ({ name, differences }) => {
      const lacking = await differences(given).catch((error: unknown) => [messageOf(error)]);
      return targetStatusOf(name, lacking, given.record.now.last);
    }),
  );
}

async function applyRound(round: Round): Promise<TargetAnswer[]> {
  const answers: TargetAnswer[] = [];
  for (const { name, apply } of targetsOf(round)) {
    answers.push({ target: name, ...(await apply(round).catch((error: unknown) => failed(messageOf(error)))) });
    round.stop?.throwIfAborted();
  }
  return answers;
}

/** Throws NO_PERSONA, BAD_PERSONA, BAD_CONFIG or LOCK_FAILED. All else is in its answer. */
export async function applyPersona(context: Context, wait: LockWait): Promise<Applied> {
  const { home } = context;
  const lock = await takeApplyLock(home, wait);
  if (!lock) return { state: "waiting", reason: "Another apply is under way.", hash: null, targets: [] };
  try {
    const restarted = new Set<string>();
    let answers: TargetAnswer[] = [];
    for (let rounds = 1; ; rounds++) {
      const { hash, persona } = viewPersona(home);
      if (!persona) throw noPersona();
      const given = targetContextOf(context, persona);
      const overtaken = (): boolean => readPersonaFile(home).hash !== hash;
      answers = afterRound(answers, await applyRound({ ...given, restarted, overtaken, stop: wait.stop }));
      const finish = (doubt: string | null): Applied => {
        const result = conclude(hash, answers, doubt);
        given.record.keep({ last: result.targets });
        // Under the writers' lock: a write is either seen by this apply, or finds the apply lock free for the next.
        lock.release();
        return result;
      };
      const result = await asWriter(home, () => {
        if (!overtaken()) return finish(null);
        return rounds < ROUNDS ? null : finish(`The persona changed during each of ${ROUNDS} rounds.`);
      }).catch((error: unknown) => {
        if (hasCode(error, "PERSONA_BUSY")) return finish("Another program is still writing the persona.");
        throw error;
      });
      if (result) return result;
    }
  } finally {
    lock.release();
  }
}
