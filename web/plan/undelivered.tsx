// Notifications that have not reached the user, and why.

import { BellOff } from "lucide-react";
import type { ReactNode } from "react";
import type { UndeliveredView } from "../api/types.ts";
import { withCode } from "../ui/states.tsx";
import { useFormat } from "../words/format.ts";
import { useWords, wordFor } from "../words/index.ts";

export function Undelivered({ notifications = [] }: { notifications?: UndeliveredView[] }): ReactNode {
  const { undelivered: w, nextTry } = useWords();
  const f = useFormat();
  // One that only waits is about to be sent.
  const late = notifications.filter(({ state }) => state !== "waiting");
  const nameOf = ({ target, state }: UndeliveredView): string => `${target} ${state}`;
  const groups = [...new Map(late.map((one) => [nameOf(one), one]))];
  if (groups.length === 0) return null;
  return (
    <section className="notice warn" aria-label={w.title}>
      <BellOff />
      <div className="stack tight grow">
        <strong>{w.title}</strong>
        {groups.map(([name, { target, state, error, nextTry: at }]) => (
          <div key={name} className="detail">
            <p>
              <span className="tag">{target}</span> {wordFor(w.states, state)}{" "}
              {state !== "held" && error && `${error.replace(/\.$/, "")}.`} {at && nextTry(f.moment(at))}
            </p>
            <p className="small">
              {late
                .filter((one) => nameOf(one) === name)
                .map(({ kind, at }) => `${wordFor(w.kinds, kind)}, ${f.moment(at)}`)
                .join(" · ")}
            </p>
          </div>
        ))}
        {late.some(({ state }) => state !== "held") && <p className="detail small">{withCode(w.fix)}</p>}
      </div>
    </section>
  );
}
