// A form that the page sends by itself, the row that ends it, and how its fields are read.

import type { ComponentProps, KeyboardEvent, ReactNode } from "react";
import { Problem } from "./states.tsx";

interface FormProps extends Omit<ComponentProps<"form">, "onSubmit" | "onKeyDown"> {
  /** While this is set, nothing sends the form. */
  disabled?: boolean;
  onSend(form: FormData): void;
}

/** Ctrl+Enter or ⌘Enter sends it from any of its fields. */
export function Form({ disabled, onSend, ...rest }: FormProps): ReactNode {
  return (
    <form
      {...rest}
      onKeyDown={submitOnModEnter}
      onSubmit={(event) => {
        event.preventDefault();
        if (!disabled) onSend(new FormData(event.currentTarget));
      }}
    />
  );
}

function submitOnModEnter(event: KeyboardEvent<HTMLFormElement>): void {
  if (event.key !== "Enter" || !(event.metaKey || event.ctrlKey)) return;
  // A message box has sent the form for this key already, or an input method is using the key.
  if (event.defaultPrevented || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.requestSubmit();
}

interface SubmitProps {
  action: { error: Error | null; isPending: boolean };
  label: string;
  danger?: boolean;
  /** Other buttons, which come first. */
  children?: ReactNode;
}

/** The end of a form: what went wrong the last time, and the button that sends it. */
export function Submit({ action, label, danger, children }: SubmitProps): ReactNode {
  return (
    <>
      <Problem error={action.error} />
      <div className="row end">
        {children}
        <button type="submit" className={danger ? "button danger" : "button primary"} disabled={action.isPending}>
          {label}
        </button>
      </div>
    </>
  );
}

export function textOf(form: FormData, name: string): string {
  return String(form.get(name) ?? "").trim();
}
