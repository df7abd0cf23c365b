// The fields of forms.

import { type ComponentProps, type KeyboardEvent, type ReactNode, useId, useLayoutEffect, useRef } from "react";
import { useRepos } from "../api/queries.ts";
import { useWords } from "../words/index.ts";

export function Field({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label className="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Tick({ label, ...input }: { label: string } & ComponentProps<"input">): ReactNode {
  return (
    <label className="tick">
      <input type="checkbox" {...input} />
      {label}
    </label>
  );
}

/** Enter submits, except while it picks a candidate in an input method, or on a keyboard with no Shift+Enter. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  // Safari ends the composition before it sends the key, and marks the key with 229.
  const composing = event.nativeEvent.isComposing || event.keyCode === 229;
  if (event.key !== "Enter" || event.shiftKey || composing || matchMedia("(pointer: coarse)").matches) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}

interface BoxProps extends Omit<ComponentProps<"textarea">, "value" | "onChange"> {
  label: string;
  value: string;
  onChange(text: string): void;
}

/** A text box for a message, which grows with it. */
export function MessageBox({ label, value, onChange, ...rest }: BoxProps): ReactNode {
  const element = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => {
    const box = element.current;
    if (!box) return;
    box.style.height = "";
    if (value) box.style.height = `${box.scrollHeight + box.offsetHeight - box.clientHeight}px`;
  }, [value]);
  return (
    <textarea
      ref={element}
      className="message-box"
      rows={1}
      aria-label={label}
      placeholder={label}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={submitOnEnter}
      {...rest}
    />
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, label: string][];
  onChange(value: T): void;
}

export function Choice<T extends string>({ label, value, options, onChange }: ChoiceProps<T>): ReactNode {
  const name = useId();
  return (
    <div className="choice" role="radiogroup" aria-label={label}>
      {options.map(([option, text]) => (
        <label key={option}>
          <input type="radio" name={name} checked={option === value} onChange={() => onChange(option)} />
          {text}
        </label>
      ))}
    </div>
  );
}

interface RepoProps {
  chosen: string | undefined;
  /** Shown until the user has chosen. */
  offered: string | undefined;
  onChange(path: string): void;
}

/** A path on the server's machine, with the repositories that it knows on offer. */
export function RepoField({ chosen, offered, onChange }: RepoProps): ReactNode {
  const w = useWords();
  const list = useId();
  const repos = useRepos().data ?? [];
  const element = useRef<HTMLInputElement>(null);
  // An offer that comes while the cursor is in the field is selected, so that typing replaces it.
  useLayoutEffect(() => {
    if (chosen === undefined && offered && document.activeElement === element.current) element.current?.select();
  }, [chosen, offered]);
  return (
    <Field label={w.repository}>
      <input
        ref={element}
        name="repo"
        className="mono"
        list={list}
        value={chosen ?? offered ?? ""}
        onChange={({ target }) => onChange(target.value)}
        placeholder="/path/to/repository"
        autoCapitalize="off"
        spellCheck={false}
        required
      />
      <datalist id={list}>
        {repos.map(({ path }) => (
          <option key={path} value={path} />
        ))}
      </datalist>
    </Field>
  );
}
