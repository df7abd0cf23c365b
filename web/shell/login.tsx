// Exchanges the token for a cookie: from the link that `serve` prints, or from a form.

import type { ReactNode } from "react";
import { send, signedOut } from "../api/http.ts";
import { useAction } from "../api/queries.ts";
import icon from "../icon.svg";
import { Field } from "../ui/fields.tsx";
import { Form, textOf } from "../ui/form.tsx";
import { Problem } from "../ui/states.tsx";
import { useWords } from "../words/index.ts";
import { Preferences } from "./preferences.tsx";

async function logIn(token: string): Promise<void> {
  await send("/login", { token });
  signedOut.set(false);
}

export async function exchangeLinkToken(): Promise<void> {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return;
  history.replaceState(null, "", location.pathname + location.search);
  // A link with an old token leads to the form.
  await logIn(token).catch(() => {});
}

export function Login(): ReactNode {
  const w = useWords();
  const action = useAction(logIn);
  return (
    <main className="login">
      <Form className="card stack" disabled={action.isPending} onSend={(form) => action.mutate(textOf(form, "token"))}>
        <h1 className="brand">
          <img src={icon} alt="" />
          steadyhand
        </h1>
        <p className="muted">{w.login.help}</p>
        <pre>{"cat ~/.steadyhand/token\n# or $STEADYHAND_HOME/token"}</pre>
        <Field label={w.login.token}>
          <input name="token" type="password" autoComplete="current-password" required />
        </Field>
        <Problem error={action.error} />
        <button type="submit" className="button primary" disabled={action.isPending}>
          {w.login.submit}
        </button>
      </Form>
      <Preferences />
    </main>
  );
}
