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

/** An error in the user's language, by its code, with the server's own message as the detail. */
export function Problem({ error }: { error: unknown }): ReactNode {
  const w = useWords();
  if (!error) return null;
  const { code, message } = asApiError(error);
  return (
    <div className="notice bad" role="alert">
      <CircleAlert />
      <div>
        <strong>{wordFor(w.errors, code, `${w.errors.INTERNAL} (${code})`)}</strong>
        {message && <p className="detail">{withCode(message)}</p>}
      </div>
    </div>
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
