// say: a message to a goal, and whether it arrived.

import { Failure } from "../../core/errors.ts";
import type { Message } from "../../core/plan/state.ts";
import { nextStep } from "../../core/views/next-step.ts";
import { viewPlan } from "../../core/views/status.ts";
import { watchPlan } from "../../store/watch.ts";
import { print } from "../output.ts";
import { type ChangeOptions, withPlan } from "../with-store.ts";

interface SayOptions extends ChangeOptions {
  goal?: string;
  queue?: boolean;
  inbox?: boolean;
  wait?: boolean;
}

const WHEN: Record<Message["delivery"], string> = {
  steer: "It goes into the running turn or, with none, the owner's next.",
  queue: "It gets a turn of the owner's, after this one.",
  inbox: "The next turn reads it.",
};

export function say(text: string, options: SayOptions): Promise<void> {
  const delivery = options.queue ? "queue" : options.inbox ? "inbox" : "steer";
  return withPlan(options.plan, async ({ store, plan: { id }, by }) => {
    const { revision, entries } = await store.plans.commit(
      id,
      { type: "say", goal: options.goal ?? null, text, delivery, by },
      options.key,
    );
    const sent = entries.find((entry) => entry.kind === "message.sent");
    for await (const reading of watchPlan(store.plans, id)) {
      const view = viewPlan(reading);
      const goal = view.goals.find((each) => each.id === sent?.goal);
      const message = goal?.messages.find((each) => each.id === sent?.data.id);
      if (!goal || !message)
        throw new Failure(
          "STALE_RESULT",
          `The message was stored at revision ${revision}, and the plan has moved on. \`steadyhand log ${id}\` shows what became of it.`,
        );
      const moving = reading.driven && goal.status !== "needs_you";
      if (options.wait && message.state === "waiting" && moving) continue;
      const outcomes = {
        waiting: `is stored. ${WHEN[delivery]}`,
        arrived: "arrived.",
        unread: "was not read: the goal ended first.",
      };
      const stalled =
        goal.status === "needs_you"
          ? `${goal.id} waits for your answer: see \`steadyhand status ${id}\`.`
          : nextStep(view);
      const advice = message.state === "waiting" && !moving && stalled ? `\n${stalled}` : "";
      if (options.wait && message.state !== "arrived") process.exitCode = 1;
      return print(
        options,
        { id, revision, goal: goal.id, message },
        () => `Message ${message.id} to ${goal.id} ${outcomes[message.state]}${advice}`,
      );
    }
  });
}
