// Answers a question. One about an agent that cannot work is the user's word that it may be tried again.

import { loginOf } from "../../agents/login.ts";
import type { CommandOf } from "../../core/plan/commands.ts";
import { recordSignal } from "../../store/logins.ts";
import type { Host } from "../../worker/host.ts";

export async function answerQuestion(host: Host, id: string, answer: CommandOf<"answer">, key?: string): Promise<void> {
  await host.store.plans.commit(id, answer, key, async (sql, now, entries) => {
    const named = entries.find((entry) => entry.kind === "question.answered")?.data.agents ?? [];
    for (const agent of host.agents.filter(({ name }) => named.includes(name)))
      await recordSignal(sql, now, loginOf(agent, host.env).id, { kind: "reset" });
  });
}
