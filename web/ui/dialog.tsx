// A modal dialog, and a form in one. The browser keeps the focus inside it, and Escape closes it.

import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { useAction } from "../api/queries.ts";
import { useWords } from "../words/index.ts";
import { submitOnModEnter } from "./fields.tsx";
import { Problem } from "./states.tsx";

interface Props {
  title: string;
  onClose(): void;
  className?: string;
  children?: ReactNode;
}

export function Dialog({ title, onClose, className, children }: Props) {
  const w = useWords();
  const heading = useId();
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>("input, textarea, select")?.focus();
    // Closing it, and not just removing it, is what gives the focus back.
    return () => dialog?.close();
  }, []);
  return (
    <dialog ref={element} className={className} aria-labelledby={heading} onClose={onClose}>
      <header>
        <h2 id={heading}>{title}</h2>
        <button type="button" className="button plain icon" aria-label={w.close} onClick={onClose}>
          <X />
        </button>
      </header>
      {children}
    </dialog>
  );
}

interface FormProps extends Props {
  verb: string;
  danger?: boolean;
  /** The dialog closes once this succeeds. Until then it keeps what was typed. */
  act(form: FormData): Promise<unknown>;
}

export function FormDialog({ verb, danger, act, children, ...dialog }: FormProps) {
  const w = useWords();
  const action = useAction(act);
  return (
    <Dialog {...dialog}>
      <form
        className="stack"
        onKeyDown={submitOnModEnter}
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) action.mutate(new FormData(event.currentTarget), { onSuccess: dialog.onClose });
        }}
      >
        {children}
        <Problem error={action.error} />
        <footer className="row end">
          <button type="button" className="button" onClick={dialog.onClose}>
            {w.back}
          </button>
          <button type="submit" className={danger ? "button danger" : "button primary"} disabled={action.isPending}>
            {verb}
          </button>
        </footer>
      </form>
    </Dialog>
  );
}
