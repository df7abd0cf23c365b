// The frame that every page has: its heading, its tabs and its sections.

import { Folder } from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link } from "wouter";
import { Cell } from "../cell.ts";
import { folderName } from "../words/format.ts";
import { useWords, type Words } from "../words/index.ts";
import type { Tone } from "./status.tsx";

export const pageTitle = new Cell("");

interface HeadProps {
  title: string;
  above?: ReactNode;
  facts?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

export function Head({ title, above, facts, actions, children }: HeadProps): ReactNode {
  useEffect(() => {
    pageTitle.set(title);
    return () => pageTitle.set("");
  }, [title]);
  return (
    <header className="head">
      <div className="column">
        {above}
        <div className="head-row">
          <h1 title={title}>{title}</h1>
          {facts && <div className="facts">{facts}</div>}
          {actions && <div className="row">{actions}</div>}
        </div>
        {children}
      </div>
    </header>
  );
}

export function Repo({ path }: { path: string }): ReactNode {
  return (
    <span className="with-icon" title={path}>
      <Folder />
      {folderName(path)}
    </span>
  );
}

type Tab = keyof Words["tabs"];

/** The first tab is at `base` itself. */
export function Tabs({ base, tabs, current }: { base: string; tabs: readonly Tab[]; current: Tab }): ReactNode {
  const w = useWords();
  return (
    <nav className="tabs" aria-label={w.nav.sections}>
      {tabs.map((tab, index) => (
        <Link
          key={tab}
          href={index === 0 ? base : `${base}/${tab}`}
          aria-current={tab === current ? "page" : undefined}
        >
          {w.tabs[tab]}
        </Link>
      ))}
    </nav>
  );
}

export function Body({ children }: { children: ReactNode }): ReactNode {
  return (
    <div className="body" tabIndex={0}>
      <div className="column stack loose">{children}</div>
    </div>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <section className="stack" aria-label={title}>
      <h2>{title}</h2>
      {children}
    </section>
  );
}

export function Meter({ part, label, tone = "good" }: { part: number; label: string; tone?: Tone }): ReactNode {
  return (
    <span className={`meter ${tone}`} role="img" aria-label={label}>
      <i style={{ width: `${Math.min(part, 1) * 100}%` }} />
    </span>
  );
}
