// Writes a brief, which becomes a draft.

import type { ReactNode } from "react";
import { useLocation } from "wouter";
import { post } from "../api/http.ts";
import { keepPlan, useAction, useRepos } from "../api/queries.ts";
import type { PlanView } from "../api/types.ts";
import { useDraftFields } from "../draft-fields.ts";
import { clearSent, useDraft } from "../drafts.ts";
import { planPath } from "../paths.ts";
import { Field, RepoField } from "../ui/fields.tsx";
import { Form, Submit, textOf } from "../ui/form.tsx";
import { Body, Head } from "../ui/page.tsx";
import { useWords } from "../words/index.ts";

export function NewPlan(): ReactNode {
  const w = useWords();
  const [, navigate] = useLocation();
  const [brief, setBrief] = useDraft("brief");
  const chosen = useDraftFields("brief.repo");
  const offered = useRepos().data?.[0]?.path;
  const repo = chosen.texts.repo ?? offered;
  const create = useAction(async (repo: string) => {
    const view = keepPlan(await post<PlanView>("/plans", { repo, brief }, "POST", [{ draft: "brief", text: brief }]));
    clearSent("brief", brief);
    return view;
  });
  return (
    <>
      <Head title={w.nav.newPlan} />
      <Body>
        <Form
          className="stack"
          disabled={create.isPending}
          onSend={(form) => create.mutate(textOf(form, "repo"), { onSuccess: ({ id }) => navigate(planPath(id)) })}
        >
          <RepoField chosen={chosen.texts.repo} offered={offered} onChange={(path) => chosen.set("repo", path)} />
          <Field label={w.brief.label}>
            <textarea
              name="brief"
              className="mono"
              rows={16}
              placeholder={w.brief.example}
              value={brief}
              onChange={({ target }) => {
                setBrief(target.value);
                // Which one is offered changes as plans are made, and a brief stays with the one it was written for.
                chosen.set("repo", repo);
              }}
              required
            />
          </Field>
          <p className="muted small">{w.brief.help}</p>
          <Submit action={create} label={w.brief.submit} />
        </Form>
      </Body>
    </>
  );
}
