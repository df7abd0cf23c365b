// A modal dialog, and a form in one. The browser keeps the focus inside it, and Escape closes it.
// A dialog in which something was typed asks before it closes.

import { X } from "lucide-react";
import { type ReactNode, type SyntheticEvent, useId, useLayoutEffect, useRef, useState } from "react";
import { clearWhatArrived } from "../api/lost-replies.ts";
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
    return () => {
      // Closing it, and not just removing it, is what gives the focus back.
      dialog?.close();
      void clearWhatArrived();
    };
  }, []);
  const [asking, setAsking] = useState(false);
  const typedIn = useRef(new Set<EventTarget>());
  const leave = (event: SyntheticEvent): void => {
    event.preventDefault();
    if ([...typedIn.current].some(hasText)) setAsking(true);
    else onClose();
  };
  return (
    <dialog
      ref={element}
      className={className}
      aria-labelledby={heading}
      onInput={({ target }) => typedIn.current.add(target)}
      // The key is taken here, since a browser lets a page refuse only one "cancel" in a row.
      onKeyDown={(event) => event.key === "Escape" && !event.nativeEvent.isComposing && leave(event)}
      onCancel={leave}
      onClose={onClose}
    >
      <header>
        <h2 id={heading}>{title}</h2>
        <button type="button" className="button plain icon" aria-label={w.close} onClick={leave}>
          <X />
        </button>
      </header>
      {asking && (
        <div className="notice warn row unsent" role="alert">
          <span className="grow">{w.unsent.warning}</span>
          <button type="button" className="button" onClick={onClose}>
            {w.unsent.close}
          </button>
        </div>
      )}
      {children}
    </dialog>
  );
}

/** A search box is no form, and what is typed in it is not worth keeping. */
function hasText(field: EventTarget): boolean {
  if (!(field instanceof HTMLTextAreaElement || field instanceof HTMLInputElement)) return false;
  const isText = !field.matches("[type=checkbox], [type=radio], [role=combobox]");
  return isText && field.isConnected && field.value.trim() !== "";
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
