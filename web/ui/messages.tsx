// What the user said to an agent at work, and whether each message has arrived, and at which role.

import type { ComponentProps, ReactNode } from "react";
import type { Delivery, GoalView } from "../api/types.ts";
import { useWords } from "../words/index.ts";
import { Status } from "./status.tsx";

interface Props extends ComponentProps<"ul"> {
  /** A chat's adjustments have no delivery. */
  messages: (Omit<GoalView["messages"][number], "delivery"> & { delivery?: Delivery })[];
}

export function Messages({ messages, ...list }: Props): ReactNode {
  const w = useWords();
  if (messages.length === 0) return null;
  return (
    <ul {...list}>
      {messages.map(({ id, text, state, delivery, readBy }) => (
        <li key={id} className="message">
          {delivery && <span className="tag">{w.delivery[delivery]}</span>}
          <span className="grow">{text}</span>
          {readBy && <span className="muted figure">{w.transcript.to(w.role[readBy])}</span>}
          <Status state={state === "waiting" ? "queued" : state} />
        </li>
      ))}
    </ul>
  );
}
