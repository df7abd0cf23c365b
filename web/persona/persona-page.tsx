// The settings page: who the assistant is, a preview of what agents are told, and what follows it.

import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { CASES, SETTABLE } from "../../src/persona/rules/persona.ts";
import { cache, refresh } from "../api/cache.ts";
import { post, send } from "../api/http.ts";
import { useAction } from "../api/queries.ts";
import type { PersonaChanges, PersonaView } from "../api/types.ts";
import { useDraftFields } from "../draft-fields.ts";
import { Field } from "../ui/fields.tsx";
import { Form } from "../ui/form.tsx";
import { Body, Head, Section } from "../ui/page.tsx";
import { Await, Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { usePersona } from "./queries.ts";
import { Targets } from "./targets.tsx";

type Member = keyof PersonaChanges;

const LANGUAGES = { en: "English", cs: "Čeština", zh: "中文" };

export function PersonaPage(): ReactNode {
  const w = useWords();
  return (
    <>
      <Head title={w.persona.title} />
      <Body>
        <Await query={usePersona()}>
          {(view) => (
            <>
              <Editor view={view} />
              {view.persona && <Targets hash={view.hash} />}
            </>
          )}
        </Await>
      </Body>
    </>
  );
}

function Editor({ view }: { view: PersonaView }): ReactNode {
  const w = useWords();
  const draft = useDraftFields("persona");
  const { confirmed_at: confirmed, ...stored } = view.persona ?? {};
  const { shown, fieldOf } = withEdits(stored, draft.texts);
  const members = toMembers(shown);
  const isEdited = SETTABLE.some(
    (member) => (members[member] ?? null) !== ((stored as PersonaChanges)[member] ?? null),
  );
  // `over` is the hash that the typing began on, so that a change made elsewhere meanwhile is not saved over unseen.
  const edit = isEdited ? { over: draft.texts.over ?? view.hash } : null;
  const write = useAction(async ([route, body]: [string, object]) => {
    try {
      cache.setQueryData(["persona"], await post<PersonaView>(route, body));
      draft.remove(draft.texts);
    } finally {
      refresh(["persona"]);
    }
  });
  const overtaken = edit !== null && edit.over !== view.hash;
  const bind = (member: Member) => ({
    name: member,
    value: shown[member] ?? "",
    onChange: ({ target }: { target: { value: string } }) => {
      draft.set("over", edit?.over ?? view.hash);
      draft.set(fieldOf(member), target.value);
    },
  });
  const save = (over: string): void => write.mutate(["/persona", { ...members, ifHash: over }]);
  const discard = (): void => {
    draft.remove(draft.texts);
    write.reset();
  };

  return (
    <>
      <Form className="card stack" disabled={write.isPending} onSend={() => edit && save(edit.over)}>
        <p className="muted">{w.persona.help}</p>
        <div className="pair">
          <Field label={w.persona.name}>
            <input {...bind("name")} required autoComplete="off" />
          </Field>
          <Field label={w.persona.language}>
            <select {...bind("language")}>
              <option value="">{w.persona.unset}</option>
              {Object.entries(LANGUAGES).map(([code, name]) => (
                <option key={code} value={code} lang={code}>
                  {name}
                </option>
              ))}
            </select>
          </Field>
          <Field label={w.persona.address}>
            <select {...bind("address")}>
              <option value="">{w.persona.unset}</option>
              <option value="formal">{w.persona.formal}</option>
              <option value="informal">{w.persona.informal}</option>
            </select>
          </Field>
        </div>
        <div className="pair">
          <Field label={w.persona.user}>
            <input {...bind("user")} />
          </Field>
          {shown.language === "cs" && members.user && (
            <>
              <Field label={w.persona.vocative}>
                <input {...bind("user_vocative")} lang="cs" placeholder="Jano" required />
              </Field>
              <Field label={w.persona.instrumental}>
                <input {...bind("user_instrumental")} lang="cs" placeholder="Janou" required />
              </Field>
              <Field label={w.persona.accusative}>
                <input {...bind("user_accusative")} lang="cs" placeholder="Janu" />
              </Field>
              <Field label={w.persona.dative}>
                <input {...bind("user_dative")} lang="cs" placeholder="Janě" />
              </Field>
            </>
          )}
        </div>
        <Field label={w.persona.tone}>
          <input {...bind("tone")} placeholder={w.persona.toneExample} autoComplete="off" />
        </Field>
        {overtaken ? (
          <p className="notice warn" role="alert">
            {w.persona.overtaken}
          </p>
        ) : (
          <Problem error={write.error} />
        )}
        <div className="row end">
          {edit && (
            <button type="button" className="button plain" onClick={discard}>
              {w.persona.discard}
            </button>
          )}
          {!edit && view.persona && (
            <button
              type="button"
              className="button"
              disabled={write.isPending || Boolean(confirmed)}
              onClick={() => write.mutate(["/persona/confirm", { ifHash: view.hash }])}
            >
              {confirmed ? w.persona.confirmed : w.persona.confirm}
            </button>
          )}
          {overtaken ? (
            <button key="over" type="button" className="button primary" onClick={() => save(view.hash)}>
              {w.persona.saveOver}
            </button>
          ) : (
            <button key="save" type="submit" className="button primary" disabled={!edit || write.isPending}>
              {w.persona.save}
            </button>
          )}
        </div>
      </Form>
      <Preview members={members} />
    </>
  );
}

/** The Czech cases belong to one name of the user's, so another name has none until they are typed for it. */
function withEdits(
  stored: PersonaChanges,
  typed: Record<string, string>,
): { shown: PersonaChanges; fieldOf(member: Member): string } {
  const user = (typed.user ?? stored.user ?? "").trim();
  const isCase = (member: Member): boolean => CASES.some((one) => one === member);
  const fieldOf = (member: Member): string => (isCase(member) ? `${member} ${user}` : member);
  const shown = SETTABLE.map((member) => [
    member,
    typed[fieldOf(member)] ?? (isCase(member) && user !== stored.user ? "" : stored[member]),
  ]);
  return { shown: Object.fromEntries(shown), fieldOf };
}

/** A blank field unsets its member. */
function toMembers(values: PersonaChanges): PersonaChanges {
  return Object.fromEntries(Object.entries(values).map(([member, value]) => [member, value?.trim() || null]));
}

function Preview({ members }: { members: PersonaChanges }): ReactNode {
  const w = useWords();
  const lacksCases = members.language === "cs" && members.user && !(members.user_vocative && members.user_instrumental);
  const ready = Boolean(members.name) && !lacksCases;
  const { data, error } = useQuery({
    queryKey: ["preview", members],
    queryFn: () => send<{ voice: string }>("/persona/preview", members),
    enabled: ready,
    placeholderData: keepPreviousData,
  });
  return (
    <Section title={w.persona.preview}>
      {!ready && <p className="muted">{w.persona.incomplete}</p>}
      {ready && <Problem error={error} />}
      {ready && data && <pre lang={members.language ?? "en"}>{data.voice}</pre>}
    </Section>
  );
}
