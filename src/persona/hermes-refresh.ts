// Has Hermes clear the prompts that it built from an earlier SOUL.md, so that each conversation builds a new one.

import { environmentForOthers } from "../app/process/host.ts";
import { runProgram } from "../system/run-program.ts";
import { storedPrompts } from "./hermes-store.ts";
import type { Answer } from "./rules/apply.ts";
import { dueOf, judgeClearing, planRefresh, refreshAnswer } from "./rules/hermes.ts";
import type { Round, TargetContext } from "./target.ts";

/** `applied` if the refresh is complete, and otherwise `failed`. */
export async function refreshConversations({ context, config, record, stop }: Round, folder: string): Promise<Answer> {
  const stored = storedPrompts(folder);
  if ("failure" in stored) return refreshAnswer(0, [stored.failure]);
  const tried = new Map(record.now.refresh);
  const { batch, faults } = planRefresh(stored, tried);
  const env = { ...environmentForOthers(context), HERMES_HOME: folder };
  let cleared = 0;
  try {
    for (const conversation of batch) {
      stop?.throwIfAborted();
      const args = ["sessions", "repair-prompts", conversation.id, "--apply", "--json"];
      const { code, failure } = await runProgram("hermes", args, env, config.answerSeconds);
      const after = storedPrompts(folder, conversation.id);
      const verdict = judgeClearing(conversation, "failure" in after ? null : after, failure);
      tried.set(conversation.id, verdict.tried);
      if (verdict.fault) faults.push(verdict.fault);
      else cleared++;
      if (verdict.fault && code === null) break; // it is missing or hangs, and would for each of the others
    }
  } finally {
    record.keep({ refresh: [...tried] });
  }
  return refreshAnswer(cleared, faults);
}

/** Until it is restarted, the gateway can store a prompt again from its cache. */
export function oldPromptIsBack({ record }: TargetContext, folder: string): boolean {
  const stored = storedPrompts(folder);
  const tried = new Map(record.now.refresh);
  return !("failure" in stored) && dueOf(stored, tried).some(({ id }) => tried.has(id));
}
