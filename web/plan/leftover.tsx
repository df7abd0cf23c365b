// Text that was written for a question or a draft which is no longer there. It is shown, and never sent by itself.

import type { ReactNode } from "react";
import { useWords } from "../words/index.ts";

interface Props {
  /** What it was written for. */
  label: string;
  text: string;
  onDiscard(): void;
  /** Other buttons. */
  children?: ReactNode;
}

export function Leftover({ label, text, onDiscard, children }: Props): ReactNode {
  const w = useWords();
  return (
    <section className="notice quiet leftover" aria-label={label}>
      <div className="stack tight grow">
        <strong>{label}</strong>
        <pre tabIndex={0}>{text}</pre>
        <div className="row">
          {children}
          <button type="button" className="button" onClick={onDiscard}>
            {w.plan.discard}
          </button>
        </div>
      </div>
    </section>
  );
}
