// Talks to a goal. It is open whatever is running, since a goal keeps each message until a turn takes it.

import { ArrowUp } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { command, useAction } from "../api/queries.ts";
import type { Delivery, GoalView, PlanView } from "../api/types.ts";
import { clearSent, randomId, useDraft } from "../drafts.ts";
import { Choice, MessageBox } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Messages } from "../ui/messages.tsx";
import { Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";

const DELIVERIES: Delivery[] = ["steer", "queue", "inbox"];

export function GoalComposer({ plan, goal }: { plan: PlanView; goal: GoalView }): ReactNode {
  const w = useWords();
  const draft = `goal.${plan.id}.${goal.id}`;
  const [text, setText] = useDraft(draft);
  const [delivery, setDelivery] = useState<Delivery>("steer");
  // A message that is sent again, because its answer was lost, keeps its key and so is stored once.
  const last = useRef({ what: "", key: "" });
  const say = useAction(async () => {
    const what = `${delivery} ${text}`;
    if (last.current.what !== what) last.current = { what, key: randomId() };
    await command(plan.id, "say", { goal: goal.id, text, delivery, key: last.current.key });
    last.current.what = "";
    clearSent(draft, text);
  });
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
