// Answers a question. One about an agent that cannot work is the user's word that it may be tried again.

import type { CommandOf } from "../../core/plan/commands.ts";
import type { Host } from "../../worker/context.ts";
import { resetAgent } from "../agents/agents.ts";

export async function answerQuestion(host: Host, id: string, answer: CommandOf<"answer">, key?: string): Promise<void> {
  const { entries, repeated } = await host.store.plans.commit(id, answer, key);
  const named = repeated ? [] : entries.flatMap(({ data }) => (Array.isArray(data.agents) ? data.agents : []));
  for (const agent of host.agents.filter(({ name }) => named.includes(name))) await resetAgent(host, agent);
}
