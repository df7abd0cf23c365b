// Starts a chat with an agent about a repository.

import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { refresh } from "../api/cache.ts";
import { post } from "../api/http.ts";
import { useAction, useRepos } from "../api/queries.ts";
import { useDraftFields } from "../draft-fields.ts";
import { FoundAgents } from "../home/agents.tsx";
import { chatPath } from "../paths.ts";
import { Field, RepoField } from "../ui/fields.tsx";
import { Form, Submit, textOf } from "../ui/form.tsx";
import { Body, Head } from "../ui/page.tsx";
import { useWords } from "../words/index.ts";

export function NewChat(): ReactNode {
  const w = useWords();
  const [, navigate] = useLocation();
  const { texts, bind, set } = useDraftFields("chat.new");
  const offered = useRepos().data?.[0]?.path;
  const create = useAction(async (form: FormData) => {
    const made = await post<{ id: string }>("/sessions", { agent: textOf(form, "agent"), repo: textOf(form, "repo") });
    refresh(["sessions"]);
    return made;
  });
  return (
    <>
      <Head title={w.nav.newChat} />
      <Body>
        <FoundAgents>
          {(agents) => (
            <Form
              className="card stack"
              disabled={create.isPending}
              onSend={(form) => create.mutate(form, { onSuccess: ({ id }) => navigate(chatPath(id)) })}
            >
              <p className="muted">{w.chat.help}</p>
              <div className="pair">
                <Field label={w.chat.agent}>
                  <select name="agent" {...bind("agent", agents[0]?.name)}>
                    {agents.map(({ name }) => (
                      <option key={name}>{name}</option>
                    ))}
                  </select>
                </Field>
                <RepoField chosen={texts.repo} offered={offered} onChange={(path) => set("repo", path)} />
              </div>
              <Submit action={create} label={w.chat.start} />
            </Form>
          )}
        </FoundAgents>
      </Body>
    </>
  );
}
