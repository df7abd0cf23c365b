// Messages: each waits until an agent was really given it or it is shown as unread, and those of a kind keep order.

import assert from "node:assert/strict";
import type { Message } from "../../../src/core/plan/state.ts";
import type { World } from "../world.ts";
import { accepted, entryIn, goalIn, keyOf, type Oracle } from "./oracle.ts";

export function messagesOracle(world: World): Oracle {
  const queues = new Map<string, (Omit<Message, "state"> & { goal: string })[]>();
  return {
    commit(commit): void {
      const { plan } = commit.after;
      const waiting = entryIn(queues, keyOf(plan), () => []);
      const command = accepted(commit);
      for (const { kind, goal, data } of commit.entries) {
        if (goal === null || !kind.startsWith("message.")) continue;
        if (kind === "message.sent") {
          const to = goalIn(commit.before.plan, goal)?.turn?.role ?? "owner";
          waiting.push({ ...(data as unknown as Message), to, goal });
          continue;
        }
        const index = waiting.findIndex((message) => message.goal === goal && message.id === data.id);
        const [message] = index < 0 ? [] : waiting.splice(index, 1);
        assert(message, `Message ${data.id} of ${goal} was settled twice.`);
        const name = `Message ${message.id} of ${goal}`;
        if (kind === "message.unread") {
          const landed = goalIn(plan, goal)?.step.kind === "done";
          assert(!landed || message.delivery === "inbox", `${name} was still waiting when the goal landed.`);
          continue;
        }
        assert(world.heard.has(`${keyOf(plan, goal)} ${message.id}`), `${name} arrived, and no agent was given it.`);
        const sameWay = (other: typeof message): boolean =>
          other.goal === goal &&
          other.delivery === message.delivery &&
          (other.delivery !== "steer" || other.to === message.to);
        assert(!waiting.slice(0, index).some(sameWay), `${name} overtook an earlier one.`);
      }
      if (command?.type === "say") assert(waiting.at(-1)?.text === command.text, "A message was taken and not stored.");
      for (const { goal, id, text } of waiting) {
        const kept = goalIn(plan, goal)?.messages.find((message) => message.id === id);
        assert(kept?.state === "waiting" && kept.text === text, `Message ${id} of ${goal} was lost.`);
      }
    },
  };
}
