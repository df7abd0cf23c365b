// What stands in for content: while it loads, when there is none, and when something failed.

import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { asApiError } from "../api/http.ts";
import { useWords, wordFor } from "../words/index.ts";

/** Messages put commands in backticks, and are otherwise not Markdown. */
export function withCode(message: string): ReactNode[] {
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one string have only their order
  return message.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part));
}

/** An error in the user's language, by its code or its fields, with the server's own message as the detail. */
export function Problem({ error }: { error: unknown }): ReactNode {
  const w = useWords();
  if (!error) return null;
  const { code, message, fields } = asApiError(error);
  const faults = [...new Set(fields.map(w.fault))].join(" ");
  return (
    <div className="notice bad" role="alert">
      <CircleAlert />
      <div>
        <strong>{faults || wordFor(w.errors, code, `${w.errors.INTERNAL} (${code})`)}</strong>
        {message && !faults && <Cause message={message} />}
      </div>
    </div>
  );
}

/** The server writes English only, so another language keeps that folded. */
function Cause({ message }: { message: string }): ReactNode {
  const { original } = useWords();
  const cause = (
    <p className="detail" lang="en">
      {withCode(message)}
    </p>
  );
  if (original === null) return cause;
  return (
    <details>
      <summary>{original}</summary>
      {cause}
    </details>
  );
}

function Loading(): ReactNode {
  return (
    <div className="loading" role="status" aria-label={useWords().loading}>
      <i />
      <i />
      <i />
    </div>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

interface Reading<T> {
  data: T | undefined;
  failureReason: unknown;
}

/** What was read once stays on show when a later read fails. The page's banner speaks for a lost connection. */
export function Await<T>({ query, children }: { query: Reading<T>; children(data: T): ReactNode }): ReactNode {
  const { data, failureReason: error } = query;
  if (data === undefined) return <div className="absent">{error ? <Problem error={error} /> : <Loading />}</div>;
  return (
    <>
      {asApiError(error).code !== "OFFLINE" && <Problem error={error} />}
      {children(data)}
    </>
  );
}

interface Paged {
  hasNextPage: boolean;
  isFetchingNextPage: boolean;
  fetchNextPage(): unknown;
}

export function More({ query }: { query: Paged }): ReactNode {
  const w = useWords();
  if (!query.hasNextPage) return null;
  return (
    <button
      type="button"
      className="button plain"
      disabled={query.isFetchingNextPage}
      onClick={() => query.fetchNextPage()}
    >
      {w.more}
    </button>
  );
}
