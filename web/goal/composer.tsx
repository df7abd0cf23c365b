// Talks to a goal. It is open whatever is running, since a goal keeps each message until a turn takes it.

import { ArrowUp } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { asApiError } from "../api/http.ts";
import { command, useAction } from "../api/queries.ts";
import type { Delivery, GoalView, PlanView } from "../api/types.ts";
import { oneEach } from "../cell.ts";
import { clearSent, Unconfirmed, useDraft } from "../drafts.ts";
import { Choice, MessageBox } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Messages } from "../ui/messages.tsx";
import { Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";

const DELIVERIES: Delivery[] = ["steer", "queue", "inbox"];

/** `after` is the id of the goal's last message when this one was first posted. */
const postedFrom = oneEach((draft) => new Unconfirmed<{ text: string; delivery: Delivery; after: number }>(draft));

export function GoalComposer({ plan, goal }: { plan: PlanView; goal: GoalView }): ReactNode {
  const w = useWords();
  const draft = `goal.${plan.id}.${goal.id}`;
  const [text, setText] = useDraft(draft);
  const [chosen, setDelivery] = useDraft(`${draft}.delivery`);
  const delivery = DELIVERIES.find((name) => name === chosen) ?? "steer";
  const posted = postedFrom(draft);
  const say = useAction(async () => {
    const earlier = posted.all().find((one) => one.text === text && one.delivery === delivery);
    const key = posted.keyFor(earlier ?? { text, delivery, after: goal.messages.at(-1)?.id ?? 0 });
    await command(plan.id, "say", { goal: goal.id, text, delivery, key }).catch((error: unknown) => {
      if (!posted.has(key)) return; // the goal has shown it meanwhile
      if (!asApiError(error).transient) posted.settle((each) => each === key);
      throw error;
    });
    if (posted.settle((each) => each === key).length > 0) clearSent(draft, text);
  });
  // A message whose answer was lost, also before a reload, was sent if the goal has it.
  const { isError, reset } = say;
  useEffect(() => {
    const sent = posted.settle((_, { text, delivery, after }) =>
      goal.messages.some((one) => one.id > after && one.delivery === delivery && one.text.trim() === text.trim()),
    );
    for (const message of sent) clearSent(draft, message.text);
    if (sent.length > 0 && isError) reset();
  }, [posted, draft, goal.messages, isError, reset]);
  // Words that were being written when the goal ended stay in sight.
  if (!goal.takesMessages && !text) return null;

  const ready = goal.takesMessages && text.trim() !== "" && !say.isPending;
  const recent = goal.messages.filter(({ state }, index) => state === "waiting" || index === goal.messages.length - 1);
  return (
    <div className="dock column">
      <Messages messages={recent} className="messages" aria-label={w.goal.messages} tabIndex={0} />
      <Problem error={say.error} />
      <Form className="composer" disabled={!ready} onSend={() => say.mutate()}>
        <MessageBox label={w.goal.say} value={text} onChange={setText} />
        <div className="tools">
          <Choice<Delivery>
            label={w.delivery.label}
            value={delivery}
            options={DELIVERIES.map((name) => [name, w.delivery[name]])}
            onChange={setDelivery}
          />
          <span className="hint grow">{goal.takesMessages ? w.delivery.help[delivery] : w.goal.over}</span>
          <button type="submit" className="button primary icon" aria-label={w.send} disabled={!ready}>
            <ArrowUp />
          </button>
        </div>
      </Form>
    </div>
  );
}
