// A draft that has several texts, such as the fields of a form. It survives navigation and a reload.

import { useMemo } from "react";
import { draftText, useDraft } from "./drafts.ts";

type Texts = Record<string, string>;

export interface DraftFields {
  texts: Texts;
  /** Undefined takes it out. */
  set(field: string, text: string | undefined): void;
  /** Takes these out, except one that has been changed since. */
  remove(texts: Texts): void;
  /** The props of a field that shows `initial` until it is changed. An edit of another `initial` does not show. */
  bind(field: string, initial?: string): { value: string; onChange(event: { target: { value: string } }): void };
}

function parse(stored: string): Texts {
  try {
    return Object(JSON.parse(stored));
  } catch {
    return {};
  }
}

export function useDraftFields(name: string): DraftFields {
  const [stored, store] = useDraft(name);
  const texts = useMemo(() => parse(stored), [stored]);
  const now = (): Texts => parse(draftText(name).get());
  const keep = (entries: [string, string | undefined][]): void => {
    const left = entries.filter(([, text]) => text !== undefined);
    store(left.length === 0 ? "" : JSON.stringify(Object.fromEntries(left)));
  };
  const set: DraftFields["set"] = (field, text) => keep(Object.entries({ ...now(), [field]: text }));
  return {
    texts,
    set,
    remove: (sent) => keep(Object.entries(now()).filter(([field, text]) => sent[field] !== text)),
    bind(field, initial = "") {
      const id = initial ? `${field} ${initial}` : field;
      return {
        value: texts[id] ?? initial,
        onChange: ({ target: { value } }) => set(id, value === initial ? undefined : value),
      };
    },
  };
}
