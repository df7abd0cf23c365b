// A modal dialog, and a form in one. The browser keeps the focus inside it, and Escape closes it.

import { X } from "lucide-react";
import { type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { useAction } from "../api/queries.ts";
import { useWords } from "../words/index.ts";
import { Form, Submit } from "./form.tsx";

interface Props {
  title: string;
  onClose(): void;
  className?: string;
  children?: ReactNode;
}

export function Dialog({ title, onClose, className, children }: Props): ReactNode {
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

export function FormDialog({ verb, danger, act, children, ...dialog }: FormProps): ReactNode {
  const w = useWords();
  const action = useAction(act);
  return (
    <Dialog {...dialog}>
      <Form
        className="stack"
        disabled={action.isPending}
        onSend={(form) => action.mutate(form, { onSuccess: dialog.onClose })}
      >
        {children}
        <Submit action={action} label={verb} danger={danger}>
          <button type="button" className="button" onClick={dialog.onClose}>
            {w.back}
          </button>
        </Submit>
      </Form>
    </Dialog>
  );
}
