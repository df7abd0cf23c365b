// What `status` and `doctor` say of notifications that have not arrived.

import type { UndeliveredView } from "../../core/views/status.ts";
import { count } from "../../core/words.ts";

/** One for each target and state. `fix` is null where nothing is wrong. */
export function describeUndelivered(
  all: readonly UndeliveredView[],
  when: (at: number) => string,
): { message: string; fix: string | null }[] {
  return all.flatMap((one) => {
    const { target, state, error, nextTry } = one;
    const alike = all.filter((other) => other.target === target && other.state === state);
    if (alike[0] !== one) return [];
    const what = `${count(alike.length, "notification")} for ${target}`;
    const next = nextTry && when(Date.parse(nextTry));
    const message = {
      waiting: `${what}: not sent yet.`,
      held: `${what}: held by quiet hours until ${next}.`,
      failing: `${what} could not be delivered: ${error}.`,
      given_up: `${what} could not be delivered, and the tries have ended: ${error}.`,
    }[state];
    const wrong = state === "failing" || state === "given_up";
    return { message, fix: wrong ? "Mend the target; `steadyhand notify test` then sends what it is owed." : null };
  });
}
