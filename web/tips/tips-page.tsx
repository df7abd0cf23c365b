// What agents have learned about a repository, with a way to add to it and to remove from it.

import { Lightbulb, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { refresh } from "../api/cache.ts";
import { post } from "../api/http.ts";
import { useAction, useRepos, useTips } from "../api/queries.ts";
import type { TipView } from "../api/types.ts";
import { clearSent, useDraft } from "../drafts.ts";
import { goalPath, withQuery } from "../paths.ts";
import { Field } from "../ui/fields.tsx";
import { Form, Submit } from "../ui/form.tsx";
import { Body, Head } from "../ui/page.tsx";
import { Await, Empty, More, Problem, withCode } from "../ui/states.tsx";
import { useFormat } from "../words/format.ts";
import { useWords } from "../words/index.ts";

export function TipsPage(): ReactNode {
  const w = useWords();
  const repos = useRepos();
  const [chosen, choose] = useDraft("tips.repo");
  return (
    <>
      <Head title={w.tips.title} />
      <Body>
        <p className="muted">{w.tips.help}</p>
        <Await query={repos}>
          {(known) => {
            const repo = (known.find(({ path }) => path === chosen) ?? known[0])?.path;
            if (repo === undefined) return <Empty icon={Lightbulb} title={w.tips.noRepository} />;
            return (
              <>
                <Field label={w.repository}>
                  <select name="repo" className="mono" value={repo} onChange={({ target }) => choose(target.value)}>
                    {known.map(({ path }) => (
                      <option key={path}>{path}</option>
                    ))}
                  </select>
                </Field>
                <NewTip repo={repo} onType={() => choose(repo)} />
                <Tips repo={repo} />
              </>
            );
          }}
        </Await>
      </Body>
    </>
  );
}

function NewTip({ repo, onType }: { repo: string; onType(): void }): ReactNode {
  const w = useWords();
  const [text, setText] = useDraft("tip");
  const add = useAction(async () => {
    await post("/tips", { repo, text });
    clearSent("tip", text);
    refresh(["tips"]);
  });
  return (
    <Form className="card stack" disabled={add.isPending} onSend={() => add.mutate()}>
      <Field label={w.tips.newTip}>
        <input
          name="text"
          value={text}
          placeholder={w.tips.example}
          required
          onChange={({ target }) => {
            setText(target.value);
            onType();
          }}
        />
      </Field>
      <Submit action={add} label={w.tips.add} />
    </Form>
  );
}

function Tips({ repo }: { repo: string }): ReactNode {
  const w = useWords();
  const query = useTips(repo);
  return (
    <Await query={query}>
      {(tips) =>
        tips.length === 0 ? (
          <Empty icon={Lightbulb} title={w.tips.none} />
        ) : (
          <div className="list">
            {tips.map((tip) => (
              <Tip key={tip.id} repo={repo} tip={tip} />
            ))}
            <More query={query} />
          </div>
        )
      }
    </Await>
  );
}

function Tip({ repo, tip: { id, text, source, at, given } }: { repo: string; tip: TipView }): ReactNode {
  const w = useWords();
  const f = useFormat();
  const remove = useAction(async () => {
    await post(withQuery(`/tips/${id}`, { repo }), {}, "DELETE");
    refresh(["tips"]);
  });
  return (
    <div className="entry">
      <div className="grow stack tight">
        <p>{withCode(text)}</p>
        <div className="facts">
          {source ? (
            <Link href={goalPath(source.plan, source.goal)}>{w.tips.claimOf(source.plan, source.goal)}</Link>
          ) : (
            <span>{w.tips.yours}</span>
          )}
          <span>{f.moment(at)}</span>
          <span className="mono">{id}</span>
          {!given && <span className="status warn">{w.tips.notGiven}</span>}
        </div>
        <Problem error={remove.error} />
      </div>
      <button
        type="button"
        className="button plain icon"
        aria-label={w.tips.remove}
        title={w.tips.remove}
        disabled={remove.isPending}
        onClick={() => remove.mutate()}
      >
        <Trash2 />
      </button>
    </div>
  );
}
