// A work item: the links to its issue and its pull request, and how it stands.

import { CircleDot, GitPullRequest, Info } from "lucide-react";
import type { ReactNode } from "react";
import type { ItemView } from "../../src/core/views/item.ts";
import { useWords } from "../words/index.ts";
import { Markdown } from "./markdown.tsx";

const TONES = { merged: "good", green: "good", red: "bad", stopped: "warn", refused: "warn" } as Record<string, string>;

/** With `plain` there are no links, for a row that is one itself. */
export function ItemFacts({ item, plain = false }: { item: ItemView; plain?: boolean }): ReactNode {
  const w = useWords();
  const { issue, pullRequest, status, ci } = item;
  const standing = status === "open" ? ci : status;
  const named = (url: string, name: string): ReactNode =>
    plain || !/^https?:\/\//.test(url) ? (
      name
    ) : (
      <a href={url} target="_blank" rel="noreferrer">
        {name}
      </a>
    );
  return (
    <>
      {issue && (
        <span className="with-icon">
          <CircleDot />
          {named(issue.url, w.item.issue(issue.number))}
        </span>
      )}
      {pullRequest && (
        <span className="with-icon">
          <GitPullRequest />
          {named(pullRequest.url, w.item.pullRequest(pullRequest.number))}
        </span>
      )}
      {standing && <span className={`status ${TONES[standing] ?? "quiet"}`}>{w.item.standing[standing]}</span>}
    </>
  );
}

export function ItemNotices({ item: { reason, notices } }: { item: ItemView }): ReactNode {
  const texts = [reason ?? [], notices].flat();
  if (texts.length === 0) return null;
  return (
    <div className="notice warn">
      <Info />
      <div className="stack tight grow">
        {texts.map((text) => (
          <Markdown key={text} text={text} />
        ))}
      </div>
    </div>
  );
}
