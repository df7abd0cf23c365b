// Starts a chat with an agent about a repository.

import { Bot } from "lucide-react";
import { useLocation } from "wouter";
import { refresh } from "../api/cache.ts";
import { post } from "../api/http.ts";
import { useAction, useAgents } from "../api/queries.ts";
import { chatPath } from "../paths.ts";
import { Field, RepoField, Submit, textOf } from "../ui/fields.tsx";
import { Body, Head } from "../ui/page.tsx";
import { Await, Empty } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";

export function NewChat() {
  const w = useWords();
  const [, navigate] = useLocation();
  const create = useAction(async (form: FormData) => {
    const made = await post<{ id: string }>("/sessions", { agent: textOf(form, "agent"), repo: textOf(form, "repo") });
    refresh(["sessions"]);
    return made;
  });
  return (
    <>
      <Head title={w.nav.newChat} />
      <Body>
        <Await query={useAgents()}>
          {(agents) =>
            agents.some(({ found }) => found) ? (
              <form
                className="card stack"
                onSubmit={(event) => {
                  event.preventDefault();
                  create.mutate(new FormData(event.currentTarget), { onSuccess: ({ id }) => navigate(chatPath(id)) });
                }}
              >
                <p className="muted">{w.chat.help}</p>
                <div className="pair">
                  <Field label={w.chat.agent}>
                    <select name="agent">
                      {agents.map(({ name, found }) => found && <option key={name}>{name}</option>)}
                    </select>
                  </Field>
                  <RepoField />
                </div>
                <Submit action={create} label={w.chat.start} />
              </form>
            ) : (
              <Empty icon={Bot} title={w.agents.none}>
                <p>{w.agents.noneHelp}</p>
              </Empty>
            )
          }
        </Await>
      </Body>
    </>
  );
}
